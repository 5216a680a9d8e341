"""The order of a merged container's entries."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from operator import itemgetter
from typing import Literal, NamedTuple

from evoundo_engine.harness.alignment import moved

_MAX_COMPARISONS = 1_000_000  # past this, two reorderings of one container are taken to disagree


class Trio(NamedTuple):
    """Where one entry stands in each version, or `None` where it is not."""

    base: int | None
    ours: int | None
    theirs: int | None


class Place(NamedTuple):
    """Where one side put an entry, in terms of the base."""

    at: int
    after: bool  # follows the base's entry, and does not replace it


def arrange(trios: list[Trio]) -> tuple[list[Trio], bool]:
    """Applies both sides' insertions and moves. If the moves disagree, it keeps ours, and says so with `False`."""
    ours, theirs = places(trios, 1), places(trios, 2)
    order = _woven(trios, ours, theirs)
    if _keeps_every_swap(order, ours, theirs):
        return order, True
    return _woven(trios, ours, {trio: place for trio, place in theirs.items() if trio.base is None}), False


def arrange_keys(base: Iterable[Hashable], ours: Iterable[Hashable], theirs: Iterable[Hashable]) -> list[Hashable]:
    """Every key of either side, in the merged order."""
    first, second, third = ({key: index for index, key in enumerate(keys)} for keys in (base, ours, theirs))
    trios = {Trio(first.get(key), second.get(key), third.get(key)): key for key in first | second | third}
    return [trios[trio] for trio in arrange(list(trios))[0] if trio[1:] != (None, None)]


def places(trios: list[Trio], side: Literal[1, 2]) -> dict[Trio, Place]:
    """The entries that one side added or moved. What stands where others were removed takes their place."""
    present = sorted(((at, trio) for trio in trios if (at := trio[side]) is not None), key=itemgetter(0))
    shifted = moved({trio.base: position for position, trio in present if trio.base is not None})
    removed = sorted(trio.base for trio in trios if trio.base is not None and trio[side] is None)
    runs: list[tuple[int, list[Trio], int | None]] = []
    low, run = -1, list[Trio]()
    for _, trio in present:
        if trio.base is None or trio.base in shifted:
            run.append(trio)
            continue
        if run:
            runs.append((low, run, trio.base))
            run = []
        low = trio.base
    result = {}
    for start, placed, stop in [*runs, (low, run, None)]:
        freed = removed[bisect_left(removed, start) : None if stop is None else bisect_left(removed, stop)]
        for index, trio in enumerate(placed):
            result[trio] = Place(freed[index * (len(freed) == len(placed))], False) if freed else Place(start, True)
    return result


def _woven(trios: list[Trio], ours: dict[Trio, Place], theirs: dict[Trio, Place]) -> list[Trio]:
    """Where both sides insert at one place, ours stay outermost: first at the very start, and otherwise last."""
    at_start = any(trio.base is not None for trio in trios)
    ranks = {trio: (*place, trio.ours or 0, -1) for trio, place in ours.items()}
    shared: dict[Place, int] = {}  # the last entry that both sides put at each place
    for trio, place in theirs.items():
        if trio not in ours:
            default = 1 << 62 if at_start and place.at < 0 else -1
            ranks[trio] = (*place, shared.get(place, default), trio.theirs or 0)
        elif ours[trio] == place:
            shared[place] = trio.ours or 0
    return sorted(trios, key=lambda trio: ranks.get(trio) or (trio.base, False, -1, -1))


def _keeps_every_swap(order: list[Trio], ours: dict[Trio, Place], theirs: dict[Trio, Place]) -> bool:
    """Whether two entries have changed places just when one of the sides swapped them."""
    our_moves, their_moves = ({trio for trio in side if None not in trio} for side in (ours, theirs))
    if not our_moves or not their_moves:
        return True
    kept = [(base, mine, other) for base, mine, other in order if not (base is None or mine is None or other is None)]
    movers = our_moves | their_moves
    if len(movers) * len(kept) > _MAX_COMPARISONS:
        return False
    return all(
        (index < other_index) == (first[2] < second[2] if (first[0] < second[0]) == mine else mine)
        for index, first in enumerate(kept)
        if first in movers
        for other_index, second in enumerate(kept)
        for mine in [first[1] < second[1]]
    )
