"""Turns an edited tree back into live objects, in place wherever it can."""

from typing import Any

from evoundo_engine.harness.alignment import align
from evoundo_engine.harness.merge import identical
from evoundo_engine.harness.tree import ABSENT, Path, Value
from evoundo_engine.live.leaves import KIND, Held, Kind
from evoundo_engine.live.shapes import Contents, Shape, record_of, shape_of
from evoundo_engine.live.snapshot import Entry, Snapshot, write
from evoundo_engine.live.view import View


def kind_of(node: Value) -> tuple[Any, Shape]:
    """A container of the class that a tree's dict or list stands for, and its shape."""
    mark = node.get(KIND) if type(node) is dict else next((each for each in reversed(node) if type(each) is Kind), None)
    like = mark.item if mark else type(node)()
    shape = shape_of(type(like)) or record_of(type(like))
    assert shape is not None  # only what has a shape is marked
    return like, shape


def is_open(node: Value) -> bool:
    """Whether a node is a map that takes any key, rather than a record or a set."""
    shape = kind_of(node)[1]
    return shape.keyed and not shape.fixed


def is_required(node: Value, path: Path) -> bool:
    """Whether `node`, which stands at `path`, needs every entry that it has."""
    shape = kind_of(node)[1]
    # In a tuple of several types, such as (host, port), each position has its own meaning.
    mixed = shape.frozen and type(node) is list and len({type(item) for item in node} - {Kind}) > 1
    return shape.fixed or mixed or path[-1:] == ("__pydantic_private__",)


class Graft:
    """Plans the writes, and touches nothing until `commit`. A tree may hold parts of `current` and of `others`."""

    def __init__(self, current: View, *others: View) -> None:
        self._current = current
        self._others = others
        self._writes: dict[int, Entry] = {}
        # Each container that is written or made, or is above one that is, with the one that its tree came from.
        self.edited: list[tuple[Any, Any]] = []
        self.replaced: list[Any] = []  # those in whose place a new one is made
        self.made = 0  # how many containers that could have been written in place are made anew

    def overwrite(self, item: Any, wanted: Value, standing: Value, earlier: Value = ABSENT) -> None:
        shape = self._current.snapshot.entries[id(item)][1]
        self._writes[id(item)] = item, shape, self._contents(shape, wanted, standing, earlier)

    def restore(self, item: Any, snapshot: Snapshot) -> None:
        """Gives `item` the very objects that it held in `snapshot`, and likewise those that have left the harness."""
        for entry in snapshot.beneath(item, self._current.snapshot.entries):
            self._writes[id(entry[0])] = entry

    def place(self, wanted: Value, standing: Value = ABSENT, earlier: Value = ABSENT) -> Any:
        """The live object for `wanted`, which takes the place of `standing`, where `earlier` once stood."""
        if isinstance(wanted, Held):
            return self._revive(wanted.item, wanted.snapshot) if wanted.snapshot else wanted.item
        if type(wanted) is not dict and type(wanted) is not list:
            return wanted
        for view in (self._current, *self._others):
            if (item := view.origin(wanted)) is not None:
                return self._revive(item, view.snapshot)
        if type(earlier) is type(wanted) and self._was_displaced(earlier) and identical(wanted, earlier):
            return self.place(earlier)
        like, shape = kind_of(wanted)
        item = self._current.origin(standing)
        if type(item) is type(like) and not shape.frozen:
            self.overwrite(item, wanted, standing, earlier)
        else:
            self.replaced += [item] * (item is not None)
            item = shape.make(like, self._contents(shape, wanted, standing, earlier))
            self.made += not shape.frozen
            if self._current.snapshot.sight[type(item)] is None:
                self._current.snapshot.sight.add(item)
        self.edited.append((item, like))
        return item

    def revived(self) -> list[Any]:
        """The containers that had left the harness, and that the plan brings back."""
        return [entry[0] for key, entry in self._writes.items() if key not in self._current.snapshot.entries]

    def commit(self) -> list[int] | None:
        """Returns the containers that it changed, unless a subclass's own methods may have changed others."""
        write(self._writes.values())
        shapes = (shape_of(type(entry[0])) for entry in (*self._writes.values(), *self.edited))
        return None if any(shape and shape.subclassed for shape in shapes) else list(self._writes)

    def _was_displaced(self, earlier: Value) -> bool:
        """Whether the change itself put another container in this one's place, rather than editing it."""
        before, after = self._others
        item = before.origin(earlier)
        places = self._current.snapshot.entries, after.snapshot.altered, after.snapshot.reached
        return not any(id(item) in place for place in places)

    def _revive(self, item: Any, snapshot: Snapshot) -> Any:
        if id(item) not in self._current.snapshot.entries:
            self.restore(item, snapshot)
        return item

    def _contents(self, shape: Shape, wanted: Value, standing: Value, earlier: Value) -> Contents:
        standing, earlier = (node if type(node) is type(wanted) else type(wanted)() for node in (standing, earlier))
        if type(wanted) is list:
            pairs = align(standing, wanted)
            if len(standing) == len(wanted):  # an item may have been edited past all likeness
                pairs |= {at: at for at in set(range(len(wanted))).difference(pairs, pairs.values())}
            was = {new: standing[old] for old, new in pairs.items()}
            return tuple(self.place(item, was.get(at)) for at, item in enumerate(wanted) if type(item) is not Kind)
        keys = [key for key in wanted if key is not KIND]
        values = [self.place(wanted[key], standing.get(key), earlier.get(key)) for key in keys if shape.keyed]
        return (*map(self.place, keys), *values)
