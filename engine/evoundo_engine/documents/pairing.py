"""Finds, for each entry that a container should hold, how the three versions wrote it."""

from collections.abc import Callable, Hashable, Iterator
from typing import Generic, NamedTuple, TypeVar

from evoundo_engine.documents.layout import Layout, Member
from evoundo_engine.harness.alignment import align
from evoundo_engine.harness.merge import identical
from evoundo_engine.harness.tree import Path, Value

T = TypeVar("T")
U = TypeVar("U")


class Versions(NamedTuple, Generic[T]):
    """One thing just after the change, today, and before the change."""

    after: T | None
    now: T | None
    before: T | None

    def each(self, function: Callable[[T], U | None]) -> "Versions[U]":
        return Versions(*(None if version is None else function(version) for version in self))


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
    to_now, to_before = align(after, now), align(after, before)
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
