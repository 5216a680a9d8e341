"""Breakpoints and watchpoints, and running to them in either direction."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Final, get_args

from evoundo_engine.harness.address import parse_address
from evoundo_engine.harness.diagnosis import Defect
from evoundo_engine.recording.breakpoints import Breakpoint, OnChange, OnDefect, OnStep, OnVerdict, Stop, search
from evoundo_engine.recording.cursor import Direction, Position
from evoundo_engine.verifier.verdict import Reason
from evoundo_tui.actions import action
from evoundo_tui.screens.debugger.view import DebuggerView
from evoundo_tui.widgets.lines import Line

_GROUP: Final = "Breakpoints"
_SLICE_SECONDS: Final = 0.01
_VERDICTS: Final = ["proved", "sampled", *(reason.replace("_", " ") for reason in get_args(Reason.__value__))]


class Breaking(DebuggerView):
    @action("c", "Continue to the next breakpoint", hint="continue", group=_GROUP)
    def action_continue(self) -> None:
        self._continue(1)

    @action("C", "Continue backwards", group=_GROUP)
    def action_reverse_continue(self) -> None:
        self._continue(-1)

    @action(")", "Go to the next fault", group=_GROUP)
    def action_next_fault(self) -> None:
        self._search([OnDefect()], 1, None, "No later step is a culprit.")

    @action("(", "Go to the previous fault", group=_GROUP)
    def action_previous_fault(self) -> None:
        self._search([OnDefect()], -1, None, "No earlier step is a culprit.")

    @action("b", "Break on the step, or stop doing so", hint="break", group=_GROUP)
    def action_toggle_breakpoint(self) -> None:
        program, step = self.desk.program, self.cursor.step
        chosen = (
            program.breakpoint_at(program.current) if program.has_focus else step and OnStep(step.phase, step.index)
        )
        if chosen:
            self._toggle(chosen)
        else:
            self.tell("Select a step in the program, to break on it.")

    @action("B", "Break on a defect or a verdict, or remove a breakpoint", group=_GROUP)
    async def action_choose_breakpoints(self) -> None:
        active = self.scene.breakpoints
        offered = dict.fromkeys([*active, OnDefect(), *map(OnDefect, Defect), *map(OnVerdict, _VERDICTS)])
        choices: list[tuple[Line, Callable[[], None]]] = [
            ([("● " if each in active else "  ", "bad"), self.app.veil.mask(str(each))], partial(self._toggle, each))
            for each in offered
        ]
        await self.pick("Breakpoints", choices)

    @action("w", "Watch the selected address, or stop doing so", hint="watch", group=_GROUP)
    async def action_toggle_watch(self) -> None:
        if (subject := self.desk.front.subject()) and subject.path:
            self._toggle(OnChange(subject.path))
        else:
            await self.action_watch_address()

    @action("W", "Watch an address that you type", group=_GROUP)
    async def action_watch_address(self) -> None:
        await self.ask("Watch the address", lambda text: self._toggle(OnChange(parse_address(text))))

    def _toggle(self, chosen: Breakpoint) -> None:
        active, key_for = self.scene.breakpoints, self.app.key_for
        if chosen in active:
            active.remove(chosen)
            self.tell(f"No longer stopping at {chosen}.")
        else:
            active.append(chosen)
            self.tell(
                f"Stopping at {chosen}. {key_for('continue')} continues, {key_for('reverse_continue')} in reverse."
            )
        self.sync()

    def _continue(self, direction: Direction) -> None:
        end = self.cursor.at_tick(self.cursor.ticks * direction)
        message = f"No breakpoint lies that way, so this is the {'end' if direction > 0 else 'start'} of the run."
        self._search(list(self.scene.breakpoints), direction, end, message)

    def _search(self, causes: Collection[Breakpoint], direction: Direction, end: Position | None, message: str) -> None:
        stops: Iterator[Stop | None] = search(self.cursor, causes, direction) if causes else iter(())
        origin = self.cursor.position

        def advance() -> bool:
            """Searches for a moment. Returns whether it is done."""
            deadline = time.monotonic() + _SLICE_SECONDS
            for stop in stops:
                if stop:
                    self.go(stop.position)
                    self.tell(f"Stopped at {stop.cause}." if end else "")
                    return True
                if time.monotonic() > deadline:
                    return False
            if end:
                self.go(end)
            self.tell(message)
            return True

        async def go_on() -> None:
            self.tell("Searching. Any move stops it.")
            while self.cursor.position == origin and not advance():
                await asyncio.sleep(0.001)

        if not advance():
            self.work(go_on)
