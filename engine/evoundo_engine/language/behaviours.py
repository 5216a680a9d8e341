"""What operations do, whichever surface they do it on.

An operation runs on many states at once. Each cell is a column with one value for each state, so a capture or a
restore costs the same for fifty states as for one. Columns and values are replaced, never changed in place.
"""

import re
import sys
from typing import ClassVar

from msgspec import Struct

from evoundo_engine.harness.preview import preview
from evoundo_engine.harness.tree import ABSENT, Path, Value
from evoundo_engine.language.surfaces import Cell

type Column = list[Value]
type Columns = dict[Cell, Column]
type Slots = dict[str, Column]

_CONNECTIVES = {"value": "=", "to": "to", "by": "by", "index": "at"}


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", class_name).lower()


class Operation(Struct, forbid_unknown_fields=True, omit_defaults=True, tag_field="op", tag=_snake_case):
    surface: ClassVar[str]
    slot_arrow: ClassVar[str]

    @property
    def op(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def cell(self) -> Cell:
        return (self.surface,)

    @property
    def cells(self) -> tuple[Cell, ...]:
        """Every cell that it reads or writes."""
        return (self.cell,)

    @property
    def path(self) -> Path:
        """What it names first, which is where its `value` goes."""
        return self.cell

    @property
    def effects(self) -> tuple[Path, ...]:
        """The addresses that it names, whether or not a value changes."""
        return self.cells

    def run(self, columns: Columns, slots: Slots) -> None:
        raise NotImplementedError

    def arguments(self, limit: int = 60) -> str:
        """The fields in their printed form, as in `"timeout_sec" = 60`."""
        words = []
        for field in self.__struct_fields__:
            value = getattr(self, field)
            if field == "slot":
                words += [self.slot_arrow, value]
            elif field not in _CONNECTIVES:
                words.append(preview(value, limit))
            elif value is not None or isinstance(self, Set):
                words += [_CONNECTIVES[field], preview(value, limit)]
        return " ".join(words)

    def __str__(self) -> str:
        return f"{self.op} {self.arguments()}"


class Capture(Operation, kw_only=True):
    """Stores a whole cell in a slot, absence included."""

    slot_arrow = "→"
    slot: str

    def run(self, columns: Columns, slots: Slots) -> None:
        slots[self.slot] = columns[self.cell]


class Restore(Operation, kw_only=True):
    """Puts a slot's content in a cell."""

    slot_arrow = "←"
    slot: str

    def run(self, columns: Columns, slots: Slots) -> None:
        columns[self.cell] = slots[self.slot]


class Change(Operation):
    """What a mutation is made of."""

    hard_codes: ClassVar[bool] = False  # whether the program spells out what is written

    def edit(self, old: Value) -> Value:
        raise NotImplementedError

    def run(self, columns: Columns, slots: Slots) -> None:
        cell = self.cell
        columns[cell] = list(map(self.edit, columns[cell]))


class ByKey:
    """Names one entry of a map."""

    __slots__ = ()
    surface: ClassVar[str]
    key: str

    @property
    def cell(self) -> Cell:
        return (self.surface, self.key)


class ByEvent:
    """Names one event's listeners."""

    __slots__ = ()
    surface: ClassVar[str] = "listeners"
    event: str

    @property
    def cell(self) -> Cell:
        return (self.surface, self.event)


class EntryCapture(ByKey, Capture):
    key: str


class EntryRestore(ByKey, Restore):
    key: str


class EntryChange(ByKey, Change):
    key: str


class Set(EntryChange):
    hard_codes = True
    value: Value

    def edit(self, old: Value) -> Value:
        return self.value


class Delete(EntryChange):
    def edit(self, old: Value) -> Value:
        return ABSENT


class Append(EntryChange):
    value: str

    def edit(self, old: Value) -> Value:
        return self.value if old is ABSENT else old + self.value

    def run(self, columns: Columns, slots: Slots) -> None:
        """States that share a text, which may be long, share the result."""
        column = columns[self.cell]
        results = {identity: self.edit(old) for identity, old in {id(old): old for old in column}.items()}
        columns[self.cell] = [results[id(old)] for old in column]


class Increment(EntryChange):
    by: int | float

    def edit(self, old: Value) -> Value:
        start = old if type(old) in (int, float) else 0
        if type(start) is type(self.by) is int:
            return start + self.by
        return _finite(_finite(start) + _finite(self.by))


class Rename(EntryChange):
    to: str

    @property
    def cells(self) -> tuple[Cell, ...]:
        return (self.cell, (self.surface, self.to))

    def run(self, columns: Columns, slots: Slots) -> None:
        if self.key != self.to:
            source, target = self.cells
            pairs = zip(columns[source], columns[target], strict=True)
            columns[target] = [kept if moved is ABSENT else moved for moved, kept in pairs]
            columns[source] = [ABSENT] * len(columns[source])


class ElementChange(Change, kw_only=True):
    """Changes the element of a sequence whose id is `key`."""

    key: str

    @property
    def path(self) -> Path:
        return (*self.cell, self.key)

    @property
    def effects(self) -> tuple[Path, ...]:
        return (self.path,)

    def without(self, sequence: Value) -> Value:
        key = self.key
        return sequence if sequence is ABSENT else [element for element in sequence if element["id"] != key]

    def placed(self, sequence: Value, element: Value, index: int | None) -> list[Value]:
        elements: list[Value] = self.without(sequence) or []
        if index is None or index >= len(elements):
            elements.append(element)
        else:
            elements.insert(index, element)
        return elements


class Insert(ElementChange, kw_only=True):
    hard_codes = True
    value: dict[str, Value] | None = None

    @property
    def element(self) -> dict[str, Value]:
        return {**(self.value or {}), "id": self.key}


class Remove(ElementChange):
    def edit(self, old: Value) -> Value:
        return self.without(old)


def _finite(number: float) -> float:
    """Sums stop at the largest float: JSON has no infinity, and no operation may raise."""
    return float(max(-sys.float_info.max, min(sys.float_info.max, number)))
