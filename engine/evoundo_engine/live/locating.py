"""Where in a harness each of its objects stands."""

from collections import deque
from collections.abc import Hashable, Iterable
from typing import Any

from evoundo_engine.harness.tree import Path, item_keys
from evoundo_engine.live.describing import EXTRAS, ROOT, Describer
from evoundo_engine.live.leaves import SCALARS, hides_state
from evoundo_engine.live.shapes import pairs
from evoundo_engine.live.snapshot import Entry, Snapshot
from evoundo_engine.live.view import View


class Locations:
    """The shortest path to each object."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._view = View(snapshot)
        root = snapshot.root
        # Each object with its parent and the keys from there. Whole paths would cost the square of the depth.
        self._links: dict[int, tuple[Any, int | None, Path]] = {
            id(root): (root, None, () if snapshot.entries[id(root)][1].keyed else (ROOT,)),
            **{id(item): (item, None, (EXTRAS, index)) for index, item in enumerate(snapshot.extras)},
        }
        self._frontier = deque(self._links)

    def path(self, item: Any) -> Path:
        self._search(id(item))
        keys: list[Hashable] = []
        at: int | None = id(item)
        while at is not None:
            _, at, last = self._links[at]
            keys += reversed(last)
        return tuple(reversed(keys))

    def unseen(self) -> list[Any]:
        self._search(None)
        entries = self._snapshot.entries
        return [item for key, (item, _, _) in self._links.items() if key not in entries and hides_state(item)]

    def by_address(self, items: Iterable[Any]) -> dict[str, Any]:
        describer = Describer()
        return {describer.address(self.path(item)): item for item in items}

    def _search(self, goal: int | None) -> None:
        """Goes on breadth first, and no further than it must."""
        while self._frontier and goal not in self._links:
            parent = self._frontier.popleft()
            for keys, child in self._children(self._snapshot.entries[parent]):
                if id(child) not in self._links:
                    self._links[id(child)] = child, parent, keys
                    if id(child) in self._snapshot.entries:
                        self._frontier.append(id(child))

    def _children(self, entry: Entry) -> Iterable[tuple[Path, Any]]:
        item, shape, contents = entry
        children: Iterable[tuple[Any, Any]]
        if shape.keyed or issubclass(type(item), set | frozenset):
            keys = contents[: len(contents) // 2] if shape.keyed else contents
            children = [*(pairs(contents) if shape.keyed else ()), *zip(keys, keys, strict=True)]
        else:
            children = zip(
                item_keys([each if type(each) is dict else None for each in contents]), contents, strict=True
            )
        found: list[tuple[Path, Any]] = [
            ((self._view.key(key),), child) for key, child in children if type(child) not in SCALARS
        ]
        return [*found, ((), vars(item))] if shape.has_attributes else found
