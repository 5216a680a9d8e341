"""One round trip of the user's functions, and its diagnosis."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final, Literal

from msgspec import structs

from evoundo_engine.harness.diagnosis import Culprit, Defect, Residual, diagnose
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.tree import Value, lookup
from evoundo_engine.language.surfaces import observed
from evoundo_engine.live.describing import TYPE, Describer
from evoundo_engine.live.snapshot import Snapshot

_LENIENT_SURFACES: Final = ("listeners", "resources")  # as in a case, an empty event and a handle do not count


@dataclass
class Trial:
    state: Value  # the tree that it was staged from
    before: Snapshot
    applied: Snapshot
    recovered: Snapshot
    describer: Describer
    raised_by: Literal["apply", "revert"] | None = None
    error: Exception | None = None

    @cached_property
    def came_back(self) -> bool:
        if not self.recovered.altered:
            return True
        return equivalent(*(_lenient(self.describer.view(each).whole) for each in (self.before, self.recovered)))

    @property
    def passed(self) -> bool:
        return self.error is None and self.came_back

    @cached_property
    def described(self) -> list[dict[str, Value]]:
        """The state before, once applied, and once recovered."""
        return [self.describer.state(each) for each in (self.before, self.applied, self.recovered)]

    @cached_property
    def residuals(self) -> list[Residual]:
        if self.passed:
            return []
        before, applied, recovered = map(_lenient, self.described)
        residuals: dict[object, Residual] = {}
        for residual in diagnose(before, applied, recovered):
            if residual.path[-1:] == (TYPE,) or any(map(_is_type, (residual.before, residual.recovered))):
                path, sentence = residual.path[:-1], "It comes back as another type; capture it first, then restore it."
                old, new = lookup(before, path), lookup(recovered, path)
                residual = Residual(Defect.WRONG_VALUE, path, Culprit("recovery"), sentence, old, new)
            residuals[residual.path, residual.defect] = residual
        if self.error is None:
            return list(residuals.values())
        raised = f"{self.raised_by} raises {type(self.error).__name__}"
        if self.raised_by == "apply":
            sentence = f"{raised} halfway, which leaves no witness; have it check first, and only then write."
        else:
            sentence = f"{raised}, on a state that apply accepts."
        # An undo that raises has failed, even if all is back by then.
        found = residuals.values() or [Residual(Defect.WRONG_VALUE, (), Culprit("recovery"), "")]
        return [structs.replace(residual, sentence=sentence) for residual in found]


def _is_type(value: Value) -> bool:
    return type(value) is str and value.startswith("<type ")


def _lenient(state: Value) -> Value:
    if type(state) is not dict:
        return state
    surfaces = {name: observed((name,), state[name]) for name in _LENIENT_SURFACES if name in state}
    return {name: value for name, value in (state | surfaces).items() if name not in surfaces or value != {}}
