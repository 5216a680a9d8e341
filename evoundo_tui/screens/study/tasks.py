"""The rows behind one figure. Each opens in the debugger."""

from collections.abc import Iterator

from textual.app import ComposeResult

from evoundo_engine.harness.tree import Value
from evoundo_engine.study.folder import Folder
from evoundo_engine.study.results import Figure, Row
from evoundo_tui.screens.page import Page
from evoundo_tui.widgets.lines import Line, fit
from evoundo_tui.widgets.prose import Prose
from evoundo_tui.widgets.rows import Rows


class _Tasks(Rows[Row]):
    HELP = "● marks a row that the figure counts, and ○ one of the rest. The rarer kind comes first. Enter replays it."

    def __init__(self, counted: set[int]) -> None:
        super().__init__("Tasks")
        self._counted = counted

    def heading(self, width: int) -> Line:
        return _columns(" ", "task", "arm", "outcome", width)

    def draw(self, item: Row, width: int) -> Line:
        mark = "●" if item.id in self._counted else "○"
        return _columns(mark, self.app.veil.mask(item.task), item.arm, item.outcome, width)


class TasksScreen(Page):
    DEFAULT_CSS = "TasksScreen Prose { height: 7; }"

    def __init__(self, folder: Folder, title: str, figure: Figure) -> None:
        super().__init__()
        self._folder, self._title, self._figure = folder, title, figure
        rarer, commoner = sorted((figure.rows, figure.others), key=len)
        self._tasks, self._facts = _Tasks(set(figure.rows)), Prose(self._fact_lines, "Row")
        self._tasks.show(folder.rows(rarer + commoner))
        if figure.others:
            self._tasks.note = [(f"● {len(figure.rows):,} counted  ○ {len(figure.others):,} others", "dim")]

    def heading(self, width: int) -> tuple[Line, Line]:
        return [(self._title, "name"), "  ", (self._figure.text, "value")], [
            (f"{self.app.key_for('choose')} replays a task", "dim")
        ]

    def body(self) -> ComposeResult:
        yield from (self._tasks, self._facts)

    def _fact_lines(self) -> Iterator[Line]:
        if row := self._tasks.current:
            facts = {"family": row.family, **row.facts}
            yield [span for name, fact in facts.items() for span in ((f"{name}: ", "dim"), f"{_said(fact)}   ")]

    def on_rows_highlighted(self, event: Rows.Highlighted) -> None:
        if event.rows is self._tasks:
            self._facts.reflow()

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if event.rows is self._tasks and (row := self._tasks.current):
            with self.reporting():
                if row.recording:
                    self.app.open_recording(self._folder.recording_of(row), row.case)
                else:
                    self.app.open_case(self._folder.case_of(row), row.settings)


def _columns(mark: str, task: str, arm: str, outcome: str, width: int) -> Line:
    return [(f"{mark} ", "accent"), *fit([task], width * 35 // 100), " ", *fit([arm], width // 4), " ", outcome]


def _said(fact: Value) -> str:
    if isinstance(fact, list):
        return ", ".join(map(str, fact)) or "none"
    return ("yes" if fact else "no") if isinstance(fact, bool) else str(fact)
