"""The one three-way merge of trees.

To undo a change, `base` is the state just after it, `ours` is today's, and `theirs` is the state before it.
"""

from collections.abc import Hashable, Iterator
from itertools import filterfalse
from operator import is_

from msgspec import Struct

from evoundo_engine.harness.equivalence import equivalent, fingerprint
from evoundo_engine.harness.merge_lists import ARGUMENT_KEYS, are_arguments, merge_arguments, plan_items
from evoundo_engine.harness.merge_order import arrange_keys
from evoundo_engine.harness.merge_runs import merge_lines
from evoundo_engine.harness.tree import ABSENT, Path, Value, item_id, item_keys

_COLLECTION_KEYS = frozenset({"env", "environment", "headers", "http_headers"})


class Merged(Struct, frozen=True):
    """Where the sides conflict, `value` holds ours. A position in a conflict's path is one in ours."""

    value: Value
    conflicts: list[Path]


def merge(base: Value, ours: Value, theirs: Value, path: Path = ()) -> Merged:
    """Applies to `ours` what `theirs` did to `base`. All that it leaves alone is the same object as in `ours`."""
    merger = _Merger()
    value = merger.values(base, ours, theirs, path)
    if merger.gone:
        # What both sides removed may only have moved, or been renamed, in ours. Then its text lives on there.
        alive = set(_texts(value)).difference(_texts(theirs))
        merger.conflicts += [at for at, removed in merger.gone if not alive.isdisjoint(_texts(removed))]
    if merger.thinned:
        # A collection whose members come back under another name was renamed, not begun, and must not be split.
        back = {member for each in merger.returned for part in _parts(each) for member in _members(part)}
        merger.conflicts += [at for at, whole in merger.thinned if not back.isdisjoint(_members(whole))]
    return Merged(value, list(dict.fromkeys(merger.conflicts)))


def identical(first: Value, second: Value) -> bool:
    """Equivalent, and with keys in the same order."""
    if first is second:
        return True
    if isinstance(first, dict) and isinstance(second, dict):
        return list(first) == list(second) and all(map(identical, first.values(), second.values()))
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(identical, first, second))
    return equivalent(first, second)


class _Merger:
    def __init__(self) -> None:
        self.conflicts: list[Path] = []
        self.gone: list[tuple[Path, Value]] = []  # what the base held where both sides now agree on something else
        self.thinned: list[tuple[Path, Value]] = []  # collections of the base, of which only later members remain
        self.returned: list[Value] = []  # what was taken from theirs

    def values(self, base: Value, ours: Value, theirs: Value, path: Path) -> Value:
        if base is theirs:
            return ours
        if isinstance(base, dict) and isinstance(ours, dict) and isinstance(theirs, dict):
            return self._maps(base, ours, theirs, path)
        if isinstance(base, list) and isinstance(ours, list) and isinstance(theirs, list):
            return self._lists(base, ours, theirs, path)
        if ours is ABSENT and theirs is ABSENT:
            self.gone.append((path, base))
        if equivalent(base, theirs) or equivalent(ours, theirs):
            return ours
        if equivalent(base, ours):
            self.returned.append(theirs)
            return theirs
        if type(base) is type(ours) is type(theirs) is str and "\n" in base:
            if (text := merge_lines(base, ours, theirs)) is not None:
                return text
        elif (theirs is ABSENT or theirs is None) and _is_collection(base, ours, path):
            # The change began this collection and later work added to it, so only the first members go.
            self.thinned.append((path, base))
            known = len(self.conflicts)
            rest = self.values(base, ours, type(base)(), path)
            return ours if len(self.conflicts) > known else rest or theirs
        self.conflicts.append(path)
        return ours

    def _maps(self, base: Value, ours: Value, theirs: Value, path: Path) -> Value:
        changed = [key for key, value in base.items() if theirs.get(key, ABSENT) is not value]
        added = list(filterfalse(base.__contains__, theirs))
        writes = {}
        for key in changed + added:
            mine = ours.get(key, ABSENT)
            value = self.values(base.get(key, ABSENT), mine, theirs.get(key, ABSENT), (*path, key))
            if value is not mine:
                writes[key] = value
        result = {**ours, **writes}
        if list(filter(theirs.__contains__, base)) != list(theirs):
            result = {key: result[key] for key in arrange_keys(base, ours, theirs) if key in result}
        for key, value in writes.items():
            if value is ABSENT:
                del result[key]
        return result if writes or list(result) != list(ours) else ours

    def _lists(self, base: Value, ours: Value, theirs: Value, path: Path) -> Value:
        if identical(base, theirs):
            return ours
        if identical(ours, theirs):
            self.gone.append((path, base))
            return ours
        if are_arguments(path[-1] if path else None, base, ours, theirs):
            items = merge_arguments(base, ours, theirs)
        else:
            items = self._items(base, ours, theirs, path)
        if items is None:
            self.conflicts.append(path)
        return ours if items is None or (len(items) == len(ours) and all(map(is_, items, ours))) else items

    def _items(self, base: Value, ours: Value, theirs: Value, path: Path) -> list[Value] | None:
        order, unclear, agreed = plan_items(base, ours, theirs)
        if not agreed:
            return None
        keys = item_keys(ours)
        items = []
        for trio in order:
            start = ABSENT if trio.base is None else base[trio.base]
            mine = ABSENT if trio.ours is None else ours[trio.ours]
            other = ABSENT if trio.theirs is None else theirs[trio.theirs]
            if start is not other or trio in unclear:
                key = item_id(other) if trio.ours is None else keys[trio.ours]
                at = path if key is None else (*path, key)
                if trio in unclear:
                    self.conflicts.append(at)
                else:
                    mine = self.values(start, mine, other, at)
            if mine is not ABSENT:
                items.append(mine)
        return items


def _is_collection(base: Value, ours: Value, path: Path) -> bool:
    """Whether each member stands alone, as hooks do. A server's `env` is nothing without its `command`."""
    key = path[-1] if path else None
    if type(base) is list and type(ours) is list:
        return bool(base) and not are_arguments(key, base, ours)
    if type(base) is not dict or type(ours) is not dict or not base or not ARGUMENT_KEYS.isdisjoint(base):
        return False
    return (
        key in _COLLECTION_KEYS
        or all(isinstance(member, dict | list) for member in base.values())
        or all(isinstance(member, bool) for member in [*base.values(), *ours.values()])
    )


def _parts(value: Value) -> Iterator[Value]:
    yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _parts(child)


def _members(value: Value) -> Iterator[Hashable]:
    if isinstance(value, dict):
        return zip(value, map(fingerprint, value.values()), strict=True)
    return map(fingerprint, value if isinstance(value, list) else ())


def _texts(value: Value) -> Iterator[str]:
    return (part for part in _parts(value) if isinstance(part, str) and part)
