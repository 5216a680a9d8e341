"""The app holds what all screens share: the theme, the keys, and whether secrets are masked."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen

from evoundo_tui.actions import ACTIONS, key_label, keymap
from evoundo_tui.config import load_config
from evoundo_tui.screens.page import Page
from evoundo_tui.theming import Palette
from evoundo_tui.veil import Veil
from evoundo_tui.widgets.canvas import Canvas

if TYPE_CHECKING:
    from evoundo_engine.language.case import Case
    from evoundo_engine.verifier.verdict import Settings


class EvoUndoApp(App[None], inherit_bindings=False):
    TITLE = "evoundo-tui"
    ENABLE_COMMAND_PALETTE = False  # each page has its own, of the actions that it offers
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "quit", priority=True)]

    def __init__(self, first: Callable[[], Screen[Any]]) -> None:
        config = load_config()
        # With no colours, only the terminal's theme still shows a selection.
        colourless = bool(os.environ.get("NO_COLOR"))
        self.palette = Palette("terminal" if colourless else config.theme)
        super().__init__(ansi_color=colourless or None)
        self.veil = Veil()
        self.fault = ""  # of the model server or the system: it is told again on exit, with status 3
        self._keys = keymap(config.keys)
        self._first = first()
        self.register_theme(self.palette.theme)
        self.theme = self.palette.theme.name

    def get_default_screen(self) -> Screen[Any]:
        return self._first

    def on_load(self) -> None:
        self.set_keymap(self._keys)

    def open_recording(self, path: Path, case: int | None = None) -> None:
        """Pushes the debugger on one case of a recording, or the list of its cases."""
        from evoundo_tui.screens.opening import recording_screen

        self.push_screen(recording_screen(path, case))

    def open_case(self, case: Case, settings: Settings | None = None) -> None:
        """Pushes the debugger on a case, which the solver repairs. It leaves no recording behind."""
        from evoundo_tui.screens.opening import case_screen

        self.push_screen(case_screen(case, settings))

    def key_for(self, action: str) -> str:
        """The key to name in a message."""
        return key_label(self._keys.get(action, ACTIONS[action].key).split(",")[0])

    def use_theme(self, name: str) -> None:
        self.palette = Palette(name)
        self.register_theme(self.palette.theme)
        self.theme = self.palette.theme.name
        self.restyle()

    def restyle(self) -> None:
        for screen in self.screen_stack:
            for canvas in screen.query(Canvas):
                canvas.restyle()
            if isinstance(screen, Page):
                screen.restyle()

    def _fatal_error(self) -> None:
        """Textual's own report of a crash prints every local variable, secrets included."""
        from rich.traceback import Traceback

        self._exit_renderables.append(Traceback())
        self._close_messages_no_wait()

    async def on_event(self, event: events.Event) -> None:
        fresh = isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded
        if fresh and self.screen_stack and isinstance(self.screen, Page):
            await self.screen.ready.wait()  # a key can be typed before the screen that it is meant for is up
            self.screen.tell("")
        await super().on_event(event)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        if not isinstance(page := self.screen, Page):
            return await super().run_action(*arguments, **options)
        with page.reporting():
            return await super().run_action(*arguments, **options)
        return True
