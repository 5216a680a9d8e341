"""The merge of sequences whose items mean something only in their place: lines, and a command's arguments."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from evoundo_engine.harness.alignment import match_in_order

_BLANK = frozenset({"", "\r"})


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
    # The last line end is merged on its own. As an empty line, it would come between the lines of two sides.
    start, mine, other = (text.removesuffix("\n").split("\n") if text else [] for text in (base, ours, theirs))
    lines = merge_runs(start, mine, other, stack=stack)
    if lines is None:
        return None
    ends_as_theirs = not ours or (lines[-1:] == other[-1:] and base.endswith("\n") == ours.endswith("\n"))
    return "\n".join(lines) + "\n" * (bool(lines) and (theirs if ends_as_theirs else ours).endswith("\n"))


def merge_runs[Item: Hashable](
    base: Sequence[Item], ours: Sequence[Item], theirs: Sequence[Item], *, stack: bool = True
) -> list[Item] | None:
    """With `stack`, different insertions at one place are both kept, theirs first. Without it, they overlap."""
    their_edits, our_edits = edits(base, theirs), edits(base, ours)
    changes = [(start, stop, list(theirs[span])) for start, stop, span in their_edits]
    changes += [(start, stop, list(ours[span])) for start, stop, span in our_edits]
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
    result += base[position:]
    # An item that ours moved shows as a removal and an insertion. It must not outlive its removal by theirs, and
    # one that both sides brought back must not come twice.
    ours_at = {index for edit in our_edits for index in range(edit.start, edit.stop)}
    gone = {base[index] for edit in their_edits for index in range(edit.start, edit.stop) if index in ours_at}
    brought = {item for edit in their_edits for item in theirs[edit.span]}
    brought &= {item for edit in our_edits for item in ours[edit.span]}
    if doubtful := (gone | brought) - _BLANK:
        was, mine, other, count = (
            Counter(filter(doubtful.__contains__, items)) for items in (base, ours, theirs, result)
        )
        for item in doubtful:
            if (count[item] and not other[item]) or (not was[item] and count[item] > max(mine[item], other[item])):
                return None
    return result


def edits(base: Sequence[Hashable], side: Sequence[Hashable]) -> list[Edit]:
    found = []
    start = other_start = 0
    for stop, other_stop in [*sorted(match_in_order(base, side).items()), (len(base), len(side))]:
        if start < stop or other_start < other_stop:
            found.append(Edit(start, stop, slice(other_start, other_stop)))
        start, other_start = stop + 1, other_stop + 1
    return found


def _stacked[Item: Hashable](theirs: list[Item], ours: list[Item]) -> list[Item] | None:
    """Runs that have items in common may be two versions of one thing, so they stack only if ours holds all theirs."""
    if len(match_in_order(theirs, ours)) == len(theirs):
        return ours
    return None if set(theirs) & set(ours) - _BLANK else theirs + ours
