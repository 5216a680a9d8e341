"""An undo's diff, shown before anything is written."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult

from evoundo_engine.ledger import patches
from evoundo_engine.ledger.plan import Plan
from evoundo_tui.actions import action
from evoundo_tui.change_lines import patch_line
from evoundo_tui.screens.page import Page
from evoundo_tui.widgets.lines import Line
from evoundo_tui.widgets.prose import Prose


class MaskedPage(Page):
    """The engine masks what these pages show, so there is nothing to reveal."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "reveal" and super().check_action(action, parameters)


class UndoScreen(MaskedPage):
    HELP = "What the undo would write. Nothing is written until you agree, and the undo can itself be undone."
    HINTS = ("write_undo", "back")

    def __init__(self, plan: Plan, lines: Sequence[patches.Line], write: Callable[[], object]) -> None:
        super().__init__()
        self._plan = plan
        self._lines = lines
        self._write = write

    def heading(self, width: int) -> tuple[Line, Line]:
        return [(self.app.veil.mask(self._plan.message), "name")], [("not written yet", "warning")]

    def body(self) -> ComposeResult:
        yield Prose(lambda: map(patch_line, self._lines), "What will be written")

    @action("y", "Write the undo", hint="write it", group="The ledger")
    def action_write_undo(self) -> None:
        if self.is_active:
            self.app.pop_screen()
            self._write()
