"""The one three-way merge of trees.

To undo a change, `base` is the state just after it, `ours` is today's, and `theirs` is the state before it.
"""

from operator import is_

from msgspec import Struct

from evoundo_engine.harness.equivalence import equivalent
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
    conflicts: list[Path] = []
    value = _merge(base, ours, theirs, path, conflicts)
    return Merged(value, list(dict.fromkeys(conflicts)))


def identical(first: Value, second: Value) -> bool:
    """Equivalent, and with keys in the same order."""
    if first is second:
        return True
    if isinstance(first, dict) and isinstance(second, dict):
        return list(first) == list(second) and all(map(identical, first.values(), second.values()))
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(identical, first, second))
    return equivalent(first, second)


def _merge(base: Value, ours: Value, theirs: Value, path: Path, conflicts: list[Path]) -> Value:
    if base is theirs or ours is theirs:
        return ours
    if isinstance(base, dict) and isinstance(ours, dict) and isinstance(theirs, dict):
        return _merge_maps(base, ours, theirs, path, conflicts)
    if isinstance(base, list) and isinstance(ours, list) and isinstance(theirs, list):
        if identical(base, theirs) or identical(ours, theirs):
            return ours
        return _merge_lists(base, ours, theirs, path, conflicts)
    if equivalent(base, theirs) or equivalent(ours, theirs):
        return ours
    if equivalent(base, ours):
        return theirs
    if type(base) is type(ours) is type(theirs) is str and "\n" in base:
        if (text := merge_lines(base, ours, theirs)) is not None:
            return text
    elif (theirs is ABSENT or theirs is None) and _is_collection(base, ours, path):
        # The change began this collection and later work added to it, so only the first members go.
        known = len(conflicts)
        rest = _merge(base, ours, type(base)(), path, conflicts)
        return ours if len(conflicts) > known else rest or theirs
    conflicts.append(path)
    return ours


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


def _merge_maps(base: Value, ours: Value, theirs: Value, path: Path, conflicts: list[Path]) -> Value:
    changed = [key for key, value in base.items() if theirs.get(key, ABSENT) is not value]
    added = [key for key in theirs if key not in base]
    writes = {}
    for key in changed + added:
        mine = ours.get(key, ABSENT)
        value = _merge(base.get(key, ABSENT), mine, theirs.get(key, ABSENT), (*path, key), conflicts)
        if value is not mine:
            writes[key] = value
    keys = list(ours)
    if added or [key for key in base if key in theirs] != list(theirs):
        keys = [key for key in arrange_keys(base, ours, theirs) if key in ours or key in writes]
    if not writes and keys == list(ours):
        return ours
    values = {**ours, **writes}
    return {key: value for key in keys if (value := values[key]) is not ABSENT}


def _merge_lists(base: Value, ours: Value, theirs: Value, path: Path, conflicts: list[Path]) -> Value:
    if are_arguments(path[-1] if path else None, base, ours, theirs):
        items = merge_arguments(base, ours, theirs)
    else:
        items = _merge_items(base, ours, theirs, path, conflicts)
    if items is None:
        conflicts.append(path)
    return ours if items is None or (len(items) == len(ours) and all(map(is_, items, ours))) else items


def _merge_items(base: Value, ours: Value, theirs: Value, path: Path, conflicts: list[Path]) -> list[Value] | None:
    order, unclear, agreed = plan_items(base, ours, theirs)
    if not agreed:
        return None
    keys = item_keys(ours)
    items = []
    for trio in order:
        start = ABSENT if trio.base is None else base[trio.base]
        mine = ABSENT if trio.ours is None else ours[trio.ours]
        other = ABSENT if trio.theirs is None else theirs[trio.theirs]
        if trio in unclear or start is not other:
            key = item_id(other) if trio.ours is None else keys[trio.ours]
            at = path if key is None else (*path, key)
            if trio in unclear:
                conflicts.append(at)
            else:
                mine = _merge(start, mine, other, at, conflicts)
        if mine is not ABSENT:
            items.append(mine)
    return items
