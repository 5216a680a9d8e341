"""A snapshot as a tree, for the one diff, merge and diagnosis."""

from collections import defaultdict
from collections.abc import Container, Hashable
from functools import cached_property
from typing import Any, Final

from evoundo_engine.harness.tree import Value
from evoundo_engine.live.leaves import KIND, SCALARS, Held, Kind, leaf
from evoundo_engine.live.shapes import Contents, Shape, pairs
from evoundo_engine.live.snapshot import Snapshot

_DEEPEST: Final = 60  # the diff and the merge recurse, so what lies deeper is compared whole
_GROWTH: Final = 20  # how many times larger sharing may make a tree, which could otherwise grow exponentially


class View:
    """Records are dicts of their attributes, and sets are dicts of `True`.

    A `pinned` container is a leaf, known by its identity. An `observed` view leaves out mere bookkeeping.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        pinned: Container[int] = (),
        leaves: dict[int, Held] | None = None,
        *,
        observed: bool = False,
    ) -> None:
        self.snapshot = snapshot
        self._origins: dict[int, tuple[Value, Any]] = {}  # by the identity of a tree's node: it, and what it shows
        self._pinned = pinned
        self._leaves = {} if leaves is None else leaves  # views that share them compare leaves by `is`
        self._observed = observed
        self._open: dict[int, int] = {}  # the containers above the current one, with their depths
        self._done: dict[int, tuple[Value, int, int]] = {}  # each one's tree, size and depth
        self._folded: dict[int, Held] = {}
        self._size = 0  # of the tree so far
        self._distinct = 1000  # the same with nothing counted twice, and some room
        self._like: View | None = None
        self._stale: set[int] = set()

    def at(self, later: Snapshot) -> View:
        """The same view of a later snapshot. The two trees share all that has not changed."""
        view, entries = View(later, self._pinned, self._leaves, observed=self._observed), self.snapshot.entries
        _ = self.whole  # its nodes are what is shared
        view._like = self
        view._stale = set(self.snapshot.above(key for key, entry in entries.items() if later.entries[key] is not entry))
        view._distinct += self._distinct
        return view

    @cached_property
    def whole(self) -> Value:
        return self.tree(self.snapshot.root)

    def origin(self, node: Value) -> Any:
        """The live container that a node shows, or `None`."""
        if id(node) in self._origins:
            return self._origins[id(node)][1]
        return self._like.origin(node) if self._like else None

    def tree(self, item: Any) -> Value:
        _, shape, contents = self.snapshot.entries[id(item)]
        start, depth = self._size, len(self._open)
        self._size += len(contents) + 1
        self._distinct += len(contents) + 1
        self._open[id(item)] = depth
        node = self._unfold(item, shape, contents)
        del self._open[id(item)]
        self._done[id(item)] = node, self._size - start, depth
        self._origins[id(node)] = node, item
        return node

    def key(self, item: Any) -> Hashable:
        """Only text and integers stand for themselves: a dict takes `1`, `1.0` and `True` as one key."""
        if type(item) is str or type(item) is int:
            return item
        return self._fold(item) if id(item) in self.snapshot.entries else leaf(item)

    def _unfold(self, item: Any, shape: Shape, contents: Contents) -> Value:
        cls, value = type(item), self._value
        node: Value
        if shape.keyed:
            entries = pairs(contents)
            if self._observed and cls is not dict:
                entries = [(key, child) for key, child in entries if not self._is_bookkeeping(item, shape, key, child)]
            node = {
                key if type(key) is str else self.key(key): child if type(child) in SCALARS else value(child)
                for key, child in entries
            }
        elif issubclass(cls, set | frozenset):
            node = dict.fromkeys(map(self.key, contents), True)
        else:
            node = [child if type(child) in SCALARS else value(child) for child in contents]
        if cls is dict or cls is list:
            return node
        return [*node, Kind(item, cls)] if type(node) is list else {KIND: Kind(item, cls), **node}

    def _value(self, item: Any) -> Value:
        key = id(item)
        if key in self._pinned:
            return self._leaves.get(key) or self._leaves.setdefault(key, Held(item, key))
        if key not in self.snapshot.entries:
            return self._leaves.get(key) or self._leaves.setdefault(key, leaf(item))
        if key in self._open:
            return Held(item, ("levels up", len(self._open) - self._open[key]), self.snapshot)
        done = self._done.get(key) or (self._like._done.get(key) if self._like and key not in self._stale else None)
        if done is None:
            return self.tree(item) if len(self._open) < _DEEPEST else self._fold(item)
        node, size, depth = done
        if self._size + size > _GROWTH * self._distinct or len(self._open) - depth > _DEEPEST / 2:
            return self._fold(item)
        self._size += size
        return node

    def _fold(self, item: Any) -> Held:
        """A container as one leaf, which equals another that holds the same throughout."""
        if id(item) in self._pinned:
            return leaf(item)
        if id(item) not in self._folded:
            entries = list(self.snapshot.beneath(item, self._pinned))
            numbers = {id(entry[0]): number for number, entry in enumerate(entries)}
            rows: list[object] = []
            for each, shape, contents in entries:
                row = tuple(numbers[id(child)] if id(child) in numbers else leaf(child) for child in contents)
                unordered = issubclass(type(each), set | frozenset)
                rows += type(each), frozenset(pairs(row)) if shape.keyed else frozenset(row) if unordered else row
            self._folded[id(item)] = Held(item, tuple(rows), self.snapshot)
        return self._folded[id(item)]

    def _is_bookkeeping(self, item: Any, shape: Shape, key: Any, child: Any) -> bool:
        """Whether merely reading an entry, or assigning it the value that it had, could have made it."""
        if shape.fixed:
            return key in shape.derived or (child is None and key in ("__pydantic_extra__", "__pydantic_private__"))
        if not isinstance(item, defaultdict) or type(child) is not item.default_factory:
            return False
        entry = self.snapshot.entries.get(id(child))
        return not entry[2] if entry else type(child) in SCALARS and not child
