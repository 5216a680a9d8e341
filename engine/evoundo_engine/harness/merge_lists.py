"""Which items a merged list holds, and in what order."""

from bisect import bisect
from collections.abc import Hashable
from itertools import groupby
from operator import itemgetter

from evoundo_engine.harness.alignment import align, moved, pair_by
from evoundo_engine.harness.equivalence import equivalent, fingerprint
from evoundo_engine.harness.merge_order import Trio, arrange, places
from evoundo_engine.harness.merge_runs import edits, merge_runs
from evoundo_engine.harness.tree import Value, item_id

ARGUMENT_KEYS = frozenset({"args", "argv", "arguments", "cmd", "command", "entrypoint", "notify"})


def plan_items(base: list[Value], ours: list[Value], theirs: list[Value]) -> tuple[list[Trio], set[Trio], bool]:
    """All items in their merged order, those whose fate is unclear, and whether the sides agree on the order."""
    to_ours, to_theirs = align(base, ours), align(base, theirs)
    # An item that moved as it was edited may be another item, which is only alike. It is read so, unless the other
    # side edited it too, in which case nobody can say.
    doubtful = set()
    for pairs, side, other_pairs, other in (to_ours, ours, to_theirs, theirs), (to_theirs, theirs, to_ours, ours):
        for origin in _displaced(pairs, base, side):
            if origin in other_pairs and equivalent(base[origin], other[other_pairs[origin]]):
                del pairs[origin]
            elif origin in other_pairs and not equivalent(side[pairs[origin]], other[other_pairs[origin]]):
                doubtful.add(origin)
    our_new = _added(ours, to_ours)
    if our_prints := {fingerprint(ours[index]) for index in our_new}:
        for origin, index in list(to_theirs.items()):
            # Ours has added anew what theirs edited this item into, and it must not come twice.
            if not equivalent(base[origin], theirs[index]) and fingerprint(theirs[index]) in our_prints:
                del to_theirs[origin]
    their_new = _added(theirs, to_theirs)
    twins = pair_by(
        ((index, _identity(ours[index])) for index in our_new),
        ((index, _identity(theirs[index])) for index in their_new),
    )
    trios = [Trio(index, to_ours.get(index), to_theirs.get(index)) for index in range(len(base))]
    trios += [Trio(None, index, twins.get(index)) for index in our_new]
    trios += [Trio(None, None, index) for index in sorted(set(their_new).difference(twins.values()))]
    order, agreed = arrange(trios)
    unclear = _replaced_twice(trios, len(base)) | _removed_twice(trios, base) | {trios[origin] for origin in doubtful}
    return order, unclear, agreed


def are_arguments(key: Hashable, *versions: list[Value]) -> bool:
    """Whether these are a command's words, which may repeat, and take their meaning from their neighbours."""
    if not all(type(item) in (str, int, float, bool) for items in versions for item in items):
        return False
    return key in ARGUMENT_KEYS or any(_is_option(item) for items in versions for item in items)


def merge_arguments(base: list[Value], ours: list[Value], theirs: list[Value]) -> list[Value] | None:
    words = {fingerprint(item): item for item in theirs + ours}
    start, mine, other = (list(map(fingerprint, items)) for items in (base, ours, theirs))
    our_edits, their_edits = edits(start, mine), edits(start, other)
    for options, values in (our_edits, their_edits), (their_edits, our_edits):
        # One side changed an option into another, and the other side changed the old option's value.
        renamed = {edit.stop for edit in options if edit.start < edit.stop and edit.span.start < edit.span.stop}
        for at in renamed.intersection(edit.start for edit in values if edit.start < edit.stop):
            if _is_option(base[at - 1]) and not _is_option(base[at]):
                return None
    merged = merge_runs(start, mine, other)
    return None if merged is None else [words[word] for word in merged]


def _is_option(item: Value) -> bool:
    return isinstance(item, str) and item.startswith("-") and item.lstrip("-")[:1].isalpha()


def _identity(item: Value) -> Hashable:
    name = item_id(item)
    return fingerprint(item) if name is None else ("id", name)


def _added(side: list[Value], pairs: dict[int, int]) -> list[int]:
    return sorted(set(range(len(side))).difference(pairs.values()))


def _displaced(pairs: dict[int, int], base: list[Value], side: list[Value]) -> list[int]:
    """The items that were paired only by likeness, and are out of order with those that are surely the same."""
    if not moved(pairs):
        return []
    sure = {
        old: new for old, new in pairs.items() if item_id(base[old]) is not None or equivalent(base[old], side[new])
    }
    steady = sorted(sure.keys() - moved(sure))
    targets = [sure[old] for old in steady]
    alike = {old: new for old, new in pairs.items() if old not in sure}
    in_place = {old: new for old, new in alike.items() if bisect(steady, old) == bisect(targets, new)}
    return sorted(alike.keys() - in_place.keys() | moved(in_place))


def _replaced_twice(trios: list[Trio], length: int) -> set[Trio]:
    """Both sides removed an item, and one put another there. That may be an edit of it, which must not be lost."""
    gone = {trio for trio in trios if trio[1:] == (None, None)}
    unclear: set[Trio] = set()
    for side in (1, 2) if gone else ():
        runs = (list(run) for position, run in groupby(trios[:length], itemgetter(side)) if position is None)
        touched = {trio.base for run in runs if not gone.isdisjoint(run) for trio in run}
        replacing = places(trios, side).items()
        unclear |= {trio for trio, (at, after) in replacing if trio.count(None) == 2 and not after and at in touched}
    return unclear


def _removed_twice(trios: list[Trio], base: list[Value]) -> set[Trio]:
    """Each side removed a different one of two equal items, and each meant to leave one."""
    removed = [(trio, fingerprint(item)) for trio, item in zip(trios, base, strict=False) if trio.count(None) == 1]
    by_us = {item for trio, item in removed if trio.ours is None}
    return {trio for trio, item in removed if trio.theirs is None and item in by_us}
