"""Runs programs on the cells that they name, so that cost follows the programs and not the harness."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from evoundo_engine.harness.diagnosis import Phase
from evoundo_engine.harness.tree import ABSENT, Value, lookup, updated
from evoundo_engine.language.behaviours import Capture, Columns, Operation, Restore, Slots
from evoundo_engine.language.case import PHASES, Case
from evoundo_engine.language.surfaces import Cell, State


class Edit(Struct, frozen=True):
    """A value replaced by another. Either can be absent."""

    path: tuple[str | int, ...]
    old: Value = ABSENT
    new: Value = ABSENT


class Slot(Struct, frozen=True):
    """What a capture stored, and from where."""

    name: str
    path: tuple[str | int, ...]
    value: Value = ABSENT


class Step(Struct, frozen=True, omit_defaults=True):
    """What one operation did to one state. It is operation `index` of the program of its phase."""

    phase: Phase
    index: int
    edits: list[Edit] = []  # one for each cell that it wrote, changed or not
    captured: Slot | None = None
    reads: str | None = None  # the slot that it restored from
    label: str = ""  # stands for the operation where there is no program, as with live objects


def run(operations: Iterable[Operation], start: Columns) -> Columns:
    """The columns after the operations, on every state at once."""
    columns = start.copy()
    slots: Slots = {}
    for operation in operations:
        operation.run(columns, slots)
    return columns


def apply(operations: list[Operation], state: State) -> State:
    """`state` after the operations. It is not changed itself."""
    columns = run(operations, columns_of(operations, [state]))
    result: State = updated(state, ((cell, column[0]) for cell, column in columns.items()))
    return result


def columns_of(operations: Iterable[Operation], states: list[State]) -> Columns:
    return {cell: [lookup(state, cell) for state in states] for operation in operations for cell in operation.cells}


def round_trip(case: Case) -> list[Operation]:
    return [*case.witness, *case.mutation, *case.recovery]


def trace(case: Case, start: Mapping[Cell, Value]) -> list[Step]:
    """Each step of the round trip on one state, given as the cells that the programs name."""
    columns: Columns = {cell: [value] for cell, value in start.items()}
    slots: Slots = {}
    steps = []
    for phase in PHASES:
        for index, operation in enumerate(case.program(phase)):
            old = {cell: columns[cell][0] for cell in operation.cells}
            operation.run(columns, slots)
            if isinstance(operation, Capture):
                steps.append(Step(phase, index, captured=Slot(operation.slot, operation.cell, old[operation.cell])))
            else:
                edits = [Edit(cell, value, columns[cell][0]) for cell, value in old.items()]
                steps.append(
                    Step(phase, index, edits, reads=operation.slot if isinstance(operation, Restore) else None)
                )
    return steps
