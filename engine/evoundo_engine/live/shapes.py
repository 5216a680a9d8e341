"""How each kind of container is read, written in place, and made anew.

What a container holds is one flat tuple, its contents. A keyed one has all its keys first, and then all its values.
"""

import copy
from collections import ChainMap, OrderedDict, UserDict, UserList, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import compress, count
from operator import is_, is_not
from types import MemberDescriptorType
from typing import Any

from msgspec import Struct

from evoundo_engine.live.leaves import by_class

type Contents = tuple[Any, ...]

_FIELDS_SET = frozenset({"__pydantic_fields_set__", "__fields_set__"})
_PLAIN_READERS: dict[type, Callable[[Any], Contents]] = {
    dict: lambda item: (*item, *item.values()),
    list: tuple,
    tuple: tuple,
}


def same_objects(first: Contents, second: Contents) -> bool:
    return len(first) == len(second) and all(map(is_, first, second))


def pairs(contents: Contents) -> Iterable[tuple[Any, Any]]:
    return zip(contents, contents[len(contents) // 2 :], strict=False)


def descends_from(cls: type, package: str, name: str) -> bool:
    """Recognises a library's class without importing the library."""
    return any(base.__name__ == name and base.__module__.partition(".")[0] == package for base in cls.__mro__)


class Shape:
    keyed = False
    frozen = False  # others may share it as a value, so an edit makes a new one
    fixed = False  # its entries are fields, which its type requires
    derived: frozenset[str] = frozenset()  # entries that a mere read or assignment of a field can change

    def __init__(self, cls: type, base: Any) -> None:
        self.base = base
        self.subclassed = cls is not base
        self.has_attributes = self.subclassed and cls.__dictoffset__ != 0  # beside its contents
        # A snapshot is mostly calls of this, so a plain container gets the shortest way.
        self.read: Callable[[Any], Contents] = _PLAIN_READERS.get(cls, self._read)

    def _read(self, item: Any) -> Contents:
        return tuple(self.base.__iter__(item))

    def write(self, item: Any, contents: Contents) -> None:
        """A subclass's own methods come first, since they may keep an index. If they refuse, the base's do it."""
        if self.subclassed:
            with suppress(Exception):
                self._fill(type(item), item, contents)
                if same_objects(self.read(item), contents):
                    return
        self._fill(self.base, item, contents)

    def only_shuffled(self, now: Contents, then: Contents) -> bool:
        """A set's order can change while its members do not."""
        return self.base is set and len(now) == len(then) and set(map(id, now)) == set(map(id, then))

    def blank(self, like: Any) -> Any:
        """A new container of the same class and settings, to be written."""
        if self.has_attributes and vars(like) is like:  # a dict whose keys are its attributes
            twin = self.base.__new__(type(like))
            twin.__dict__ = twin
            return twin
        if self.subclassed or self.base is deque:
            with suppress(Exception):
                if type(twin := copy.copy(like)) is type(like) and twin is not like:
                    return twin
        twin = self.base.__new__(type(like))
        if self.has_attributes:
            vars(twin).update(vars(like))
        return twin

    def make(self, like: Any, contents: Contents) -> Any:
        item = self.blank(like)
        self.write(item, contents)
        return item

    def _fill(self, methods: Any, item: Any, contents: Contents) -> None:
        if self.base is list:
            methods.__setitem__(item, slice(None), contents)
        else:
            methods.clear(item)
            (methods.update if self.base is set else methods.extend)(item, contents)


class Immutable(Shape):
    """A tuple or a frozenset. It never changes, but what it holds can."""

    frozen = True

    def __init__(self, cls: type, base: Any) -> None:
        super().__init__(cls, base)
        self.fixed = hasattr(cls, "_fields")

    def write(self, item: Any, contents: Contents) -> None:
        """It holds them already."""

    def make(self, like: Any, contents: Contents) -> Any:
        item = self.base.__new__(type(like), contents)
        if self.has_attributes:
            vars(item).update(vars(like))
        return item


class Map(Shape):
    keyed = True

    def _read(self, item: Any) -> Contents:
        return (*self.base.keys(item), *self.base.values(item))

    def _fill(self, methods: Any, item: Any, contents: Contents) -> None:
        _fill_map(methods, item, self.read(item), contents)


class Record(Shape):
    """An object whose state is its attributes. They are read and written directly, past any property or validator."""

    keyed = fixed = True

    def __init__(self, cls: type) -> None:
        super().__init__(cls, cls)
        self.frozen = _is_frozen(cls)
        members = [member for base in cls.__mro__ for member in vars(base).items()]
        self.derived = frozenset(name for name, member in members if type(member) is cached_property) | _FIELDS_SET
        self._has_dict = cls.__dictoffset__ != 0
        self._slots = {
            name: member
            for base in reversed(cls.__mro__)
            for name, member in vars(base).items()
            if "__slots__" in vars(base) and type(member) is MemberDescriptorType
        }

    def _read(self, item: Any) -> Contents:
        state = self._dict(item)
        if self._slots:
            state = state.copy()
            for name, slot in self._slots.items():
                try:  # noqa: SIM105 (`suppress` would double the cost of a snapshot)
                    state[name] = slot.__get__(item)
                except AttributeError:
                    pass
        return (*state, *state.values())

    def write(self, item: Any, contents: Contents) -> None:
        wanted = dict(pairs(contents))
        for name, slot in self._slots.items():
            if name in wanted:
                slot.__set__(item, wanted.pop(name))
            else:
                with suppress(AttributeError):
                    slot.__delete__(item)
        state = self._dict(item)
        _fill_map(dict, state, (*state, *state.values()), (*wanted, *wanted.values()))

    def blank(self, like: Any) -> Any:
        try:
            return object.__new__(type(like))
        except TypeError:  # its base is written in C
            return copy.copy(like)

    def _dict(self, item: Any) -> Any:
        return object.__getattribute__(item, "__dict__") if self._has_dict else {}


class Logger(Record):
    """A logger and its children cache which levels are on. That is no state, and must not outlive a level."""

    def _read(self, item: Any) -> Contents:
        state = {name: value for name, value in vars(item).items() if name != "_cache"}
        return (*state, *state.values())

    def write(self, item: Any, contents: Contents) -> None:
        state: dict[str, Any] = dict(pairs(contents), _cache={})
        super().write(item, (*state, *state.values()))
        item.setLevel(item.level)


_BUILT_IN: dict[type, type[Shape]] = {
    OrderedDict: Map,
    dict: Map,
    list: Shape,
    deque: Shape,
    set: Shape,
    tuple: Immutable,
    frozenset: Immutable,
}


@by_class
def shape_of(cls: type) -> Shape | None:
    """The shape of a class that is always looked into."""
    for base, shape in _BUILT_IN.items():
        if issubclass(cls, base):
            return shape(cls, base)
    return record_of(cls) if is_model(cls) or issubclass(cls, UserDict | UserList | ChainMap) else None


def is_model(cls: type) -> bool:
    return (
        hasattr(cls, "__dataclass_fields__") or issubclass(cls, Struct) or descends_from(cls, "pydantic", "BaseModel")
    )


@by_class
def record_of(cls: type) -> Record | None:
    """The shape of any class whose instances keep attributes."""
    if issubclass(cls, type) or not (cls.__dictoffset__ or any(vars(base).get("__slots__") for base in cls.__mro__)):
        return None
    return Logger(cls) if descends_from(cls, "logging", "Logger") else Record(cls)


def _is_frozen(cls: Any) -> bool:
    settings = getattr(cls, "__dataclass_params__", None) or getattr(cls, "__struct_config__", None)
    config = getattr(cls, "model_config", None)
    return bool(settings.frozen if settings else isinstance(config, dict) and config.get("frozen"))


def _fill_map(methods: Any, item: Any, now: Contents, wanted: Contents) -> None:
    """Leaves the keys that are already in order, so that a reader in another thread does not find the map empty."""
    size, wanted_size = len(now) // 2, len(wanted) // 2
    keys, values = wanted[:wanted_size], wanted[wanted_size:]
    steady = next(compress(count(), map(is_not, now[:size], keys)), min(size, wanted_size))
    try:
        for key in reversed(now[steady:size]):
            methods.__delitem__(item, key)
    except KeyError:  # its hash has changed since it was stored
        methods.clear(item)
        steady = 0
    for index in compress(range(steady), map(is_not, now[size:], values)):
        methods.__setitem__(item, keys[index], values[index])
    if methods is dict:
        dict.update(item, zip(keys[steady:], values[steady:], strict=True))
    else:
        for index in range(steady, wanted_size):
            methods.__setitem__(item, keys[index], values[index])
