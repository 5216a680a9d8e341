"""The one diff of trees."""

from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

from evoundo_engine.harness.alignment import align, moved
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.tree import ABSENT, Path, Value, item_keys

type IsWhole = Callable[[Path], bool]


class Difference(Struct, frozen=True):
    """One place where two trees differ. A removed item's path is in the old tree, and any other in the new one."""

    kind: Literal["added", "removed", "changed", "moved"]
    path: Path
    old: Value = ABSENT
    new: Value = ABSENT
    old_index: int | None = None  # for a list's item, where it stood
    new_index: int | None = None  # and where it stands


def diff(old: Value, new: Value, path: Path = (), whole: IsWhole | None = None) -> list[Difference]:
    """The differences between two values that stand at `path`. It does not look inside a path that is `whole`."""
    return list(_differences(old, new, path, whole))


def _differences(old: Value, new: Value, path: Path, whole: IsWhole | None) -> Iterator[Difference]:
    if old is new:
        return
    if old is ABSENT or new is ABSENT:
        yield Difference("added" if old is ABSENT else "removed", path, old, new)
    elif isinstance(old, dict) and isinstance(new, dict) and not (whole and whole(path)):
        keys = [key for key, value in old.items() if new.get(key, ABSENT) is not value]
        for key in keys + [key for key in new if key not in old]:
            yield from _differences(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key), whole)
    elif not equivalent(old, new):
        if isinstance(old, list) and isinstance(new, list) and not (whole and whole(path)):
            yield from _list_differences(old, new, path, whole)
        else:
            yield Difference("changed", path, old, new)


def _list_differences(old: list[Value], new: list[Value], path: Path, whole: IsWhole | None) -> Iterator[Difference]:
    pairs = align(old, new)
    shifted = moved(pairs)
    for index, key in enumerate(item_keys(old)):
        if index not in pairs:
            yield Difference("removed", (*path, key), old[index], ABSENT, index)
    origins = {now: before for before, now in pairs.items()}
    for index, key in enumerate(item_keys(new)):
        origin = origins.get(index)
        if origin is None:
            yield Difference("added", (*path, key), ABSENT, new[index], None, index)
            continue
        if origin in shifted:
            yield Difference("moved", (*path, key), old[origin], new[index], origin, index)
        yield from _differences(old[origin], new[index], (*path, key), whole)
