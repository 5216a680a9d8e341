"""Live objects as leaves of a tree. Nothing here calls an unknown object's `==`, `hash` or `repr`."""

from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from types import BuiltinMethodType, MethodType, MethodWrapperType
from typing import TYPE_CHECKING, Any, Final

if TYPE_CHECKING:
    from evoundo_engine.live.snapshot import Snapshot


SCALARS: Final = frozenset({str, int, float, bool, type(None)})

# These cannot change, and code makes equal ones freely, so it would be wrong to tell two apart.
_VALUE_MODULES: Final = frozenset(
    {"datetime", "decimal", "fractions", "ipaddress", "pathlib", "pathlib._local", "uuid", "pydantic.networks"}
)
_VALUE_NAMES: Final = frozenset(
    {"builtins.bytes", "builtins.complex", "builtins.range", "re.Pattern", "pydantic.types.SecretStr"}
)
# So too for their subclasses, such as numpy's floats. These read the value past whatever a subclass overrides.
_PLAIN: Final[dict[type, Callable[[Any], object]]] = {str: str.__str__, int: int.__int__, float: float.hex}


def by_class[T](function: Callable[[type], T]) -> Callable[[type], T]:
    """Remembers the answer for each class. It is bounded, as an agent may define classes without end."""
    return lru_cache(maxsize=1024)(function)


class Held:
    """Stands for `item`, and equals another leaf with the same `key`."""

    __slots__ = ("item", "key", "snapshot")

    def __init__(self, item: Any, key: object, snapshot: Snapshot | None = None) -> None:
        self.item = item
        self.key = key
        self.snapshot = snapshot  # of a container that the tree does not unfold, what it held

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Held) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


class Kind(Held):
    """Marks a container that is not a plain dict or list with its class: as a list's last item, or under `KIND`."""

    __slots__ = ()


KIND: Final = Kind(None, "kind")


def leaf(item: Any) -> Held:
    cls = type(item)
    # Each look-up of a method makes a new object.
    if cls is MethodType:
        return Held(item, (id(item.__self__), id(item.__func__)))
    if cls is BuiltinMethodType or cls is MethodWrapperType:
        return Held(item, (id(item.__self__), item.__qualname__))
    if is_value(cls):
        with suppress(TypeError):
            hash(item)
            return Held(item, (cls, item))
    for base, plain in _PLAIN.items():
        if issubclass(cls, base) and not issubclass(cls, Enum):
            return Held(item, (cls, plain(item)))
    return Held(item, id(item))


@by_class
def is_value(cls: type) -> bool:
    return cls in SCALARS or cls.__module__ in _VALUE_MODULES or f"{cls.__module__}.{cls.__name__}" in _VALUE_NAMES


def hides_state(item: Any) -> bool:
    """Whether a leaf could change with no sign of it."""
    return not is_value(type(item)) and not issubclass(type(item), Enum)
