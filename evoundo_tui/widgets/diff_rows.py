"""Two trees as the lines of a diff: nested values by path, text by line and word, and moves as moves."""

import json
import re
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Final, Literal, NamedTuple

from evoundo_engine.harness.alignment import match_in_order
from evoundo_engine.harness.diff import Difference, diff
from evoundo_engine.harness.preview import counted, preview
from evoundo_engine.harness.tree import ABSENT, Path, Value, lookup
from evoundo_engine.language.surfaces import same
from evoundo_tui.veil import Veil
from evoundo_tui.widgets.lines import Line, Spans, toned

_CONTEXT: Final = 2  # lines of text on each side of a change
_NEAR_MISSES: Final = 20  # each takes milliseconds
_SIGNS: Final = {"added": ("+", "good"), "removed": ("-", "bad"), "changed": ("~", "warning"), "moved": ("↕", "accent")}
_WORDS: Final = re.compile(r"\w+|\s+|.")


class DiffRow(NamedTuple):
    """A heading has only `old`. Elsewhere, a side is `None` where it has no such line."""

    kind: Literal["heading", "same", "changed"]
    old: Line | None
    new: Line | None = None


def diff_rows(old: Value, new: Value, veil: Veil, *, harness: bool = False) -> Iterator[DiffRow]:
    """In a `harness`, what equivalence ignores is dimmed."""
    if harness:  # a missing surface is an empty one, so its entries are compared one by one
        old, new = ({name: type(b[name])() for name in b} | a for a, b in ((old, new), (new, old)))
    for number, difference in enumerate(diff(old, new)):
        path = difference.path
        sign, tone = _SIGNS[difference.kind]
        ignored = harness and difference.kind != "moved" and same(path, difference.old, difference.new)
        remark = "ignored by equivalence" if ignored else _remark(difference, explain=number < _NEAR_MISSES)
        heading = [(f"{sign} ", f"{tone} bold"), (veil.address(path) or "the whole", "name"), (f"  {remark}", "dim")]
        rows = [DiffRow("heading", heading), *_body(difference, old, new, veil)]
        if number:
            yield DiffRow("heading", ())
        yield from map(_dimmed, rows) if ignored else rows


def value_lines(value: Value) -> list[str]:
    """All of a value. Text shows as it reads, unless it is short enough that its quotes help."""
    if isinstance(value, str) and "\n" in value:
        return value.split("\n")
    if isinstance(value, dict | list) and len(preview(value, 50)) >= 50:
        return json.dumps(value, indent=2, ensure_ascii=False, default=str, skipkeys=True).split("\n")
    return [] if value is ABSENT else [preview(value, 2**40)]


def _remark(difference: Difference, explain: bool) -> str:
    if difference.kind == "moved":
        return f"moved from place {(difference.old_index or 0) + 1} to {(difference.new_index or 0) + 1}"
    if difference.kind == "changed" and explain:
        from evoundo_engine.harness.resemblance import near_miss

        if aspect := near_miss(difference.old, difference.new):
            return f"differs {aspect}"
    return difference.kind


def _body(difference: Difference, old: Value, new: Value, veil: Veil) -> Iterator[DiffRow]:
    parent = difference.path[:-1]
    if difference.kind == "moved":
        yield DiffRow("changed", *([veil.preview(lookup(tree, parent), parent)] for tree in (old, new)))
        return
    before, after = (
        _masked(difference.old, old, difference.path, veil),
        _masked(difference.new, new, difference.path, veil),
    )
    if isinstance(before, str) and isinstance(after, str) and "\n" in before + after:
        left, right = before.split("\n"), after.split("\n")
    else:
        left, right = value_lines(before), value_lines(after)
    if left == right:
        yield DiffRow("heading", [("  The difference lies in a masked secret.", "dim")])
    else:
        yield from _text_rows(left, right)


def _masked(value: Value, tree: Value, path: Path, veil: Veil) -> Value:
    if path and value is not ABSENT and lookup(tree, path) is value:
        return veil.within(lookup(tree, path[:-1]), path)
    return veil.mask(value, path)


def _text_rows(old: list[str], new: list[str]) -> Iterator[DiffRow]:
    rows: list[DiffRow] = []
    start = other_start = 0
    for stop, other_stop in [*sorted(match_in_order(old, new).items()), (len(old), len(new))]:
        rows += (_changed(*pair) for pair in zip_longest(old[start:stop], new[other_start:other_stop]))
        if stop < len(old):
            rows.append(DiffRow("same", [(old[stop], "dim")], [(old[stop], "dim")]))
        start, other_start = stop + 1, other_stop + 1
    for kind, group in groupby(rows, key=lambda row: row.kind):
        run = list(group)
        if kind == "same" and (skipped := len(run) - 2 * _CONTEXT) > 1:
            run[_CONTEXT:-_CONTEXT] = [DiffRow("heading", [(f"  ⋯ {counted(skipped, 'equal line')}", "dim")])]
        yield from run


def _changed(old: str | None, new: str | None) -> DiffRow:
    if old is None or new is None:
        return DiffRow("changed", None if old is None else [(old, "bad")], None if new is None else [(new, "good")])
    left, right = _WORDS.findall(old), _WORDS.findall(new)
    pairs = match_in_order(left, right)
    return DiffRow(
        "changed", _marked(left, set(pairs), "bad", "removed"), _marked(right, set(pairs.values()), "good", "added")
    )


def _marked(words: list[str], kept: set[int], tone: str, emphasis: str) -> Spans:
    runs = groupby(enumerate(words), key=lambda pair: pair[0] in kept)
    return [("".join(word for _, word in run), tone if stays else emphasis) for stays, run in runs]


def _dimmed(row: DiffRow) -> DiffRow:
    sides = (side and toned([span if isinstance(span, str) else span[0] for span in side], "dim") for side in row[1:])
    return DiffRow(row.kind, *sides)
