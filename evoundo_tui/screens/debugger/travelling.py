"""Moves through time. Each has its reverse."""

from typing import Final

from textual.timer import Timer

from evoundo_engine.recording.cursor import Direction, Position
from evoundo_tui.actions import action
from evoundo_tui.screens.debugger.view import DebuggerView

_GROUP: Final = "Time travel"
_SPEEDS: Final = (0.5, 1, 2, 4, 8, 15, 30)  # steps a second
_SCRUB_STOPS: Final = 40


class Travelling(DebuggerView):
    _player: Timer | None = None
    _direction: Direction = 1
    _speed = 2  # in `_SPEEDS`

    def go(self, position: Position) -> None:
        self._pause()
        super().go(position)

    def _move(self, position: Position | None, otherwise: str) -> None:
        if position is None:
            self.tell(otherwise)
        else:
            self.go(position)

    @action("n right", "Step forward", hint="next", group=_GROUP)
    def action_step_forward(self) -> None:
        self._move(self.cursor.by_step(1), "This is the end of the run.")

    @action("p left", "Step back", hint="prev", group=_GROUP)
    def action_step_back(self) -> None:
        self._move(self.cursor.by_step(-1), "This is the start of the run.")

    @action("N", "Step over the rest of the phase", group=_GROUP)
    def action_next_phase(self) -> None:
        self._move(self.cursor.by_phase(1), "This is the end of the run.")

    @action("P", "Step back over the phase", group=_GROUP)
    def action_previous_phase(self) -> None:
        self._move(self.cursor.by_phase(-1), "This is the start of the run.")

    @action("t", "Go to the next trial", group=_GROUP)
    def action_next_trial(self) -> None:
        self._move(self.cursor.by_trial(1), "This is the last trial.")

    @action("T", "Go to the previous trial", group=_GROUP)
    def action_previous_trial(self) -> None:
        self._move(self.cursor.by_trial(-1), "This is the first trial.")

    @action("]", "Go to the next attempt", hint="attempt", group=_GROUP)
    def action_next_attempt(self) -> None:
        self._move(self.cursor.by_attempt(1), "This is the last attempt.")

    @action("[", "Go to the previous attempt", group=_GROUP)
    def action_previous_attempt(self) -> None:
        self._move(self.cursor.by_attempt(-1), "This is the first attempt.")

    @action("f", "Go to the first fault, at its culprit", hint="fault", group=_GROUP)
    def action_first_fault(self) -> None:
        position = self.cursor.first_fault()
        if position and position == self.cursor.position and self.cursor.tape:
            self.tell(f"This is the culprit. Press {self.app.key_for('next_fault')} for the next fault.")
        self._move(position, "Nothing in this run fails.")
        if position and self.cursor.attempt.case:
            self.reveal(self.desk.program)
            self.desk.program.select_culprit()

    @action("<", "Go to the start of the run", group=_GROUP)
    def action_run_start(self) -> None:
        self.go(Position(0))

    @action(">", "Go to the end of the run, and keep up with it", group=_GROUP)
    def action_run_end(self) -> None:
        self.go(self.cursor.at_tick(self.cursor.ticks))
        self.trailing = self.session.busy or self.session.follow

    @action("L shift+right", "Scrub forward", group=_GROUP)
    def action_scrub_forward(self) -> None:
        self._scrub(1)

    @action("H shift+left", "Scrub back", group=_GROUP)
    def action_scrub_back(self) -> None:
        self._scrub(-1)

    def _scrub(self, direction: Direction) -> None:
        self.go(self.cursor.at_tick(self.cursor.tick + direction * (self.cursor.ticks // _SCRUB_STOPS + 1)))

    @action("space", "Play, or pause", group=_GROUP)
    def action_play(self) -> None:
        self._pause() if self._player else self._play(1)

    @action("backspace", "Play backwards, or pause", group=_GROUP)
    def action_play_backwards(self) -> None:
        self._pause() if self._player and self._direction < 0 else self._play(-1)

    @action("+ =", "Play faster", group=_GROUP)
    def action_faster(self) -> None:
        self._set_speed(self._speed + 1)

    @action("-", "Play slower", group=_GROUP)
    def action_slower(self) -> None:
        self._set_speed(self._speed - 1)

    def _set_speed(self, speed: int) -> None:
        self._speed = max(0, min(speed, len(_SPEEDS) - 1))
        self.tell(f"Speed: {_SPEEDS[self._speed]} a second.")
        if self._player:
            self._play(self._direction)

    def _play(self, direction: Direction) -> None:
        self._pause()
        self._direction = direction
        self._player = self.set_interval(1 / _SPEEDS[self._speed], self._advance)
        self.activity = [(f"{'▶' if direction > 0 else '◀'} playing {_SPEEDS[self._speed]}/s  ", "accent")]
        self.title_bar.redraw()

    def _advance(self) -> None:
        with self.reporting():
            if self._player and (position := self.cursor.by_step(self._direction)):
                return super().go(position)
        return self._pause()

    def _pause(self) -> None:
        if self._player:
            self._player.stop()
            self._player, self.activity = None, ()
            self.title_bar.redraw()

    def on_screen_suspend(self) -> None:
        self._pause()
