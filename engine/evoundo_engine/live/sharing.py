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

type Links = dict[tuple[Hashable, int], Any]


def tangled(
    before: Snapshot, after: Snapshot, now: Snapshot, since: Container[int], pinned: set[int], graft: Graft
) -> Iterator[Path]:
    """The shared containers that the undo would put in one place or take from one, and that later work disturbed."""
    lost, gained = graft.revived(), []
    then = Locations(after)
    for key in after.altered:
        old, new = _links(before, key), _links(after, key)
        lost += [child for link, child in old.items() if link not in new]
        gained += _mistakable(after, key, old, new)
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


def _mistakable(after: Snapshot, key: int, old: Links, new: Links) -> list[Any]:
    """What a container holds after the change that the merge could take for something else that it held."""
    gained = {link: child for link, child in new.items() if link not in old}
    if after.entries[key][1].keyed:
        names = {name for name, _ in old}
        return [child for (name, _), child in gained.items() if name in names]
    alike = set(map(type, old.values())) & set(map(type, gained.values()))
    displacing = any(link not in new for link in old)
    return [child for link, child in new.items() if type(child) in alike or (displacing and link in gained)]


def _links(snapshot: Snapshot, key: int) -> Links:
    """The containers that one holds, each by its identity and its key, or by how many times it has come before."""
    _, shape, contents = snapshot.entries[key]
    if shape.keyed:
        return {
            (name if type(name) is str else leaf(name), id(child)): child
            for name, child in pairs(contents)
            if id(child) in snapshot.entries
        }
    links: Links = {}
    seen: Counter[int] = Counter()
    for child in contents:
        if id(child) in snapshot.entries:
            seen[id(child)] += 1
            links[seen[id(child)], id(child)] = child
    return links
