"""The whole run on one line, with each attempt's verdict at its end. Click or drag it to scrub."""

from collections.abc import Sequence
from itertools import groupby
from typing import Final

from textual import events

from evoundo_tui.marks import attempt_outcome, trial_name
from evoundo_tui.panes.pane import Scene
from evoundo_tui.widgets.canvas import Canvas
from evoundo_tui.widgets.lines import Line, spread

_LABEL_WIDTH: Final = 36


class Timeline(Canvas):
    DEFAULT_CSS = "Timeline { height: 1; }"

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene = scene

    def lines(self, width: int, height: int) -> Sequence[Line]:
        cursor, length = self._scene.cursor, _length(width)
        if not self._scene.ready:
            return []
        last_tick = max(cursor.ticks - 1, 1)
        here = cursor.tick * (length - 1) // last_tick
        cells = [("━", "accent")] * here + [("─", "border")] * (length - here)
        for number, attempt in enumerate(cursor.entry.attempts if len(cursor.entry.attempts) < length // 2 else ()):
            if attempt.closed:
                label, tone = attempt_outcome(cursor.entry, number)
                cells[(attempt.end_tick - 1) * (length - 1) // last_tick] = label[0], tone
        cells[here] = ("●", "accent bold")
        track = [("".join(text for text, _ in run), tone) for tone, run in groupby(cells, key=lambda cell: cell[1])]
        return [spread([" ", *track], [*self._label(), " "], width)]

    def _label(self) -> Line:
        tape, (_, index, moment) = self._scene.cursor.tape, self._scene.cursor.position
        if not tape:
            return [("no steps", "dim")]
        return [(f"{trial_name(tape.trial, index)} · ", "dim"), (f"step {moment:,} of {len(tape.steps):,}", "name")]

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.x <= _length(self.size.width):
            self.capture_mouse()
            self.app.call_later(self._scrub, event.x)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self.app.call_later(self._scrub, event.x)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _scrub(self, x: int) -> None:
        """It runs where keys do, so that all the panes change in one frame."""
        if self._scene.ready:
            cursor = self._scene.cursor
            with self.reporting():
                self._scene.go(cursor.at_tick(round((x - 1) * (cursor.ticks - 1) / (_length(self.size.width) - 1))))


def _length(width: int) -> int:
    return max(width - _LABEL_WIDTH, 2)
