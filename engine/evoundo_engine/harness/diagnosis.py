"""Why a recovered tree differs from the original, and what would fix it."""

from collections.abc import Callable
from enum import StrEnum
from typing import Final, Literal

from msgspec import Struct

from evoundo_engine.harness.address import Region, format_address
from evoundo_engine.harness.diff import Difference, IsWhole, diff
from evoundo_engine.harness.tree import ABSENT, Path, Value, lookup

type Phase = Literal["witness", "mutation", "recovery"]
type Slot = Literal["own", "other"]  # whose capture a cell is restored from

# Where a cell is restored and is still wrong, to say "capture it, then restore it" would not help.
_DESPITE_RESTORE: Final[dict[Slot, str]] = {
    "own": "The recovery restores it, and then changes it again; drop that later step.",
    "other": "The recovery restores it from a slot that captured another cell; give it a capture of its own.",
}


class Defect(StrEnum):
    STALE_VALUE = "stale_value"
    WRONG_VALUE = "wrong_value"
    LOST_ENTRY = "lost_entry"
    LEFTOVER = "leftover"
    CHANGED_ORDER = "changed_order"
    LEAKED_RESOURCE = "leaked_resource"
    OUTSIDE_CONTRACT = "outside_contract"

    @property
    def label(self) -> str:
        return "damage outside the contract" if self is Defect.OUTSIDE_CONTRACT else self.replace("_", " ")


class Culprit(Struct, frozen=True, omit_defaults=True):
    """The step that caused a residual."""

    phase: Phase
    index: int = 0
    computed: bool = False  # it derived what it wrote from a slot or the state, rather than spelling it out
    restored_from: Slot | None = None  # if the recovery does restore that cell


class Residual(Struct, frozen=True):
    """One thing that a round trip did not give back. The sentence quotes no value, so it needs no masking."""

    defect: Defect
    path: Path
    culprit: Culprit
    sentence: str
    before: Value = ABSENT
    recovered: Value = ABSENT

    @property
    def address(self) -> str:
        return format_address(self.path)

    @property
    def coarse(self) -> str:
        """The paper's D0: the subsystem and the class of defect."""
        return f"{self.defect.label} in {format_address(self.path[:1])}"

    @property
    def exact(self) -> str:
        """The paper's D1: the address and the step too."""
        return f"{self.defect.label} at {self.address}, from {self.culprit.phase} step {self.culprit.index + 1}"


def diagnose(
    before: Value,
    applied: Value,
    recovered: Value,
    *,
    contract: Region | None = None,
    whole: IsWhole | None = None,
    blame: Callable[[Path], Culprit] | None = None,
) -> list[Residual]:
    """The residuals of a round trip. With no trace to `blame` a step from, the trees tell which phase it was."""
    differences = diff(before, recovered, whole=whole)
    if not differences:
        return []
    undone = diff(applied, recovered, whole=whole)
    recovery_wrote = Region(_place(difference) for difference in undone if difference.kind != "removed")
    mutation_removed = Region(each.path for each in diff(before, applied, whole=whole) if each.kind == "removed")

    residuals: dict[tuple[Path, str], Residual] = {}  # all the moves in a list make one residual
    for difference in differences:
        path = _place(difference)
        if (path, difference.kind) in residuals:
            continue
        if blame:
            culprit = blame(path)
        elif difference.kind == "removed":
            culprit = Culprit("mutation" if mutation_removed.covers(path) else "recovery")
        else:
            culprit = Culprit("recovery" if recovery_wrote.reaches(path) else "mutation")
        defect, sentence = _explain(difference, culprit, declared=contract is None or contract.reaches(path))
        if culprit.restored_from:
            sentence = _DESPITE_RESTORE[culprit.restored_from]
        old, new = difference.old, difference.new
        if difference.kind == "moved":
            old, new = lookup(before, path), lookup(recovered, path)
        residuals[path, difference.kind] = Residual(defect, path, culprit, sentence, old, new)
    return list(residuals.values())


def _place(difference: Difference) -> Path:
    """A move belongs to its list: which of two swapped items moved is a matter of opinion."""
    return difference.path[:-1] if difference.kind == "moved" else difference.path


def _explain(difference: Difference, culprit: Culprit, declared: bool) -> tuple[Defect, str]:
    by_recovery = culprit.phase == "recovery"
    fix = "capture it first, then restore it."
    if by_recovery and not declared:
        return Defect.OUTSIDE_CONTRACT, "The recovery changes this, though the mutation never touched it; leave it be."
    if difference.kind == "moved":
        who = "The recovery leaves" if by_recovery else "The mutation moved entries, and the recovery leaves"
        return Defect.CHANGED_ORDER, f"{who} them in another order; capture the whole sequence, then restore it."
    if difference.kind == "removed":
        if by_recovery:
            return Defect.LOST_ENTRY, f"It existed before the mutation, and the recovery drops it; {fix}"
        return Defect.LOST_ENTRY, f"The mutation removes it, and the recovery never puts it back; {fix}"
    was = "there was nothing" if difference.kind == "added" else "it held something else"
    if by_recovery and culprit.computed:
        return Defect.WRONG_VALUE, f"The recovery computes or copies a value, where {was} before; {fix}"
    if by_recovery:
        return Defect.STALE_VALUE, f"The recovery writes a hard-coded value, where {was} before; {fix}"
    if difference.path[:1] == ("resources",):
        return Defect.LEAKED_RESOURCE, f"The mutation opens it, and the recovery leaves it open; {fix}"
    verb = "adds" if difference.kind == "added" else "changes"
    return Defect.LEFTOVER, f"The mutation {verb} it, and the recovery never takes that back; {fix}"
