"""Takes one change out of a harness that has moved on.

A container that the harness had before the change, and still has, is pinned: it is merged by itself, wherever it now
stands, and its parents know it by identity. Any other is compared by value, as part of the pinned one above it.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from evoundo_engine.errors import Conflict
from evoundo_engine.harness.diff import diff
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.masking import Masker
from evoundo_engine.harness.merge import merge
from evoundo_engine.harness.tree import Path, Value, lookup
from evoundo_engine.live.describing import Describer
from evoundo_engine.live.grafting import Graft
from evoundo_engine.live.leaves import Held, Kind
from evoundo_engine.live.locating import Locations
from evoundo_engine.live.shapes import pairs
from evoundo_engine.live.sharing import tangled
from evoundo_engine.live.snapshot import Entry, Snapshot
from evoundo_engine.live.view import View


def undo(before: Snapshot, after: Snapshot, now: Snapshot) -> None:
    since = after.changes()
    pinned = _pinned(before, after, now, since)
    leaves: dict[int, Held] = {}
    base, ours, theirs = (View(snapshot, pinned, leaves) for snapshot in (after, now, before))
    graft = Graft(ours, theirs, base)
    locations = Locations(now)
    conflicts: list[Path] = []
    keys = [key for key in before.above(after.altered, pinned) if key in pinned]
    indexes = {index for key in keys if key in since for index in _indexes(after, key)}
    for key in (key for key in keys if key not in indexes):
        item = now.entries[key][0]
        if not any(id(each[0]) in since for each in after.beneath(item, pinned)):
            graft.restore(item, before)
            continue
        standing, earlier = ours.tree(item), theirs.tree(item)
        start, path = base.tree(item), locations.path(item)
        merged = merge(start, standing, earlier, path)
        conflicts += merged.conflicts or [(*path, *at) for at in _hybrids(start, standing, merged.value)]
        if merged.value is not standing and not conflicts:
            graft.overwrite(item, merged.value, standing, earlier)
            if graft.made:  # it would hold later work apart from whoever refers to that, and maybe in another class
                conflicts.append(path)
    if since and not conflicts:
        conflicts = list(tangled(before, after, now, since, pinned, graft))
    if conflicts:
        addresses = Masker().mask(list(dict.fromkeys(map(Describer().address, conflicts))))
        more = f" and {len(addresses) - 3:,} more" if len(addresses) > 3 else ""
        raise Conflict(f"Later edits overlap at {', '.join(addresses[:3])}{more}. Nothing was touched.", addresses)
    graft.commit()


def _indexes(snapshot: Snapshot, key: int) -> Iterator[int]:
    """The private containers of a subclass with its own writes, which keep them true. To merge them too would not."""
    item, shape, contents = snapshot.entries[key]
    if shape.has_attributes and getattr(type(item), "__setitem__", None) is not getattr(
        shape.base, "__setitem__", None
    ):
        stop = {key, *map(id, contents)}
        for name, value in vars(item).items() if vars(item) is not item else ():
            if name.startswith("_") and id(value) in snapshot.entries and id(value) not in stop:
                yield from (id(entry[0]) for entry in snapshot.beneath(value, stop))


def _hybrids(base: Value, ours: Value, merged: Value) -> list[Path]:
    """Where the undo would give a container another class, though later work edited it as the class that it is."""
    retyped = [each.path[:-1] for each in diff(ours, merged) if Kind in (type(each.old), type(each.new))]
    return [path for path in retyped if not equivalent(lookup(base, path), lookup(ours, path))]


def _pinned(before: Snapshot, after: Snapshot, now: Snapshot, since: Iterable[int]) -> set[int]:
    altered = set(after.altered)
    # A frozen container is a value: that the same one is also in use elsewhere says nothing.
    pinned = {
        key for key, entry in now.entries.items() if key in before.entries and (not entry[1].frozen or key in altered)
    }
    # If later work set a container aside and put a copy in its place, the change lives on in the copy.
    versions, seen = [(key, key) for key in since if key in now.entries], set()
    for old, new in versions:
        successors = _by_name(now.entries[new])
        for name, child in _by_name(after.entries[old]).items():
            successor = id(successors.get(name))
            if id(child) in after.entries and successor in now.entries and successor not in after.entries:
                if id(child) in pinned:
                    pinned.difference_update(id(entry[0]) for entry in after.beneath(child, {old}))
                elif successor not in seen:
                    seen.add(successor)
                    versions.append((id(child), successor))
    return pinned | {id(root) for root in (before.root, *before.extras)}


def _by_name(entry: Entry) -> dict[str, Any]:
    return {name: child for name, child in pairs(entry[2]) if type(name) is str} if entry[1].keyed else {}
