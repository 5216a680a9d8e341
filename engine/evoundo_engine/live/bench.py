"""Runs the user's functions on one copy of their harness, which is staged before each trial and reset after it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.tree import Value
from evoundo_engine.live.awaiting import Awaiter
from evoundo_engine.live.copying import copied
from evoundo_engine.live.describing import Describer
from evoundo_engine.live.grafting import Graft
from evoundo_engine.live.shapes import is_model
from evoundo_engine.live.shielding import Shield
from evoundo_engine.live.snapshot import Snapshot
from evoundo_engine.live.trials import Trial
from evoundo_engine.live.validity import complaints
from evoundo_engine.live.view import View


class Bench:
    def __init__(
        self,
        original: Snapshot,
        apply: Callable[[Any], Any],
        revert: Callable[[Any, Any], object],
        assume: Callable[[Any], object] | None,
    ) -> None:
        self.shield = Shield(original)
        self.own = View(copied(original))
        self.sources: list[View] = []  # other trees that a state may take values from
        self._apply = apply
        self._revert = revert
        self._assume = assume
        self._describer = Describer(self.own.snapshot)
        self._awaiter = Awaiter()

    def observe(self, state: Value) -> Trial:
        """A round trip on any state."""
        before, trial = self.stage(state)[0], None
        try:
            return (trial := self._round_trip(state, before, partial(self.shield.inspect, wholly=True)))
        finally:
            self._reset(before, trial)

    def judge(self, state: Value) -> Trial | None:
        """A round trip, or `None` if `state` is not one that the functions have to handle."""
        (before, graft), trial = self.stage(state), None
        try:
            if self._is_assumed(before.root):
                trial = self._round_trip(state, before)
        finally:
            self._reset(before, trial)
        if trial is None or trial.passed:
            return trial
        # Validators are the user's code too, so they run only where they could spare a false alarm.
        refused = trial.raised_by == "apply" and trial.came_back
        return None if refused or self._breaks_a_type(before, graft) else trial

    def check_assumption(self) -> None:
        """An `assume` that is mistyped, or false of the user's own harness, would excuse every state."""
        try:
            if self._assume and not self._awaiter.result(self._assume(self.own.snapshot.root)):
                raise BadInput("assume is false of the harness as it is. It must be true of each state that can occur.")
        finally:
            if self._assume:
                self.own.snapshot.restore()

    def stage(self, state: Value) -> tuple[Snapshot, Graft]:
        graft = Graft(self.own, *self.sources)
        root = graft.place(state, self.own.whole)
        return self.own.snapshot.later(root, among=graft.commit()), graft

    def close(self) -> None:
        try:
            self._awaiter.close()
        finally:
            self.shield.restore(wholly=True)

    def _is_assumed(self, root: Any) -> bool:
        try:
            return self._assume is None or bool(self._awaiter.result(self._assume(root)))
        except LookupError, TypeError, AttributeError:  # it asks about an entry that is missing, or is `None`
            return False

    def _round_trip(self, state: Value, before: Snapshot, midway: Callable[[], object] = lambda: None) -> Trial:
        try:
            witness = self._awaiter.result(self._apply(before.root))
        except Exception as error:
            applied = before.later()
            return Trial(state, before, applied, applied, self._describer, "apply", error)
        applied = before.later()
        midway()
        try:
            self._awaiter.result(self._revert(before.root, witness))
        except Exception as error:
            return Trial(state, before, applied, before.later(), self._describer, "revert", error)
        return Trial(state, before, applied, before.later(), self._describer)

    def _breaks_a_type(self, before: Snapshot, graft: Graft) -> bool:
        """Whether the state has a record that its class would refuse, in a way that the user's own does not share."""
        records = [(item, like) for item, like in graft.edited if is_model(type(item))]
        if not records:
            return False
        try:
            before.restore()
            found = [(complaints(item), like) for item, like in records]
            self._reset(before, None)
            return any(broken - complaints(like) for broken, like in found if broken)
        finally:
            self._reset(before, None)

    def _reset(self, before: Snapshot, trial: Trial | None) -> None:
        try:
            before.restore(trial.recovered if trial else None)
            self.own.snapshot.restore(before)
        finally:
            self.shield.restore()
