"""One round trip on one state, step by step and with its diagnosis."""

from evoundo_engine.harness.address import Region
from evoundo_engine.harness.diagnosis import Culprit, Phase, Residual, Slot, diagnose
from evoundo_engine.harness.tree import Path, Value, lookup, updated
from evoundo_engine.language.behaviours import Change, ElementChange, Operation, Restore
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import Edit, Step, round_trip
from evoundo_engine.language.surfaces import Cell, State, is_entry, observed, same
from evoundo_engine.verifier.verdict import Protocol


def named_cells(case: Case, state: State) -> dict[Cell, Value]:
    """All of `state` that a round trip can read or write."""
    return {cell: lookup(state, cell) for operation in round_trip(case) for cell in operation.cells}


def is_compared(cell: Path, protocol: Protocol, contract: Region) -> bool:
    return protocol == "strict" or contract.reaches(cell)


def residuals_of(case: Case, steps: list[Step], protocol: Protocol, contract: Region) -> list[Residual]:
    history: dict[Path, list[tuple[Step, Edit]]] = {}
    for step in steps:
        for edit in step.edits:
            history.setdefault(edit.path, []).append((step, edit))
    broken = {
        cell: writes
        for cell, writes in history.items()
        if not same(cell, writes[0][1].old, writes[-1][1].new) and is_compared(cell, protocol, contract)
    }
    if not broken:
        return []

    restored_from = _restored_from(case)

    def tree_after(*phases: Phase) -> Value:
        """The broken cells alone, since the others have nothing to explain."""
        values = {cell: writes[0][1].old for cell, writes in broken.items()}
        values |= {cell: edit.new for cell, writes in broken.items() for step, edit in writes if step.phase in phases}
        return updated(observed((), {}), [(cell, observed(cell, value)) for cell, value in values.items()])

    def blame(path: Path) -> Culprit:
        """The last step that changed what is at `path`."""
        cell = path if path in history else path[:-1]
        within = path[len(cell) :]
        step, operation = next(
            (step, operation)
            for step, edit in reversed(history[cell])
            if _can_change(operation := case.program(step.phase)[step.index], within)
            and not same(path, lookup(edit.old, within), lookup(edit.new, within))
        )
        computed = not (isinstance(operation, Change) and operation.hard_codes)
        return Culprit(step.phase, step.index, computed, restored_from.get(cell))

    trees = tree_after(), tree_after("mutation"), tree_after("mutation", "recovery")
    return diagnose(*trees, contract=contract, whole=is_entry, blame=blame)


def _restored_from(case: Case) -> dict[Path, Slot]:
    """For each cell that the recovery restores, by its last restore."""
    captured = {capture.slot: capture.cell for capture in case.witness}
    restores = (operation for operation in case.recovery if isinstance(operation, Restore))
    return {each.cell: "own" if captured[each.slot] == each.cell else "other" for each in restores}


def _can_change(operation: Operation, within: Path) -> bool:
    """Spares a search of the sequence, where the operation names another of its elements."""
    return not (within and isinstance(operation, ElementChange)) or within == (operation.key,)
