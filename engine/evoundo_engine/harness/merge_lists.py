"""Which items a merged list holds, and in what order."""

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
    our_new = _added(ours, to_ours)
    our_prints = {fingerprint(ours[index]) for index in our_new}
    their_moves = moved(to_theirs)
    for origin in list(to_theirs) if our_prints else their_moves:
        item, edited = base[origin], theirs[to_theirs[origin]]
        if equivalent(item, edited):
            continue
        # This edit is better read as a removal and an addition if ours has added its result, which must not come
        # twice. So is one that also moved, as long as nothing depends on its being the same item.
        untouched = origin in to_ours and equivalent(item, ours[to_ours[origin]])
        if fingerprint(edited) in our_prints or (untouched and origin in their_moves and item_id(item) is None):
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
    unclear = _replaced_twice(trios, len(base)) | _removed_twice(trios, base)
    for index in moved(to_ours) | moved(to_theirs):
        # An item that moved as it was edited may be another item, which is only alike.
        if index in to_ours and index in to_theirs and item_id(item := base[index]) is None:
            versions = (item, ours[to_ours[index]], theirs[to_theirs[index]])
            if len(set(map(fingerprint, versions))) == 3:
                unclear.add(trios[index])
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
