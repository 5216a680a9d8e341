"""The built-in synthesizer. It needs no model, and keeps what was right, so that its repair reads as a small diff."""

import re
from collections.abc import Container, Sequence
from heapq import merge
from itertools import count, groupby
from typing import Any

from evoundo_engine.harness.address import format_address
from evoundo_engine.language.behaviours import Capture, Operation, Restore
from evoundo_engine.language.case import Case, Programs
from evoundo_engine.language.operations import RecoveryStep, operations_of
from evoundo_engine.language.surfaces import Cell, Language, speaks
from evoundo_engine.synthesis.synthesizer import NoCandidate, Request
from evoundo_engine.verifier.checks import order_group, undeclared_effects, wrong_order
from evoundo_engine.verifier.judging import contract_of
from evoundo_engine.verifier.proof import unrestored_cells

_CAPTURES: dict[str, Any] = {kind.surface: kind for kind in operations_of(Capture)}
_RESTORES: dict[str, Any] = {kind.surface: kind for kind in operations_of(Restore)}


def solver(request: Request) -> Programs:
    return solve(request.case, request.language)


def solve(case: Case, language: Language = "L1") -> Programs:
    """Programs that `strict` proves, unless the mutation gains nothing or calls outside the harness."""
    changed = unrestored_cells(case.mutation)
    if beyond := dict.fromkeys(cell[0] for cell in changed if not speaks(language, cell[0])):
        message = f"The mutation changes {' and '.join(beyond)}, and no L0 recovery can take that back: it needs L1."
        raise NoCandidate("needs L1", message, final=True)

    witness = _Witness(case.witness, language)
    # A cell comes back just when the last thing done to it is a restore of its own capture.
    last_step = {cell: step for step in case.recovery for cell in step.cells}
    sound = {cell for cell, step in last_step.items() if witness.serves(step)}

    recovery: list[RecoveryStep] = []
    for step in case.recovery:
        if sound.issuperset(step.cells) and (not isinstance(step, Restore) or witness.serves(step)):
            recovery.append(step)
            continue
        for cell in step.cells:
            if cell in changed and cell not in sound and last_step[cell] is step:
                recovery.append(witness.restore(cell, step.slot if isinstance(step, Restore) else None))

    turn = _turns(case.mutation)

    def latest_first(step: Operation) -> int:
        return -turn.get(step.cell, 0)

    forgotten = [witness.restore(cell) for cell in reversed(changed) if cell not in last_step]
    recovery = list(merge(sorted(forgotten, key=latest_first), recovery, key=latest_first))
    if wrong_order(case.mutation, recovery):
        recovery = sorted((step for step in recovery if isinstance(step, Restore)), key=latest_first)

    orphaned = _slots_read(case.recovery) - _slots_read(recovery)
    undeclared = dict.fromkeys(map(format_address, undeclared_effects(case, contract_of(case))))
    captures = [capture for slot, capture in witness.captures.items() if slot not in orphaned]
    return Programs(captures, recovery, [*case.contract, *undeclared])


class _Witness:
    """The user's usable captures, and those that the repair adds."""

    def __init__(self, captures: Sequence[Capture], language: Language) -> None:
        self.captures: dict[str, Capture] = {}
        self._slots: dict[Cell, str] = {}
        for capture in captures:
            if speaks(language, capture.surface) and capture.slot not in self.captures:
                self._add(capture)

    def serves(self, step: Operation) -> bool:
        """Whether `step` restores a cell from that cell's own capture."""
        return isinstance(step, Restore) and step.slot in self.captures and self.captures[step.slot].cell == step.cell

    def restore(self, cell: Cell, wanted_slot: str | None = None) -> Restore:
        """A restore of `cell`, which is captured now if it was not."""
        surface, *key = cell
        if cell not in self._slots:
            slot = _unused(wanted_slot or re.sub(r"\W+", "_", cell[-1]).strip("_")[-40:] or surface, self.captures)
            self._add(_CAPTURES[surface](*key, slot=slot))
        restore: Restore = _RESTORES[surface](*key, slot=self._slots[cell])
        return restore

    def _add(self, capture: Capture) -> None:
        self.captures[capture.slot] = capture
        self._slots.setdefault(capture.cell, capture.slot)


def _turns(mutation: Sequence[Operation]) -> dict[Cell, int]:
    """When the mutation last writes each cell. Neighbours whose order does not matter share a turn."""
    runs = groupby(mutation, key=lambda operation: order_group(operation.cell))
    return {cell: turn for turn, (_, run) in enumerate(runs) for operation in run for cell in operation.cells}


def _slots_read(recovery: Sequence[Operation]) -> set[str]:
    return {step.slot for step in recovery if isinstance(step, Restore)}


def _unused(name: str, taken: Container[str]) -> str:
    return name if name not in taken else next(f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in taken)
