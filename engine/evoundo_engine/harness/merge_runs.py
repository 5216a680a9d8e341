"""The merge of sequences whose items mean something only in their place: lines, and a command's arguments."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeVar

from evoundo_engine.harness.alignment import match_in_order

Item = TypeVar("Item", bound=Hashable)


class Edit(NamedTuple):
    """`base[start:stop]` became `side[span]`."""

    start: int
    stop: int
    span: slice


def merge_lines(base: str, ours: str, theirs: str, *, stack: bool = True) -> str | None:
    """The merged text, or `None` where the sides overlap. Edits of neighbouring lines do not."""
    if base == theirs or ours == theirs:
        return ours
    if base == ours:
        return theirs
    lines = merge_runs(*(text.split("\n") for text in (base, ours, theirs)), stack=stack)
    return None if lines is None else "\n".join(lines)


def merge_runs(
    base: Sequence[Item], ours: Sequence[Item], theirs: Sequence[Item], *, stack: bool = True
) -> list[Item] | None:
    """With `stack`, different insertions at one place are both kept, theirs first. Without it, they overlap."""
    changes = [(edit.start, edit.stop, list(side[edit.span])) for side in (theirs, ours) for edit in edits(base, side)]
    joined: list[tuple[int, int, list[Item]]] = []
    for start, stop, items in sorted(changes, key=lambda change: change[:2]):
        last_start, last_stop, last_items = joined[-1] if joined else (-1, -1, [])
        if (start, stop, items) == (last_start, last_stop, last_items):
            continue
        if start == stop == last_start == last_stop:
            both = _stacked(last_items, items) if stack else None
            if both is None:
                return None
            joined[-1] = (start, stop, both)
        elif start >= last_stop:
            joined.append((start, stop, items))
        elif not items and not last_items:  # removals that overlap agree
            joined[-1] = (last_start, max(stop, last_stop), [])
        else:
            return None
    result: list[Item] = []
    position = 0
    for start, stop, items in joined:
        result += [*base[position:start], *items]
        position = stop
    return [*result, *base[position:]]


def edits(base: Sequence[Hashable], side: Sequence[Hashable]) -> list[Edit]:
    found = []
    start = other_start = 0
    for stop, other_stop in [*sorted(match_in_order(base, side).items()), (len(base), len(side))]:
        if start < stop or other_start < other_stop:
            found.append(Edit(start, stop, slice(other_start, other_stop)))
        start, other_start = stop + 1, other_stop + 1
    return found


def _stacked(theirs: list[Item], ours: list[Item]) -> list[Item] | None:
    """Runs that have items in common may be two versions of one thing, so they stack only if ours holds all theirs."""
    if len(match_in_order(theirs, ours)) == len(theirs):
        return ours
    return None if set(theirs) & set(ours) - {"", "\r"} else theirs + ours
