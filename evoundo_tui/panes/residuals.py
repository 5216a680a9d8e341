"""What the round trip did not give back."""

import asyncio
from functools import partial
from typing import Final

from evoundo_engine.harness.diagnosis import Residual
from evoundo_engine.harness.preview import counted
from evoundo_engine.harness.resemblance import near_miss
from evoundo_engine.harness.tree import ABSENT
from evoundo_engine.recording.cursor import Position
from evoundo_engine.recording.run import Trial
from evoundo_tui.panes.pane import Pane, Scene, Subject
from evoundo_tui.widgets.chain import Chain
from evoundo_tui.widgets.lines import Line, spread

_LINES: Final = 3  # for each residual
_COMPARED: Final = 10  # residuals of a trial that are checked for a near miss
_REST_SECONDS: Final = 0.3  # on one trial, before that slow check starts


class ResidualsPane(Pane[int]):
    TITLE = "Residuals"
    HELP = (
        "A residual is something that the undo does not give back: its kind of defect, its address, the step to "
        "blame, and the value before the change and after the undo. Enter goes to that step."
    )

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._trial: Trial | None = None
        self._residuals: list[Residual] = []
        self._near_misses: dict[int, str | None] = {}

    def sync(self) -> None:
        trial = tape.trial if (tape := self.cursor.tape) else None
        self.empty = "No trial ran." if tape is None else "None: this state comes back as it was."
        if tape and not self.cursor.entry.has_programs and not (tape.steps and tape.steps[-1].phase == "recovery"):
            self.empty = "None: nothing was undone."
        if trial is not self._trial:
            self._trial, self._residuals, self._near_misses = trial, trial.ran.residuals if trial else [], {}
            count = len(self._residuals)
            self.note = [(counted(count, "residual"), "dim")] if count > 1 else ()
            self.show(Chain((range(count * _LINES), int)), 0)
            if any(ABSENT not in (each.before, each.recovered) for each in self._residuals[:_COMPARED]):
                self.set_timer(_REST_SECONDS, partial(self._start_comparing, self._residuals))
        self.redraw()

    def _start_comparing(self, residuals: list[Residual]) -> None:
        if residuals is self._residuals:
            self.run_worker(self._compare(residuals, self._near_misses))

    async def _compare(self, residuals: list[Residual], found: dict[int, str | None]) -> None:
        for number, each in enumerate(residuals[:_COMPARED]):
            found[number] = await asyncio.to_thread(near_miss, each.before, each.recovered)
            self.redraw()

    def draw(self, item: int, width: int) -> Line:
        number, line = divmod(item, _LINES)
        residual, veil = self._residuals[number], self.app.veil
        if line == 0:
            culprit = f" {residual.culprit.phase} step {residual.culprit.index + 1}"
            head: Line = [(f"✗ {residual.defect.label}", "bad bold"), "  ", (veil.address(residual.path), "name")]
            return spread(head, [(culprit, "dim")], min(width, 110))
        if line == 1:
            return [("  before     ", "dim"), (veil.preview(residual.before, residual.path), "value")]
        recovered = [("  recovered  ", "dim"), (veil.preview(residual.recovered, residual.path), "bad")]
        aspect = self._near_misses.get(number)
        return spread(recovered, [(f" differs {aspect}", "warning")], min(width, 110)) if aspect else recovered

    def subject(self) -> Subject | None:
        if self.current is None:
            return None
        each, veil = self._residuals[self.current // _LINES], self.app.veil
        sides = {"before": each.before, "recovered": each.recovered}
        return Subject(each.path, lambda: {label: veil.mask(value, each.path) for label, value in sides.items()})

    def origin(self) -> Position | str:
        if self.current is None or not (tape := self.cursor.tape):
            return super().origin()
        return self.cursor.position._replace(moment=tape.moment_of(self._residuals[self.current // _LINES].culprit))
