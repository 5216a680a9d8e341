from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoundo_engine import BadInput
from evoundo_engine.harness.address import Region, format_address, parse_address
from evoundo_engine.harness.diff import diff
from evoundo_engine.harness.equivalence import equivalent, fingerprint
from evoundo_engine.harness.preview import preview
from evoundo_engine.harness.resemblance import near_miss
from evoundo_engine.harness.tree import ABSENT, lookup, updated

trees = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 1.0, "", "a", "1"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["a", "b", "id"]), inner),
    max_leaves=8,
)


@given(st.lists(st.text() | st.integers(0, 10**6), min_size=1, max_size=4))
def test_any_path_survives_as_an_address(keys):
    assert parse_address(format_address(tuple(keys))) == tuple(keys)


@given(st.text(alphabet='ab[]"\\u0 1.\n\ud800'))
def test_any_text_is_an_address_or_bad_input(text):
    try:
        path = parse_address(text)
    except BadInput:
        return
    assert parse_address(format_address(path)) == path


@pytest.mark.parametrize("text", ["", "config.timeout", "config['a']", "config[a]", 'config["a"', r'config["\x"]'])
def test_a_malformed_address_shows_the_right_form(text):
    with pytest.raises(BadInput, match=r'config\["timeout_sec"\]'):
        parse_address(text)


def test_a_region_covers_what_is_beneath_and_reaches_what_is_above():
    region = Region([("listeners", "e", "pager"), ("tools",)])
    assert region.covers(("tools", "search"))
    assert not region.covers(("listeners", "e"))
    assert region.reaches(("listeners", "e"))
    assert not region.reaches(("listeners", "f"))


@pytest.mark.parametrize(
    ("first", "second"), [(1, 1.0), (1, True), ({"a": None}, {}), ([1, 2], [2, 1]), ([0], [False])]
)
def test_what_python_or_the_eye_takes_as_equal_differs(first, second):
    assert not equivalent(first, second)


@given(trees, trees)
def test_diff_fingerprint_and_equivalence_agree(old, new):
    assert equivalent(old, new) == (fingerprint(old) == fingerprint(new)) == (not diff(old, new))
    assert not diff(old, deepcopy(old))


def test_an_update_shares_what_it_leaves_and_changes_nothing_in_place():
    tree = {"kept": {"a": 1}, "chain": [{"id": "x", "n": 1}, {"id": "y"}]}
    saved = deepcopy(tree)
    writes = [(("chain", "x", "n"), 2), (("chain", "y"), ABSENT), (("new", "k"), 3), (("gone", "k"), ABSENT)]
    result = updated(tree, writes)
    assert result == {"kept": {"a": 1}, "chain": [{"id": "x", "n": 2}], "new": {"k": 3}}
    assert result["kept"] is tree["kept"]
    assert tree == saved
    assert lookup(result, ("chain", 5)) is lookup(result, ("new", "k", "deeper")) is ABSENT


def test_a_move_is_one_move():
    (move,) = diff([{"id": name} for name in "abcd"], [{"id": name} for name in "bcda"])
    assert (move.kind, move.path, move.old_index, move.new_index) == ("moved", ("a",), 0, 3)


def test_a_preview_is_json_cut_to_length():
    assert preview({"a": [None, True, "é\n"]}) == '{"a": [null, true, "é\\n"]}'
    assert preview(list(range(10**5)), 10) == "[0, 1, 2,…"


@pytest.mark.parametrize(
    ("old", "new", "aspect"),
    [
        ({"n": 1}, {"n": 1.0}, "only in the type of a number"),
        (0.3, 0.1 + 0.2, "only in rounding"),
        ("Info", "info", "only in letter case"),
        ([1, 2], [2, 1], "only in order"),
        (1, 2, None),
        (10**12, 10**12 + 1, None),
        (10**400, 1.5, None),
        ({"__a": 1}, {"__a": 2}, None),
    ],
)
def test_a_near_miss_is_named(old, new, aspect):
    assert near_miss(old, new) == aspect
