"""Other values that could stand where one does. Each keeps its type and form, so the user's code can handle it."""

from collections.abc import Hashable
from contextlib import suppress
from datetime import date, timedelta
from enum import Enum
from functools import wraps
from numbers import Number
from pathlib import PurePath
from types import FunctionType
from typing import Any, Final

from evoundo_engine.harness.tree import ABSENT, Value
from evoundo_engine.live.grafting import kind_of
from evoundo_engine.live.leaves import KIND, SCALARS, Held, Kind, is_value, leaf
from evoundo_engine.live.shapes import pairs, record_of

NAMES: Final = ("id", "name")  # what says which one an entry is


def another(value: Value, number: int = 1) -> Value:
    """A different thing of the same sort, and a different one for each `number`. `ABSENT` if there is none."""
    if type(value) is dict:
        keys: list[Hashable] = [key for key in NAMES if type(value.get(key)) in (str, int)] or _fields(value)
        return _with_others(value, keys, number)
    if type(value) is list:
        others = [another(item, number) for item in value]
        if all(other is ABSENT for other in others):
            return ABSENT
        return [item if other is ABSENT else other for item, other in zip(value, others, strict=True)]
    if type(value) is Held and value.snapshot is None:
        with suppress(Exception):  # some objects cannot be imitated
            other = _another_object(value.item, number)
            return other if other is ABSENT else leaf(other)
    return _another_scalar(value, number)


def edited(value: Value) -> Value:
    """The same thing, by its id or name, with other settings."""
    if type(value) is not dict:
        return another(value)
    return _with_others(value, [key for key in _fields(value) if key not in NAMES], 1)


def emptied(value: Value) -> Value:
    """What `if value:` would take for nothing."""
    if type(value) in (str, int, float):
        return type(value)()
    if type(value) not in (dict, list) or kind_of(value)[1].fixed:
        return ABSENT
    if type(value) is list:
        return [item for item in value if type(item) is Kind]
    return {KIND: value[KIND]} if KIND in value else {}


def _fields(value: dict[Hashable, Value]) -> list[Hashable]:
    """A few entries to vary. Plain values come first, as they are the least likely to break anything."""
    skipped = {KIND, *kind_of(value)[1].derived}
    keys = [key for key in value if key not in skipped and not (type(key) is str and key.startswith("_"))]
    return [key for key in keys if type(value[key]) in SCALARS and value[key] is not None][:8] or keys[:1]


def _with_others(value: dict[Hashable, Value], keys: list[Hashable], number: int) -> Value:
    shape = kind_of(value)[1]
    others: dict[Hashable, Value]
    if not shape.keyed:  # a set
        others = {other: True for key in keys if (other := another(key, number)) is not ABSENT}
    else:
        others = {key: other for key in keys if (other := another(value[key], number)) is not ABSENT}
        if not others and not shape.fixed:
            others = {"other": number}
    return value | others if others else ABSENT


def _another_scalar(value: Any, number: int) -> Any:
    if type(value) is bool:
        return not value
    if type(value) is int:
        return value + number
    if type(value) is float:
        return value / (number + 1) if value else 1 / (number + 1)  # a rate or a temperature stays in its range
    if type(value) is not str:
        return ABSENT
    if value.isascii() and value.isdigit() and len(value) < 20:
        return str(int(value) + number)
    return f"{value}_other{number if number > 1 else ''}"


def _another_object(item: Any, number: int) -> Any:
    cls: Any = type(item)
    if issubclass(cls, Enum):
        others = [member for member in cls if member is not item]
        return others[number % len(others)]
    if is_value(cls):
        return _another_value(item, number)
    if cls is object:
        return object()
    if issubclass(cls, type):  # a subclass could enrol itself in a registry
        public = {name: value for name, value in vars(item).items() if not name.startswith("_")}
        return type(_another_scalar(item.__name__, number), (), public)
    shape = record_of(cls)
    # An imitation shares the original's resources, so it must have no finalizer to close them.
    if shape and cls is not FunctionType and not hasattr(cls, "__del__"):
        state = dict(pairs(shape.read(item)))
        texts = [name for name, value in state.items() if type(value) is str and not name.startswith("_")]
        if texts or cls.__eq__ is object.__eq__:
            state |= {name: _another_scalar(state[name], number) for name in texts}
            return shape.make(item, (*state, *state.values()))
    return _another_function(item, number) if callable(item) else ABSENT


def _another_value(item: Any, number: int) -> Any:
    if isinstance(item, PurePath):
        return item.parent / _another_scalar(item.name, number)
    if isinstance(item, date | timedelta):
        return item + timedelta(days=number)
    if isinstance(item, bytes):
        return item + b"_other" * number
    return item + number if isinstance(item, Number) else ABSENT  # type: ignore[operator]


def _another_function(function: Any, number: int) -> Any:
    @wraps(function)
    def other(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **keywords)

    other.__name__ = other.__qualname__ = _another_scalar(other.__name__, number)
    return other
