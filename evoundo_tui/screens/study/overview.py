"""What a study found, and the list of its tables."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.containers import Container
from textual.events import Resize

from evoundo_engine.study.folder import Folder
from evoundo_engine.study.results import Summary, Table
from evoundo_tui.screens.page import Page
from evoundo_tui.screens.study.plot import Plot
from evoundo_tui.screens.study.table import TableScreen
from evoundo_tui.widgets.lines import Line, spread
from evoundo_tui.widgets.prose import Prose
from evoundo_tui.widgets.rows import Rows


class _Tables(Rows[Table]):
    HELP = "Enter opens a table."

    def draw(self, item: Table, width: int) -> Line:
        return [item.title] if item.lines else spread([(item.title, "dim")], [(" not run", "dim")], width)


class StudyScreen(Page):
    HELP = "The results of a study. A table leads to its figures, a figure to its tasks, and a task to its replay."
    AUTO_FOCUS = "_Tables"
    DEFAULT_CSS = """
    StudyScreen Prose { height: 35%; }
    StudyScreen Container { layout: horizontal; }
    StudyScreen _Tables { width: 1fr; max-width: 56; }
    StudyScreen Plot { width: 1fr; }
    StudyScreen.narrow _Tables { max-width: 100%; }
    StudyScreen.narrow Plot { display: none; }
    """

    def __init__(self, folder: Folder, summary: Summary) -> None:
        super().__init__()
        self._folder, self._summary = folder, summary
        self._tables, self._plot = _Tables("Tables"), Plot()
        self._tables.show(summary.tables, next((n for n, table in enumerate(summary.tables) if table.lines), 0))
        self.on_rows_highlighted()

    def heading(self, width: int) -> tuple[Line, Line]:
        hint = (f"{self.app.key_for('choose')} opens a table", "dim")
        state = [hint] if self._summary.finished else [("not finished  ", "warning"), hint]
        return [("Study", "name"), "  ", str(self._folder.path)], state

    def body(self) -> ComposeResult:
        yield Prose(self._findings, "Findings")
        yield Container(self._tables, self._plot)

    def _findings(self) -> Iterator[Line]:
        for finding in self._summary.findings:
            yield from ([finding], ())
        yield [(" ".join(self._summary.scope), "dim")]

    def on_resize(self, event: Resize) -> None:
        self.set_class(event.size.width < 110, "narrow")

    def on_rows_highlighted(self) -> None:
        if table := self._tables.current:
            self._plot.plot(table)

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if event.rows is self._tables and (table := self._tables.current):
            if table.lines:
                self.app.push_screen(TableScreen(self._folder, table))
            else:
                self.tell(table.note, "warning")
