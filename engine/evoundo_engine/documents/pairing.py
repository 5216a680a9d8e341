"""Finds, for each entry that a container should hold, how the three versions wrote it."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from evoundo_engine.documents.dialects import Dialect
from evoundo_engine.documents.layout import Layout, Member, Spot, layout_of
from evoundo_engine.harness.alignment import align
from evoundo_engine.harness.merge import identical
from evoundo_engine.harness.tree import Path, Value


class Versions[T](NamedTuple):
    """One thing just after the change, today, and before the change."""

    after: T | None
    now: T | None
    before: T | None

    def each[U](self, function: Callable[[T], U | None]) -> Versions[U]:
        return Versions(*(None if version is None else function(version) for version in self))


def layouts_like(target: Value, spots: Versions[Spot], dialect: Dialect) -> Versions[Layout]:
    """The versions in which the value is the same kind of container as `target`."""
    alike = spots.each(lambda spot: spot if type(spot.node.value) is type(target) else None)
    return alike.each(lambda spot: None if spot.node.style in ("leaf", "empty") else layout_of(spot, dialect))


def paired(layouts: Versions[Layout], target: Value) -> Iterator[tuple[Hashable, Value, Versions[Member]]]:
    if isinstance(target, list):
        yield from _items(layouts, target)
        return
    named = [layout.by_name() if layout else {} for layout in layouts]
    dotted = {
        key[:end] for members in named[1:] for key in members if isinstance(key, tuple) for end in range(len(key))
    }
    for name, value in _flattened(target, (), dotted):
        yield name, value, Versions(*(members.get(name) for members in named))


def _flattened(table: Value, path: Path, dotted: set[Path]) -> Iterator[tuple[Hashable, Value]]:
    for key, value in table.items():
        if (*path, key) in dotted and isinstance(value, dict) and value:
            yield from _flattened(value, (*path, key), dotted)
        else:
            yield (*path, key) if path else key, value


def _items(layouts: Versions[Layout], target: list[Value]) -> Iterator[tuple[None, Value, Versions[Member]]]:
    members = [layout.members if layout else [] for layout in layouts]
    after, now, before = ([member.spot.node.value for member in version] for version in members)
    to_now, to_before = align(after, now), _with_replacements(align(after, before), len(after), len(before))
    from_now, from_before = ({at: index for index, at in pairs.items()} for pairs in (to_now, to_before))
    in_now, in_before = align(target, now), align(target, before)
    taken = set(in_now.values())
    for index, value in enumerate(target):
        mine, old = in_now.get(index), in_before.get(index)
        if mine is not None and (old is None or identical(value, now[mine]) or not identical(value, before[old])):
            start = from_now.get(mine)
            old = old if start is None else to_before.get(start)
        else:
            start = None if old is None else from_before.get(old)
            if mine is None and start is not None and to_now.get(start) not in taken:
                mine = to_now.get(start)
        found = (None if at is None else version[at] for version, at in zip(members, (start, mine, old), strict=True))
        yield None, value, Versions(*found)


def _with_replacements(pairs: dict[int, int], length: int, other_length: int) -> dict[int, int]:
    """Also pairs an item with the one that it replaced, so that comments written on it since stay in that place."""
    free = set(range(other_length)).difference(pairs.values())
    position = -1
    for index in range(length):
        if index not in pairs and position + 1 in free:
            pairs[index] = position + 1
            free.remove(position + 1)
        position = pairs.get(index, position)
    return pairs
