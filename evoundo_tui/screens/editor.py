"""Editing a case's programs, here or in the user's own editor. Mistakes show at their line as they are typed."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Final

from textual.app import ComposeResult, SuspendNotSupported
from textual.widgets import TextArea

from evoundo_engine.documents.nodes import ParseError
from evoundo_engine.errors import BadInput
from evoundo_engine.language.case import Case, Programs
from evoundo_tui.actions import action, key_label
from evoundo_tui.printable import printable
from evoundo_tui.programs_text import read_programs
from evoundo_tui.screens.page import Page
from evoundo_tui.widgets.canvas import Bar
from evoundo_tui.widgets.lines import Line, wrap
from evoundo_tui.widgets.prose import Prose

if TYPE_CHECKING:
    from evoundo_tui.app import EvoUndoApp

_MUTATION_ROWS: Final = 4


class _Area(TextArea):
    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        """Textual does not know "slash" and a few other names for the characters that they are."""
        return super().check_consume_key(key, label if len(label := key_label(key)) == 1 else character)


class EditorScreen(Page):
    HELP = (
        "Edit the programs as a case file holds them. Comments and trailing commas are fine. The edit is verified as "
        "a new attempt, and the earlier ones stay. If you go back instead, your draft is kept."
    )
    DEFAULT_CSS = """
    EditorScreen TextArea, EditorScreen TextArea:focus { height: 1fr; border: none; background: $background; }
    EditorScreen #problem { height: 2; }
    """
    AUTO_FOCUS = "TextArea"

    def __init__(self, case: Case, text: str, submit: Callable[[Programs], None], keep: Callable[[str], None]) -> None:
        super().__init__()
        self._case = case
        self._text = text
        self._submit = submit
        self._keep = keep
        self._area = _Area(show_line_numbers=True)
        self._area.cursor_blink = False
        self._problem = Bar(self._problem_lines, id="problem")
        self._mistake: ParseError | None = None

    def heading(self, width: int) -> tuple[Line, Line]:
        return [(self.app.veil.mask(self._case.name), "name"), ("  editing the programs", "dim")], ()

    def body(self) -> ComposeResult:
        mutation = Prose(self._mutation_lines, "The mutation, which stays as it is")
        mutation.styles.height = min(len(self._case.mutation), _MUTATION_ROWS) + 2
        yield from (mutation, self._area, self._problem)

    def _mutation_lines(self) -> Iterator[Line]:
        return ([f"{each.op} ", (self.app.veil.arguments(each), "value")] for each in self._case.mutation)

    def on_mount(self) -> None:
        self._area.text = _safe(self._text)
        self._check(point=True)

    def on_text_area_changed(self) -> None:
        if (safe := _safe(self._area.text)) != self._area.text:  # it was pasted
            place, self._area.text = self._area.cursor_location, safe
            self._area.move_cursor(place)
        self._check(point=False)

    def _check(self, point: bool) -> Programs | None:
        programs, self._mistake = None, None
        self._keep(self._area.text)
        try:
            programs = read_programs(self._area.text)
        except ParseError as mistake:
            self._mistake = mistake
            if point:
                self._area.move_cursor((mistake.line - 1, 0), center=True)
        self._problem.redraw()
        return programs

    def _problem_lines(self, width: int) -> Sequence[Line]:
        line = (f"✗ {self.app.veil.mask(str(self._mistake))}", "bad") if self._mistake else ("✓ Well formed.", "good")
        return [[" ", *piece] for piece in wrap([line], width - 2, ["  "])]

    @action("ctrl+s f5", "Verify the edit as a new attempt", hint="verify")
    def action_submit_edit(self) -> None:
        if programs := self._check(point=True):
            self._submit(programs)
            self.app.pop_screen()

    def edit_externally(self, app: EvoUndoApp) -> bool:
        """Before this screen is shown. Returns whether all is done: if not, the screen shows what is wrong."""
        with TemporaryDirectory(prefix="evoundo-tui-") as folder:  # which is private
            path = Path(folder, "programs.json")
            path.write_text(self._text, "utf-8")
            _run_editor(app, path)
            self._text = path.read_text("utf-8-sig", "replace")
        self._keep(self._text)
        try:
            programs = read_programs(self._text)
        except ParseError:
            return False
        if programs == self._case.programs:
            raise BadInput("Nothing was changed.")
        self._submit(programs)
        return True


def _run_editor(app: EvoUndoApp, path: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        with app.suspend():
            # Through a shell, as git does: the variable may hold arguments.
            status = subprocess.run(f"{editor} {shlex.quote(str(path))}", shell=True, check=False).returncode
    except SuspendNotSupported:
        raise BadInput("This terminal cannot be handed to an editor.") from None
    if status:
        raise BadInput(f"The editor, {editor}, ended with status {status}, so nothing was changed.")


def _safe(text: str) -> str:
    return "\n".join(printable(line.expandtabs(2)) for line in text.replace("\r\n", "\n").split("\n"))
