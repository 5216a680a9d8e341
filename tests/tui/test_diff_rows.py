from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from evoundo_tui.printable import printable
from evoundo_tui.veil import Veil
from evoundo_tui.widgets.diff_rows import diff_rows
from evoundo_tui.widgets.lines import fit, plain, spans, wrap

TEXT = st.text("ab 漢\x1b\t[", max_size=40)


def rows(old, new, **options):
    return [
        tuple(side and plain(side) for side in row[1:])
        for row in diff_rows(old, new, Veil(), **options)
        if row.old != ()
    ]


@given(st.lists(TEXT, max_size=4), st.integers(0, 50))
def test_a_fitted_line_is_printable_and_exactly_as_wide_as_asked(line, width):
    text = plain(fit(line, width))
    assert (cell_len(text), printable(text)) == (width, text)


@given(st.lists(TEXT, max_size=4), st.integers(2, 50))
def test_wrapping_loses_nothing_but_spaces(line, width):
    pieces = [plain(piece) for piece in wrap(line, width)]
    assert "".join(pieces).replace(" ", "") == printable("".join(line)).replace(" ", "")
    assert all(cell_len(piece.rstrip()) <= width for piece in pieces)


def test_text_differs_by_line_and_word_with_long_equal_runs_folded():
    old = "".join(f"line {number}\n" for number in range(10)) + "be very brief"
    found = list(diff_rows({"a": old}, {"a": old.replace("very", "quite")}, Veil()))
    assert "⋯ 6 equal lines" in plain(found[3].old)
    assert spans(found[-1].new) == [("be ", "good"), ("quite", "added"), (" brief", "good")]


def test_a_move_shows_as_a_move():
    a, b, c = ({"id": name} for name in "abc")
    assert rows({"middleware": [a, b, c]}, {"middleware": [c, a, b]}) == [
        ('↕ middleware["c"]  moved from place 3 to 1', None),
        ("a › b › c", "c › a › b"),
    ]


def test_what_equivalence_ignores_is_dimmed_and_a_near_miss_is_named():
    old = {"resources": {"m": {"handle": 1}}, "config": {"n": 1}}
    new = {"resources": {"m": {"handle": 2}}, "config": {"n": 1.0}, "listeners": {"on_error": []}}
    found = list(diff_rows(old, new, Veil(), harness=True))
    headings = sorted(plain(row.old) for row in found if row.kind == "heading" and row.old)
    assert headings == [
        '+ listeners["on_error"]  ignored by equivalence',
        '~ config["n"]  differs only in the type of a number',
        '~ resources["m"]["handle"]  ignored by equivalence',
    ]
    handle = next(row for row in found if row.new and plain(row.new) == "2")
    assert [tone.strip() for _, tone in handle.new] == ["dim"]


def test_a_secret_is_masked_wherever_a_long_value_is_cut():
    for padding in range(0, 800, 13):
        assert "sk-" not in Veil().preview("x " * (padding // 2) + "sk-live0123456789abcdefXYZ" + " y" * 400)
