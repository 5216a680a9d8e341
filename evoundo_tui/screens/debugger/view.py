"""The debugger's screen without its actions: it keeps the panes in step with the cursor and the recording."""

from collections.abc import Sequence
from typing import Any, Final

from textual import events
from textual.app import ComposeResult

from evoundo_engine.recording.cursor import Cursor, Position
from evoundo_tui.marks import attempt_outcome
from evoundo_tui.panes.desk import Desk
from evoundo_tui.panes.headline import headline
from evoundo_tui.panes.pane import Pane, Scene
from evoundo_tui.panes.timeline import Timeline
from evoundo_tui.screens.debugger.secrets import SecretFinder
from evoundo_tui.screens.following import SLICE, TORN, keep_up, progress
from evoundo_tui.screens.page import Page
from evoundo_tui.session import Session
from evoundo_tui.widgets.canvas import Bar
from evoundo_tui.widgets.lines import Line, wrap

_ROOM_FOR_A_SENTENCE: Final = 104  # columns, to fit it in two lines


class DebuggerView(Page):
    AUTO_FOCUS = "ProgramPane"

    def __init__(self, session: Session, *, roaming: bool = False) -> None:
        """While `roaming`, to follow a recording is also to move on to each new case."""
        super().__init__()
        self._roaming = roaming
        self.session = session
        self.cursor = Cursor(session.recording, session.case)
        self.scene = Scene(self.cursor, self.go, self.reveal)
        self.desk = Desk(self.scene)
        self.activity: Line = ()  # such as playing, for the heading
        self.trailing = session.follow  # whether the cursor keeps to the newest attempt
        self._untouched = True  # the user has not moved yet
        self._headline = Bar(self._headline_lines)
        self._timeline = Timeline(self.scene)
        self._secrets = SecretFinder(self, self.cursor, self._catch_up)
        self._had_programs = True

    def body(self) -> ComposeResult:
        self._fit_headline(self.app.size.width)
        yield from (self._headline, self.desk, self._timeline)

    def on_mount(self) -> None:
        with self.reporting():
            self.session.recording.scan(SLICE)
        with self.reporting():
            self._catch_up()
        self.keep_up()

    def on_unmount(self) -> None:
        self.session.close()

    def on_resize(self, event: events.Resize) -> None:
        self._fit_headline(event.size.width)

    def on_descendant_focus(self) -> None:
        if isinstance(self.focused, Pane):
            self.desk.raise_pane(self.focused)

    def _fit_headline(self, width: int) -> None:
        self._headline.styles.height = 2 if width >= _ROOM_FOR_A_SENTENCE else 3

    def keep_up(self) -> None:
        self.work(self._keep_up)

    async def _keep_up(self) -> None:
        session = self.session
        with self.reporting():
            await keep_up(lambda: session.recording, lambda: session.busy or session.follow, self._catch_up)
            if session.is_own or session.fault:
                self.app.fault = session.fault
            if session.fault:
                self.tell(f"{session.fault} Press {self.app.key_for('repair')} to try again.", "bad")
            elif session.recording.torn:
                self.tell(TORN, "warning")
        self.footer.redraw()

    def _catch_up(self) -> None:
        cursor = self.cursor
        if cursor.recording is not self.session.recording:
            cursor.recording = self.session.recording
            self.tell(f"The original stays as it is. This goes on in a copy: {cursor.recording.path}")
        self._settle_on_a_case()
        if self.scene.ready:
            newest = len(cursor.entry.attempts) - 1
            # A reply that is arriving is worth watching. The solver is done at once, so there the fault stays in view.
            if self._untouched and self.session.is_own and cursor.attempt_at(newest).prompted:
                self.trailing = True
            if self.trailing or self._untouched:
                cursor.go(cursor.in_attempt(newest if self.trailing else 0))
            else:
                cursor.go(cursor.position)
        self.sync()
        self.footer.redraw()

    def _settle_on_a_case(self) -> None:
        cursor, cases = self.cursor, self.session.recording.cases
        roaming = self.trailing and self._roaming and self.session.follow
        wanted = next((number for number in reversed(cases) if cases[number].attempts), None) if roaming else None
        wanted = cursor.case if wanted is None else wanted
        if wanted not in cases or (cleared := self._secrets.clear(wanted)) is None:
            return
        self.scene.cleared = True
        if roaming and cleared != cursor.case:
            self.session.case = cursor.case = cleared
            cursor.go(Position(0))
            for pane in self.desk.panes:
                pane.restyle()
            self.desk.rearrange()

    def go(self, position: Position) -> None:
        """A move of the user's."""
        self._untouched = self.trailing = False
        self.cursor.go(position)
        self.sync()

    def sync(self) -> None:
        if self.scene.ready:
            self._secrets.read_attempt()
            self._show_what_there_is()
        self.desk.sync()
        for bar in (self.title_bar, self._headline, self._timeline):
            bar.redraw()

    def restyle(self) -> None:
        self.sync()

    def reveal(self, pane: Pane[Any]) -> None:
        self.desk.raise_pane(pane)
        self.set_focus(pane, scroll_visible=False)

    def _show_what_there_is(self) -> None:
        """An attempt with no programs has only its transcript, so that takes their place until there are some."""
        attempt, desk = self.cursor.attempt, self.desk
        has_programs = bool(attempt.case or attempt.trials or not (attempt.prompted or attempt.closed))
        if has_programs != self._had_programs:
            self._had_programs = has_programs
            wanted = desk.program if has_programs else desk.transcript
            if self.focused not in (desk.attempts, desk.trials):
                self.reveal(wanted)
            elif not desk.maximised:
                desk.raise_pane(wanted)
                desk.raise_pane(desk.attempts if self.focused is desk.attempts else desk.trials)

    def heading(self, width: int) -> tuple[Line, Line]:
        if not self.scene.ready:
            return [(self.app.veil.mask(self.session.recording.header.title), "name")], ()
        cursor, opened, last = self.cursor, self.cursor.opened, len(self.cursor.entry.attempts) - 1
        left: Line = [
            (self.app.veil.mask(cursor.entry.name), "name"),
            (f"  attempt {cursor.position.attempt:,} of {last:,}  " if last or opened.settings else "  ", "dim"),
            attempt_outcome(cursor.entry, cursor.position.attempt),
        ]
        facts: list[str] = [opened.settings.protocol, opened.settings.language] if opened.settings else ["no programs"]
        if opened.repair.get("author", "solver") != "solver" and "feedback" in opened.repair and width >= 100:
            facts.append(f"{opened.repair['feedback']} feedback")
        if (cases := len(cursor.recording.cases)) > 1:
            facts.insert(0, f"case {cursor.case + 1:,} of {cases:,}")
        status = self.activity or ([("running  ", "warning")] if self.session.busy else ())
        return left, [*(status or progress(cursor.recording, self.session.follow)), (" · ".join(facts), "dim")]

    def _headline_lines(self, width: int) -> Sequence[Line]:
        running = self.session.busy or self.session.follow or not self.session.recording.scanned
        if self.scene.ready:
            sentence = headline(self.cursor, self.app.veil, self.app.key_for, running)
        elif self.cursor.case in self.session.recording.cases and not self.scene.cleared:
            sentence = [("… Looking for secrets to mask.", "warning bold")]
        else:
            sentence = [("… Working." if running else "The recording holds no attempt at this case.", "warning bold")]
        return [[" ", *line] for line in wrap(sentence, width - 2, ["  "])]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "cancel_attempt":
            return self.session.busy
        if action == "list_cases":
            return len(self.session.recording.cases) > 1
        return super().check_action(action, parameters) and (self.scene.ready or hasattr(Page, f"action_{action}"))
