"""Ways to write the undo of a task, sound and flawed. None of them consults the verifier."""

from collections.abc import Callable, Iterable
from random import Random
from typing import Any, Final

from msgspec import structs

from evoundo_engine.harness.address import format_address, parse_address
from evoundo_engine.harness.tree import overlaps
from evoundo_engine.language.behaviours import Change, Restore
from evoundo_engine.language.case import Case, Programs
from evoundo_engine.language.interpreter import apply
from evoundo_engine.language.operations import RecoveryStep
from evoundo_engine.language.surfaces import SURFACES
from evoundo_engine.study.bank.changes import changes
from evoundo_engine.study.bank.inverses import inverse
from evoundo_engine.synthesis.solver import solve
from evoundo_engine.verifier.checks import order_group

# It is given a task that has the oracle's programs, and returns nothing where it does not apply.
type Style = Callable[[Case, Random], Programs | None]


def _oracle(task: Case, random: Random) -> Programs:
    return task.programs


def _extra_capture(task: Case, random: Random) -> Programs | None:
    stray = _stray(task, random, SURFACES)
    return solve(Case(mutation=[*task.mutation, stray])) if stray else None


def _inverse_then_restore(task: Case, random: Random) -> Programs:
    restores = {step.cell: step for step in task.recovery}
    recovery: list[RecoveryStep] = []
    for change, steps in _inverses(task):
        recovery += [*steps, *(restores[cell] for cell in change.cells if cell in restores)]
    return _with_recovery(task, recovery)


def _inverses_only(task: Case, random: Random) -> Programs:
    return Programs([], [step for _, steps in _inverses(task) for step in steps], task.contract)


def _one_inverse(task: Case, random: Random) -> Programs:
    trusted = random.choice(task.recovery)
    return _with_recovery(task, (step for step in _inverse_then_restore(task, random).recovery if step is not trusted))


def _undone_twice(task: Case, random: Random) -> Programs | None:
    _, steps = _inverses(task)[-1]
    return _with_recovery(task, [*task.recovery, *steps]) if steps else None


def _missing_restore(task: Case, random: Random) -> Programs:
    forgotten = random.choice(task.recovery)
    return _with_recovery(task, (step for step in task.recovery if step is not forgotten))


def _missing_capture(task: Case, random: Random) -> Programs:
    forgotten = random.choice(task.witness)
    return structs.replace(task.programs, witness=[step for step in task.witness if step is not forgotten])


def _wrong_capture(task: Case, random: Random) -> Programs | None:
    capture: Any = random.choice(task.witness)
    if not (neighbour := _stray(task, random, [capture.surface])):
        return None
    wrong = type(capture)(*neighbour.cell[1:], slot=capture.slot)
    return structs.replace(task.programs, witness=[wrong if step is capture else step for step in task.witness])


def _forward_order(task: Case, random: Random) -> Programs | None:
    groups = {order_group(step.cell) for step in task.recovery}
    writes = [cell for step in task.mutation for cell in step.cells]
    in_turn = len(set(writes)) == len(writes)  # where writes interleave, any order may do
    return _with_recovery(task, reversed(task.recovery)) if len(groups) > 1 and in_turn else None


def _short_contract(task: Case, random: Random) -> Programs:
    """Leaves out one effect, and every entry that would cover it."""
    effect = parse_address(random.choice(task.contract))
    kept = [entry for entry in task.contract if not overlaps(parse_address(entry), effect)]
    return structs.replace(task.programs, contract=kept)


def _stray_write(task: Case, random: Random) -> Programs | None:
    stray = _stray(task, random, SURFACES)
    return _with_recovery(task, [*task.recovery, stray]) if stray else None


def _declared_stray_write(task: Case, random: Random) -> Programs | None:
    stray = _stray(task, random, SURFACES)
    if not stray:
        return None
    return Programs(task.witness, [*task.recovery, stray], [*task.contract, *map(format_address, stray.effects)])


def _random_edits(task: Case, random: Random) -> Programs:
    """One to three edits of a sound recovery, which find the faults that nobody thought to list."""
    recovery = list(_inverse_then_restore(task, random).recovery)
    for _ in range(random.randint(1, 3)):
        step = recovery.pop(random.randrange(len(recovery))) if recovery else random.choice(task.recovery)
        replacements: list[list[RecoveryStep]] = [[], [step], [step, step]]  # dropped, moved or repeated
        if other := next(changes(random, task.state, step.surface), None):
            replacements.append([other])
        if isinstance(step, Restore):
            replacements.append([structs.replace(step, slot=random.choice(task.witness).slot)])
        for new in random.choice(replacements):
            recovery.insert(random.randint(0, len(recovery)), new)
    return _with_recovery(task, recovery)


DEFECTS: Final[dict[str, Style]] = {
    "forward order": _forward_order,
    "wrong capture": _wrong_capture,
    "inverses only": _inverses_only,
    "one inverse": _one_inverse,
    "undone twice": _undone_twice,
    "missing restore": _missing_restore,
    "missing capture": _missing_capture,
    "short contract": _short_contract,
    "stray write": _stray_write,
}
POOL: Final[list[tuple[str, Style]]] = [
    ("oracle", _oracle),
    ("extra capture", _extra_capture),
    ("inverse, then restore", _inverse_then_restore),
    *DEFECTS.items(),
    ("declared stray write", _declared_stray_write),
    *[("random edits", _random_edits)] * 3,
]


def _with_recovery(task: Case, recovery: Iterable[RecoveryStep]) -> Programs:
    return Programs(task.witness, list(recovery), task.contract)


def _inverses(task: Case) -> list[tuple[Change, list[Change]]]:
    """Each step of the mutation with its inverse, the last step first."""
    state, found = task.state, []
    for change in task.mutation:
        if isinstance(change, Change):
            found.append((change, inverse(change, state)))
            state = apply([change], state)
    return found[::-1]


def _stray(task: Case, random: Random, surfaces: Iterable[str]) -> Change | None:
    """A change to a cell that the mutation leaves alone."""
    touched = {cell for step in task.mutation for cell in step.cells}
    for surface in random.sample(choices := list(surfaces), len(choices)):
        if (surface,) not in touched:
            for change in changes(random, task.state, surface):
                if touched.isdisjoint(change.cells):
                    return change
    return None
