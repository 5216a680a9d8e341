"""One address of a tree, put back to an earlier value."""

from collections.abc import Hashable

from evoundo_engine.harness.alignment import align
from evoundo_engine.harness.merge_order import Trio, arrange, arrange_keys
from evoundo_engine.harness.tree import ABSENT, Path, Value, item_id, lookup


def restored(now: Value, earlier: Value, path: Path) -> Value:
    """`now`, without the differences from `earlier` that the diff reports at or under `path`."""
    if not path:
        return earlier
    key, rest = path[0], path[1:]
    if not isinstance(now, dict | list):
        if lookup(earlier, path) is ABSENT:
            return now
        now = type(earlier)()
    if isinstance(now, list):
        return _restored_item(now, earlier if isinstance(earlier, list) else [], key, rest)
    old = earlier if isinstance(earlier, dict) else {}
    values = now | {key: restored(now.get(key, ABSENT), old.get(key, ABSENT), rest)}
    keys = list(now) if key in now else arrange_keys([name for name in old if name != key], now, old)
    return {name: values[name] for name in keys if values.get(name, ABSENT) is not ABSENT}


def _restored_item(now: list[Value], earlier: list[Value], key: Hashable, rest: Path) -> list[Value]:
    """A position is today's, except that a removed item is named by the position that it had."""
    origins = {index: origin for origin, index in align(earlier, now).items()}
    index, removed = _position(now, key), _position(earlier, key)
    if removed in origins.values() or (rest and index is not None):
        removed = None
    items = dict(enumerate(now))
    if index in origins and removed is None:
        items[index] = restored(now[index], earlier[origins[index]], rest)
    elif index is not None and index not in origins:
        items[index] = restored(now[index], ABSENT, rest)
    if removed is None:
        return [item for item in items.values() if item is not ABSENT]
    if index is not None and items[index] is ABSENT:
        return list((items | {index: earlier[removed]}).values())
    trios = [Trio(origins.get(index), index, origins.get(index)) for index in items]
    order, _ = arrange([*trios, Trio(None, None, removed)])
    return [earlier[removed] if trio.ours is None else now[trio.ours] for trio in order]


def _position(items: list[Value], key: Hashable) -> int | None:
    return next((index for index, item in enumerate(items) if key in (index, item_id(item))), None)
