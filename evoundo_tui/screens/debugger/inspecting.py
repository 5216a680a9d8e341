"""Looking closer: panes, values, where they come from, and diffs."""

from typing import Any, Final

from evoundo_engine.harness.tree import Value
from evoundo_tui.actions import action
from evoundo_tui.marks import trial_name
from evoundo_tui.panes.pane import Pane
from evoundo_tui.screens.debugger.view import DebuggerView
from evoundo_tui.widgets.rows import Rows

_PANES: Final = "Panes"
_VALUES: Final = "Values and diffs"
_NO_SUBJECT: Final = "Select a row that has an address first."


class Inspecting(DebuggerView):
    _mark: tuple[str, Value] | None = None

    @action("1", "Show the attempts", group=_PANES)
    def action_show_attempts(self) -> None:
        self.reveal(self.desk.attempts)

    @action("2", "Show the trials", group=_PANES)
    def action_show_trials(self) -> None:
        self.reveal(self.desk.trials)

    @action("3", "Show the program", group=_PANES)
    def action_show_program(self) -> None:
        self.reveal(self.desk.program)

    @action("4", "Show the transcript: feedback, prompt and reply", group=_PANES)
    def action_show_transcript(self) -> None:
        self.reveal(self.desk.transcript)

    @action("5", "Show the state", group=_PANES)
    def action_show_state(self) -> None:
        self.reveal(self.desk.state)

    @action("6", "Show the witness store", group=_PANES)
    def action_show_witness(self) -> None:
        self.reveal(self.desk.witness)

    @action("7", "Show the residuals", group=_PANES)
    def action_show_residuals(self) -> None:
        self.reveal(self.desk.residuals)

    def action_next_pane(self) -> None:
        self._turn(1)

    def action_previous_pane(self) -> None:
        self._turn(-1)

    def _turn(self, direction: int) -> None:
        desk = self.desk
        # Where all the others are in view, the transcript would cover them.
        panes = [pane for pane in desk.panes if pane in desk.shown or len(desk.shown) <= 3]
        self.reveal(panes[(panes.index(desk.front) + direction) % len(panes)] if desk.front in panes else panes[0])

    @action("z", "Maximise the pane, or put it back", group=_PANES)
    def action_maximise(self) -> None:
        self.desk.maximised = not self.desk.maximised
        self.desk.rearrange()
        self.footer.redraw()

    def can_go_back(self) -> bool:
        return self.desk.maximised or super().can_go_back()

    def go_back(self) -> None:
        self.action_maximise() if self.desk.maximised else super().go_back()

    @action("a", "Show all of the state, or only what changes", group=_PANES)
    def action_show_all(self) -> None:
        self.desk.state.changed_only = not self.desk.state.changed_only
        self.reveal(self.desk.state)
        self.sync()

    @action("l", "List the recording's cases", hint="cases", group=_PANES)
    def action_list_cases(self) -> None:
        from evoundo_tui.screens.cases import CasesScreen

        if any(isinstance(screen, CasesScreen) for screen in self.app.screen_stack[-2:]):
            self.app.pop_screen()
        else:
            session = self.session
            self.app.push_screen(CasesScreen(session.recording.path, session.strategy, follow=session.follow))

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        rows: Rows[Any] = event.rows
        with self.reporting():
            if rows is self.desk.attempts:
                self.reveal(self.desk.transcript)
            elif isinstance(rows, Pane) and rows is not self.desk.transcript:
                self.action_origin()

    @action("o", "Go to the step that wrote the value, or from a restore to its capture", group=_VALUES)
    def action_origin(self) -> None:
        origin = self.desk.front.origin()
        self.tell(origin) if isinstance(origin, str) else self.go(origin)

    @action("v", "View the whole value", group=_VALUES)
    def action_view_value(self) -> None:
        from evoundo_tui.screens.viewer import ValueScreen

        if subject := self.desk.front.subject():
            self.app.push_screen(ValueScreen(self.app.veil.address(subject.path), subject.versions))
        else:
            self.tell(_NO_SUBJECT)

    @action("y", "Copy the value", group=_VALUES)
    def action_copy_value(self) -> None:
        from evoundo_engine.harness.masking import MASK
        from evoundo_tui.widgets.diff_rows import value_lines

        if not (subject := self.desk.front.subject()):
            return self.tell(_NO_SUBJECT)
        label, value = list(subject.versions().items())[-1]
        if not (lines := value_lines(value)):
            return self.tell(f"There is nothing to copy: the value ({label}) is absent.")
        self.app.copy_to_clipboard(text := value if isinstance(value, str) else "\n".join(lines))
        masked = f" Its secrets are masked: {self.app.key_for('reveal')} reveals them." if MASK in text else ""
        return self.tell(f"Copied the value ({label}).{masked}")

    @action("Y", "Copy the address", group=_VALUES)
    def action_copy_address(self) -> None:
        if (subject := self.desk.front.subject()) and subject.path:
            self.app.copy_to_clipboard(address := self.app.veil.address(subject.path))
            self.tell(f"Copied {address}")
        else:
            self.tell(_NO_SUBJECT)

    @action(
        "d", "Diff the state before against the recovered one, or the mark against here", hint="diff", group=_VALUES
    )
    def action_diff(self) -> None:
        from evoundo_tui.screens.viewer import DiffScreen

        cursor, tape = self.cursor, self.cursor.tape
        if self._mark:
            (label, old), new, title = self._mark, cursor.state, "from the mark to here"
            labels = (label, self._here())
        elif tape:
            old, new, labels = tape.start, tape.value((), len(tape.steps)), ("before the change", "after the undo")
            title = f"attempt {cursor.position.attempt}, {trial_name(tape.trial, cursor.position.trial)}"
        else:
            return self.tell("No trial ran in this attempt, so there is no recovered state to compare.")
        self.app.push_screen(
            DiffScreen(f"{cursor.entry.name}: {title}", old, new, labels, harness=cursor.entry.has_programs)
        )
        return None

    @action("m", "Mark this point for a diff, or clear the mark", group=_VALUES)
    def action_mark(self) -> None:
        if self._mark:
            self._mark = None
            self.tell("The mark is cleared.")
        else:
            self._mark = self._here(), self.cursor.state
            self.tell(f"Marked. Go to another point, and press {self.app.key_for('diff')} to compare the two.")

    def _here(self) -> str:
        (attempt, index, moment), tape = self.cursor.position, self.cursor.tape
        return f"attempt {attempt}" + (f", {trial_name(tape.trial, index)}, step {moment}" if tape else "")
