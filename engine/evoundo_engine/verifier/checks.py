"""The reasons to reject a case that need no round trip, in the order that they apply."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evoundo_engine.harness.address import Region, format_address
from evoundo_engine.harness.tree import ABSENT, Path, lookup
from evoundo_engine.language.behaviours import Operation, Restore
from evoundo_engine.language.case import Case, Check
from evoundo_engine.language.interpreter import apply
from evoundo_engine.language.operations import CallExternal
from evoundo_engine.language.surfaces import L0_SURFACES, Cell, Language, State, observed, same, speaks
from evoundo_engine.verifier.verdict import Reason


class Objection(NamedTuple):
    reason: Reason
    paths: Sequence[Path]
    message: str


def first_objection(case: Case, language: Language, contract: Region) -> Objection | None:
    return (
        _no_gain(case)
        or _irreversible(case)
        or _out_of_language(case, language)
        or bad_witness(case)
        or _undeclared_effect(case, contract)
        or wrong_order(case.mutation, case.recovery)
    )


def holds(check: Check, state: State) -> bool:
    path = check.path
    value = lookup(state, path)
    if check.present is None:
        return same(path, value, check.equals)
    if path[0] == "listeners" and len(path) == 2:  # an event with no listeners is an absent one
        return bool(observed(path, value)) == check.present
    return (observed(path, value) is not ABSENT) == check.present


def _no_gain(case: Case) -> Objection | None:
    if not case.goal:
        return None
    after = apply(case.program("mutation"), case.state)
    was, now = (sum(holds(check, state) for check in case.goal) for state in (case.state, after))
    if now > was:
        return None
    total = len(case.goal)
    unmet = [check.path for check in case.goal if not holds(check, after)]
    message = f"The mutation does not raise the goal's score: it goes from {was}/{total} to {now}/{total}."
    return Objection("no_gain", unmet, message)


def _irreversible(case: Case) -> Objection | None:
    for index, operation in enumerate(case.mutation):
        if type(operation) is CallExternal:
            message = f"Mutation step {index + 1} calls something outside the harness, which no recovery can take back."
            return Objection("irreversible", (), message)
    return None


def _out_of_language(case: Case, language: Language) -> Objection | None:
    if language == "L1":
        return None
    beyond = [operation for operation in (*case.witness, *case.recovery) if not speaks(language, operation.surface)]
    if not beyond:
        return None
    message = f"The witness or recovery uses {name_surfaces(beyond)}, which only L1 can express."
    return Objection("out_of_language", [operation.cell for operation in beyond], message)


def name_surfaces(operations: Iterable[Operation]) -> str:
    return " and ".join(dict.fromkeys(operation.surface for operation in operations))


def bad_witness(case: Case) -> Objection | None:
    surfaces: dict[str, str] = {}
    for index, capture in enumerate(case.witness):
        if capture.slot in surfaces:
            message = f'Witness step {index + 1} captures into slot "{capture.slot}" again; give each its own slot.'
            return Objection("bad_witness", [capture.cell], message)
        surfaces[capture.slot] = capture.surface
    for index, restore in enumerate(case.recovery):
        if isinstance(restore, Restore) and (source := surfaces.get(restore.slot)) != restore.surface:
            which = f"comes from {source}, not {restore.surface}" if source else "the witness never captures"
            message = f'Recovery step {index + 1} reads slot "{restore.slot}", which {which}; capture the cell first.'
            return Objection("bad_witness", [restore.cell], message)
    return None


def undeclared_effects(case: Case, contract: Region) -> list[Path]:
    return [path for operation in case.mutation for path in operation.effects if not contract.covers(path)]


def _undeclared_effect(case: Case, contract: Region) -> Objection | None:
    paths = undeclared_effects(case, contract)
    if not paths:
        return None
    message = f"The mutation touches {format_address(paths[0])}, which the contract leaves out; declare it there."
    return Objection("undeclared_effect", paths, message)


def wrong_order(mutation: Sequence[Operation], recovery: Sequence[Operation]) -> Objection | None:
    """Finds cells that the mutation writes one after the other, and the recovery not in reverse. One sweep does it."""
    first_undone: dict[Cell, int] = {}
    last_undone: dict[Cell, int] = {}
    for index, operation in enumerate(recovery):
        for cell in operation.cells:
            first_undone.setdefault(cell, index)
            last_undone[cell] = index
    writes = [cell for operation in mutation for cell in operation.cells if cell in first_undone]
    last_write = {cell: position for position, cell in enumerate(writes)}

    # For each group of surfaces, of the cells that the mutation is done with, the one that is undone soonest.
    soonest: dict[str, Cell] = {}
    started: set[Cell] = set()
    for position, cell in enumerate(writes):
        group = order_group(cell)
        if cell not in started:
            started.add(cell)
            for other_group, earlier in soonest.items():
                if other_group != group and first_undone[earlier] < last_undone[cell]:
                    first, second = format_address(earlier), format_address(cell)
                    message = f"The mutation writes {first}, then {second}, so the recovery must undo {second} first."
                    return Objection("wrong_order", [earlier, cell], message)
        if last_write[cell] == position and first_undone[cell] <= first_undone[soonest.get(group, cell)]:
            soonest[group] = cell
    return None


def order_group(cell: Cell) -> str:
    """Order matters only between groups: each L1 surface is one, and all of L0 is another."""
    return "L0" if cell[0] in L0_SURFACES else cell[0]
