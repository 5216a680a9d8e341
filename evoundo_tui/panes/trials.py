"""The states that an attempt was tried on."""

from typing import Final

from evoundo_engine.harness.tree import ABSENT
from evoundo_engine.recording.run import Trial
from evoundo_engine.verifier.verdict import Verdict
from evoundo_tui.marks import marked, trial_name
from evoundo_tui.panes.pane import Pane
from evoundo_tui.widgets.lines import Line, fit

_NAME_WIDTH: Final = 15
_SETUP_SHOWN: Final = 4
_ROOM_FOR_BOTH: Final = 60  # columns, for the defects and the state


class TrialsPane(Pane[int | Line]):
    TITLE = "Trials"
    HELP = (
        "A trial is one round trip on one state: the case's own, variations of it, and the smallest state on which "
        "the undo fails. Select one to step through it. Hidden states are only counted, so no repair can fit them."
    )

    def sync(self) -> None:
        attempt = self.cursor.attempt
        verdict, count = attempt.verdict, len(attempt.trials)
        self.empty = "None ran: the programs were rejected before any round trip." if verdict else "None ran."
        passed = sum(trial.passed for trial in attempt.trials)
        self.note = [(f"{passed} of {count} come back", "dim")] if verdict and count > 1 else ()
        totals = _totals(verdict) if verdict and count and self.cursor.entry.has_programs else []
        on_total = self.has_focus and self.index >= count and self.cursor.position.trial == count - 1
        self.show([*range(count), *totals], None if on_total else self.cursor.position.trial)

    def draw(self, item: int | Line, width: int) -> Line:
        if not isinstance(item, int):
            return item
        attempt, here = self.cursor.attempt, item == self.cursor.position.trial
        trial = attempt.trials[item]
        sign, tone = marked(trial.passed if attempt.verdict or not trial.passed else None)
        defects = ", ".join(dict.fromkeys(residual.defect.label for residual in trial.ran.residuals))
        name = fit([(trial_name(trial, item), "name" if here else "")], _NAME_WIDTH)
        return [
            ("▶ " if here else "  ", "accent"),
            (f"{sign} ", tone),
            *name,
            (defects and f"{defects}  ", "bad"),
            (self._setup(trial) if width > _ROOM_FOR_BOTH or not defects else "", "dim"),
        ]

    def _setup(self, trial: Trial) -> str:
        """How its state differs from the case's own."""
        veil = self.app.veil
        return ", ".join(
            f"no {name}" if edit.new is ABSENT else f"{name} = {veil.preview(edit.new, edit.path)}"
            for edit in trial.ran.setup[:_SETUP_SHOWN]
            if (name := veil.mask(str(edit.path[-1])) if edit.path else "state")
        )

    def highlight(self) -> None:
        if isinstance(self.current, int) and self.current != self.cursor.position.trial:
            self.scene.go(self.cursor.in_trial(self.cursor.position.attempt, self.current))

    def choose(self) -> None:
        if isinstance(self.current, int):
            self.scene.go(self.cursor.position._replace(trial=self.current, moment=0))


def _totals(verdict: Verdict) -> list[Line]:
    hidden = verdict.hidden
    if not hidden.total:
        return [[("  · " + "hidden".ljust(_NAME_WIDTH) + "not run", "dim")]]
    sign, tone = marked(hidden.passed == hidden.total)
    rows: list[Line] = [
        [(f"  {sign} ", tone), "hidden".ljust(_NAME_WIDTH), (f"{hidden}, bound {hidden.lcb:.2f}", "dim")]
    ]
    if verdict.evidence == "proved":
        rows.append([("  ✓ ", "good"), "proof".ljust(_NAME_WIDTH), ("every state", "dim")])
    return rows
