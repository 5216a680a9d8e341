"""One table, with a cursor on a figure, and the plot of that figure's column."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Final

from textual import events
from textual.app import ComposeResult

from evoundo_engine.study.folder import Folder
from evoundo_engine.study.results import Figure, Table
from evoundo_tui.actions import action
from evoundo_tui.screens.page import Page
from evoundo_tui.screens.study.plot import Plot, is_papers
from evoundo_tui.screens.study.tasks import TasksScreen
from evoundo_tui.widgets.canvas import Bar
from evoundo_tui.widgets.lines import Line, Span, fit, plain, spread, width_of, wrap
from evoundo_tui.widgets.rows import Rows

_GAP: Final = 2  # between columns: it holds the brackets of the cursor


class _Grid(Rows[list[Figure]]):
    HELP = "Move to a figure with the arrows. Enter lists the tasks behind it."

    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table = table
        texts = [table.columns, *([figure.text for figure in line] for line in table.lines)]
        self._widths = [max(width_of([text]) for text in column) for column in zip(*texts, strict=True)]
        self._widths[0] = min(self._widths[0], 30)
        self._first = 1  # the leftmost column in view, after the labels
        self._shown = range(0)
        self.column = 1
        self.show(table.lines)

    def lines(self, width: int, height: int) -> Sequence[Line]:
        room = width - 4 - self._widths[0]
        self._first = min(self._first, self.column)
        while self._first < self.column and self.column >= self._first + self._fitting(room):
            self._first += 1
        self._shown = range(self._first, self._first + max(self._fitting(room), 1))
        before, after = self._first - 1, len(self._widths) - self._shown.stop
        self.note = [(f"{before} ◀ more columns ▶ {after}", "dim")] if before or after else ()
        return super().lines(width, height)

    def _fitting(self, room: int) -> int:
        return sum(edge <= room for edge in accumulate(each + _GAP for each in self._widths[self._first :]))

    def heading(self, width: int) -> Line:
        return list(self._cells(self._table.columns, None))

    def draw(self, item: list[Figure], width: int) -> Line:
        return list(self._cells([figure.text for figure in item], self.column if item is self.current else None))

    def words(self, item: list[Figure]) -> str:
        return plain([f"{figure.text} " for figure in item])

    def _cells(self, texts: list[str], cursor: int | None) -> Iterator[Span]:
        yield from fit([texts[0]], self._widths[0])
        for column in self._shown:
            tone = "dim" if is_papers(self._table, column) else ""
            cell = (f"[{texts[column]}]", "accent bold") if column == cursor else (f" {texts[column]} ", tone)
            yield from spread((), [cell], self._widths[column] + _GAP)

    def _go_to(self, column: int) -> None:
        self.column = max(1, min(column, len(self._widths) - 1))
        self.redraw()
        self.highlight()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        edges = accumulate((self._widths[column] + _GAP for column in self._shown), initial=self._widths[0] + 2)
        self._go_to(min(self._first + max(sum(edge <= event.x for edge in edges) - 1, 0), self._shown.stop - 1))

    @action("right l", "Go to the next column", hint="column")
    def action_next_column(self) -> None:
        self._go_to(self.column + 1)

    @action("left h", "Go to the previous column")
    def action_previous_column(self) -> None:
        self._go_to(self.column - 1)


class TableScreen(Page):
    HELP = "Dim columns are the paper's own figures, on tasks that are not ours."

    def __init__(self, folder: Folder, table: Table) -> None:
        super().__init__()
        self._folder, self._table = folder, table
        self._note, self._grid, self._plot = Bar(self._note_lines), _Grid(table), Plot()
        self._grid.styles.height = len(table.lines) + 3
        self._grid.styles.max_height = "50%"
        self.on_rows_highlighted()

    def heading(self, width: int) -> tuple[Line, Line]:
        return [(self._table.title, "name")], [(f"{self.app.key_for('choose')} lists a figure's tasks", "dim")]

    def body(self) -> ComposeResult:
        yield from (self._note, self._grid, self._plot)

    def _note_lines(self, width: int) -> list[Line]:
        return [[" ", *line] for line in wrap([(self._table.note, "dim")], width - 2)] if self._table.note else []

    def on_resize(self, event: events.Resize) -> None:
        self._note.styles.height = len(self._note_lines(event.size.width))

    def on_rows_highlighted(self) -> None:
        self._plot.plot(self._table, self._grid.column)

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if event.rows is not self._grid or not (line := self._grid.current):
            return
        figure = line[self._grid.column]
        if figure.rows or figure.others:
            title = f"{line[0].text} · {self._table.columns[self._grid.column]}"
            with self.reporting():
                self.app.push_screen(TasksScreen(self._folder, title, figure))
        elif is_papers(self._table, self._grid.column):
            self.tell("That figure is the paper's, whose tasks are not public.", "warning")
        else:
            self.tell("No tasks stand behind that figure alone.", "warning")
