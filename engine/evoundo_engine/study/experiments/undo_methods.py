"""Ways to undo a change after later work. Each keeps something at the time, and later works from that alone."""

from collections.abc import Callable, Container, Mapping
from typing import Final, NamedTuple

from msgspec import json

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.merge import Merged, merge
from evoundo_engine.harness.tree import ABSENT, Path, Value, item_keys, lookup, updated
from evoundo_engine.language.behaviours import Columns, ElementChange, Slots
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import apply, columns_of
from evoundo_engine.language.surfaces import SEQUENCE_SURFACES, Cell, State, observed
from evoundo_engine.verifier.trials import named_cells

_ALIAS: Final = "\ud800"  # no case can hold half of a surrogate pair


class Undone(NamedTuple):
    state: State | None  # none if it refused
    stored_bytes: int


# It is given a task with the oracle's programs, and the state after both the mutation and the later change.
type Method = Callable[[Case, State], Undone]


def _full_snapshot(task: Case, today: State) -> Undone:
    return Undone(task.state, len(json.encode(task.state)))


def _scoped_snapshot(task: Case, today: State) -> Undone:
    before = named_cells(task, task.state)
    return Undone(updated(today, before.items()), _size(before))


def _recovery(task: Case, today: State) -> Undone:
    slots: Slots = {}
    then: Columns = columns_of(task.program("witness"), [task.state])
    now: Columns = columns_of(task.program("recovery"), [today])
    for capture in task.witness:
        capture.run(then, slots)
    for step in task.recovery:
        step.run(now, slots)
    captured: dict[Path, Value] = {(slot,): column[0] for slot, column in slots.items()}
    stored = _size(captured) + len(json.encode([task.recovery, task.contract]))
    return Undone(updated(today, ((cell, column[0]) for cell, column in now.items())), stored)


def _structural(task: Case, today: State) -> Undone:
    named = {step.path: ABSENT for step in task.mutation if isinstance(step, ElementChange)}
    state, stored = _merged_back(task, today, named)
    return Undone(state, stored + (_size(named) if named else 0))


def _structural_from_states(task: Case, today: State) -> Undone:
    """All that is possible where nobody names the change, as in a ledger or a guard."""
    return _merged_back(task, today, ())


def _merged_back(task: Case, today: State, named: Container[Path]) -> Undone:
    before, after = (named_cells(task, state) for state in (task.state, apply(task.program("mutation"), task.state)))
    stored = _size(before) + _size(after)
    for cell in before:
        base, ours, theirs = (observed(cell, value) for value in (after[cell], lookup(today, cell), before[cell]))
        if cell[0] in SEQUENCE_SURFACES:
            still_there = set(item_keys(base)).intersection(item_keys(ours))
            merged = _merge_sequence(base, ours, theirs, {key for key in still_there if (*cell, key) in named})
        else:
            merged = merge(base, ours, theirs, cell)
        if merged.conflicts:
            return Undone(None, stored)
        today = updated(today, [(cell, merged.value)])
    return Undone(today, stored)


def _merge_sequence(base: Value, ours: Value, theirs: Value, named: set[str | int]) -> Merged:
    """Two states cannot tell which of two swapped elements moved, but the mutation can.

    Those that it names come back under an alias, so that the merge takes them out and puts them in, and moves no other.
    """
    aliased = [{**each, "id": _ALIAS + each["id"]} if each["id"] in named else each for each in theirs]
    merged = merge(base, ours, aliased)
    return Merged([{**each, "id": each["id"].removeprefix(_ALIAS)} for each in merged.value], merged.conflicts)


def _size(cells: Mapping[Path, Value] | Mapping[Cell, Value]) -> int:
    """As JSON, where a list of no values or of one tells absence from `null`."""
    return len(json.encode({format_address(cell): [value][: value is not ABSENT] for cell, value in cells.items()}))


METHODS: Final[dict[str, Method]] = {
    "full snapshot": _full_snapshot,
    "scoped snapshot": _scoped_snapshot,
    "paper's recovery": _recovery,
    "structural undo": _structural,
    "structural, from states alone": _structural_from_states,
}
