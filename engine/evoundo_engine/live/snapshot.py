"""What every container of a live harness holds at one moment.

It is flat: each container stands once, under its identity, so sharing, cycles and depth need no special care.
"""

import copy
from collections import deque
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from operator import is_
from typing import Any, Final

from evoundo_engine.errors import BadInput
from evoundo_engine.live.shapes import Contents, Record, Shape, record_of, shape_of

type Entry = tuple[Any, Shape, Contents]

_LARGE: Final = 200  # contents this long are scanned alone, so that if all are leaves, no loop in Python sees them


class Sight(dict[type, Shape | None]):
    """What is looked into: the shape of each class, and the objects and classes that the user named."""

    def __init__(self, look_into: Iterable[Any] = ()) -> None:
        self.objects: dict[int, tuple[Any, Shape]] = {}
        self.classes: tuple[type, ...] = ()
        for item in look_into:
            if isinstance(item, type):
                self.classes += (item,)
            else:
                self.add(item)

    def add(self, item: Any) -> None:
        shape = shape_of(type(item)) or record_of(type(item))
        if shape is None:
            raise BadInput(
                f"An object of type {type(item).__name__} has nothing to look into. "
                "Give a dict, a list, a set, or an object with attributes."
            )
        self.objects[id(item)] = item, shape

    def shape_of_named(self, key: int) -> Shape | None:
        return self.objects[key][1] if key in self.objects else None

    def __missing__(self, cls: type) -> Shape | None:
        shape = self[cls] = shape_of(cls) or (record_of(cls) if issubclass(cls, self.classes) else None)
        return shape


class Snapshot:
    def __init__(self, root: Any, sight: Sight, extras: Iterable[Any] = ()) -> None:
        self.root = root
        self.sight = sight
        self.entries: dict[int, Entry] = {}
        self.altered: list[int] = []  # of a later snapshot, the containers that differ from the earlier one's
        self._take([root])
        self.extras = [item for item in extras if id(item) not in self.entries]  # the root does not reach them
        self._take(self.extras)

    @classmethod
    def of(cls, harness: Any, look_into: Iterable[Any]) -> Snapshot:
        sight = Sight(look_into)
        sight.add(harness)
        return cls(harness, sight, [item for item, _ in sight.objects.values()])

    def later(self, root: Any = None, among: Iterable[int] | None = None) -> Snapshot:
        """The same containers as they are now, whether or not the harness still has them, and the new ones."""
        altered = self.changes(among)
        later = copy.copy(self)
        for cached in ("_parents", "reached"):
            vars(later).pop(cached, None)
        later.altered = list(altered)
        later.root = self.root if root is None else root
        if altered or later.root is not self.root:
            later.entries = self.entries | altered
            later._take([later.root], *(contents for _, _, contents in altered.values()))
        return later

    def changes(self, among: Iterable[int] | None = None) -> dict[int, Entry]:
        """The containers that hold something else by now. `among` names the only ones that can."""
        entries = self.entries if among is None else {key: self.entries[key] for key in among if key in self.entries}
        return {
            key: (item, shape, now)
            for key, (item, shape, then) in entries.items()
            if (now := shape.read(item)) is not then and (len(now) != len(then) or not all(map(is_, now, then)))
            if not shape.only_shuffled(now, then)
        }

    def restore(self, latest: Snapshot | None = None) -> None:
        """Puts back, in place, what each container held. Giving `later()`, if it is up to date, saves a comparison."""
        entries = [self.entries[key] for key in (latest.altered if latest else self.changes())]
        write(entries)
        if any(shape.has_attributes for _, shape, _ in entries):  # a subclass's own methods may have changed those
            write(self.entries[key] for key in self.changes() if not self.entries[key][1].has_attributes)

    def beneath(self, item: Any, stop: Container[int] = ()) -> Iterator[Entry]:
        """`item` and the containers that it reaches, nearest first, each once, short of any in `stop`."""
        seen, queue = {id(item)}, [self.entries[id(item)]]
        for entry in queue:
            yield entry
            for key in map(id, inner(entry)):
                if key in self.entries and key not in seen and key not in stop:
                    seen.add(key)
                    queue.append(self.entries[key])

    def above(self, keys: Iterable[int], stop: Container[int] = ()) -> list[int]:
        """These containers and all that reach them, up to and with the nearest in `stop`."""
        found = list(keys)
        seen = set(found)
        for key in found:
            if key not in stop:
                found += [parent for parent in self._parents.get(key, ()) if parent not in seen]
                seen.update(self._parents.get(key, ()))
        return found

    @cached_property
    def reached(self) -> set[int]:
        """The containers that the harness had at this moment. A later snapshot also holds those that it had lost."""
        return {id(entry[0]) for root in (self.root, *self.extras) for entry in self.beneath(root)}

    @cached_property
    def _parents(self) -> dict[int, list[int]]:
        parents: dict[int, list[int]] = {}
        for key, entry in self.entries.items():
            for child in self.entries.keys() & map(id, inner(entry)):
                parents.setdefault(child, []).append(key)
        return parents

    def _take(self, *groups: Sequence[Any]) -> None:
        entries, sight, waiting = self.entries, self.sight, deque(groups)
        named_classes = {type(item) for item, _ in sight.objects.values()}
        while waiting:
            group = waiting.popleft()
            classes = {cls for cls in set(map(type, group)) if sight[cls] or cls in named_classes}
            if not classes:
                continue
            below: list[Any] = []
            for item in [item for item in group if type(item) in classes]:
                if (key := id(item)) not in entries and (shape := sight[type(item)] or sight.shape_of_named(key)):
                    contents = shape.read(item)
                    entries[key] = item, shape, contents
                    if len(contents) < _LARGE:
                        below += contents
                    else:
                        waiting.append(contents)
                    if shape.has_attributes:
                        below.append(vars(item))
            waiting.append(below)


def inner(entry: Entry) -> Contents:
    """All that a container refers to. The attributes of a dict's or a list's subclass count as one more dict."""
    item, shape, contents = entry
    return (*contents, vars(item)) if shape.has_attributes else contents


def write(entries: Iterable[Entry]) -> None:
    """Records go first, since their fields can decide their hashes, and subclasses before their attributes."""
    for item, shape, contents in sorted(
        entries, key=lambda each: (not isinstance(each[1], Record), not each[1].subclassed)
    ):
        shape.write(item, contents)
