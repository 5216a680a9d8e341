"""Finds the later change that stands in the way of an undo."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from evoundo_engine.documents.undo import TextConflict
from evoundo_engine.harness.tree import Path
from evoundo_engine.ledger.effects import place_of
from evoundo_engine.ledger.history import Change, Edit
from evoundo_engine.ledger.reversing import overlap, reverse
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.trees import syntax_among, tree_of


def find_blocker(
    session: Session, change: Change, edit: Edit, conflicts: Sequence[Path], undone: Mapping[int, Change]
) -> Change | None:
    """The first later change after which the edit no longer comes out. Those in `undone`, by position, are out."""
    name, history, sides = edit.name, session.history, session.sides(edit)
    trees = [tree_of(file, syntax_among(name, *sides)) for file in sides]
    places = [place_of(path, *trees) for path in conflicts]

    def is_blocked_after(position: int) -> bool:
        file = session.sides(history.at(position).edit_of(name))[1]
        between = [each for at, each in undone.items() if change.position < at < position and name in each.files]
        try:
            for each in [*between, change]:
                file = reverse(name, *session.sides(each.edit_of(name)), file)
        except TextConflict:
            return True
        return False

    came_back_in = history.returns(change.position).get(change.id)
    start = history.get(came_back_in).position if came_back_in else change.position
    # A change and its undo seldom leave anything in the way, so they are suspected last.
    for cancelled in (False, True):
        later = history.later_places(name, start, cancelled)
        suspects = (position for position, its in later if position not in undone and overlap(places, its))
        if (found := _first(suspects, is_blocked_after)) is not None:
            return history.at(found)
    return None


def _first(positions: Iterator[int], is_blocked: Callable[[int], bool]) -> int | None:
    """Or else the last. It searches batches that double, since the very first is usually the one."""
    size, found = 1, None
    while batch := list(islice(positions, size)):
        index = bisect_left(batch, True, key=is_blocked)
        found = batch[min(index, len(batch) - 1)]
        if index < len(batch):
            break
        size *= 2
    return found
