"""Where an undo would get wrong which places share a container. The merge sees values, and cannot tell."""

from collections import Counter
from collections.abc import Container, Hashable, Iterator
from typing import Any

from evoundo_engine.harness.tree import Path
from evoundo_engine.live.grafting import Graft
from evoundo_engine.live.leaves import leaf
from evoundo_engine.live.locating import Locations
from evoundo_engine.live.shapes import pairs
from evoundo_engine.live.snapshot import Entry, Snapshot, inner


def tangled(
    before: Snapshot, after: Snapshot, now: Snapshot, since: Container[int], pinned: set[int], graft: Graft
) -> Iterator[Path]:
    """The shared containers that the undo would put in one place or take from one, and that later work disturbed."""
    lost, gained = graft.revived(), []
    then = Locations(after)
    for key in after.altered:
        old, new = _links(before, key), _links(after, key)
        lost += (gone := [child for link, child in old.items() if link not in new])
        if gone or not after.entries[key][1].keyed:  # in a list, the merge may take any item for a like one
            gained += [child for link, child in new.items() if link not in old]
    # To bring it back would part it from the copy that may stand for it by now.
    for item, shape, _ in _shared(before, lost, pinned):
        if id(item) in after.reached and not (shape.frozen and id(item) in now.entries):
            yield then.path(item)
    # To turn it into what it displaced would do so in its other places too.
    for item, _, _ in _shared(after, gained, pinned):
        if id(item) not in now.entries or any(id(each[0]) in since for each in after.beneath(item, pinned)):
            yield then.path(item)
    # A frozen container is made anew, and its other places would keep the old one.
    replaced, today = set(map(id, graft.replaced)), Locations(now)
    yield from (today.path(item) for item, _, _ in _shared(now, graft.replaced, pinned) if id(item) in replaced)


def _shared(snapshot: Snapshot, items: list[Any], pinned: set[int]) -> Iterator[Entry]:
    """What stands in several places and can change, among `items` and beneath them."""
    seen, found = set(pinned), []
    for item in items:
        if id(item) not in seen and id(item) in snapshot.entries:
            found += (entries := list(snapshot.beneath(item, seen)))
            seen.update(id(entry[0]) for entry in entries)
    if found:
        references = Counter(id(child) for key in snapshot.reached for child in inner(snapshot.entries[key]))
        for entry in found:
            if references[id(entry[0])] > 1 and not all(each[1].frozen for each in snapshot.beneath(entry[0])):
                yield entry


def _links(snapshot: Snapshot, key: int) -> dict[Hashable, Any]:
    """The containers that one holds, each by its identity and its key, or by how many times it has come before."""
    _, shape, contents = snapshot.entries[key]
    if shape.keyed:
        return {
            (name if type(name) is str else leaf(name), id(child)): child
            for name, child in pairs(contents)
            if id(child) in snapshot.entries
        }
    links: dict[Hashable, Any] = {}
    seen: Counter[int] = Counter()
    for child in contents:
        if id(child) in snapshot.entries:
            seen[id(child)] += 1
            links[seen[id(child)], id(child)] = child
    return links
