"""One column of a table as bars, with the paper's figures beneath ours."""

from collections.abc import Iterator

from evoundo_engine.study.results import Figure, Table
from evoundo_tui.widgets.lines import Line, fit, width_of
from evoundo_tui.widgets.prose import Flowing


def is_papers(table: Table, column: int) -> bool:
    """The paper's figures have no rows behind them."""
    return table.columns[column].startswith("Paper") and not any(
        line[column].rows or line[column].others for line in table.lines
    )


class Plot(Flowing):
    HELP = "Bars are drawn to the scale of the longest. Hatched ones are the paper's."
    can_focus = False

    def __init__(self) -> None:
        super().__init__(empty="There is nothing to plot here.")
        self._table = Table("", "")
        self._column = 1

    def plot(self, table: Table, column: int | None = None) -> None:
        """With no `column`, the first that has values."""
        drawable = (n for n in range(len(table.columns)) if any(line[n].value is not None for line in table.lines))
        column = column or next(drawable, 0)
        self._table, self._column = table, column - 1 if column and is_papers(table, column) else column
        self.title = table.columns[self._column] if table.lines else ""
        self.empty = "There is nothing to plot here." if table.lines else table.note
        self.reflow()

    def flow(self, width: int) -> Iterator[Line]:
        bars = [(label, figure, figure.value) for label, figure in self._figures() if figure.value is not None]
        if not bars:
            return
        label_width = min(max(width_of([label or "  paper"]) for label, _, _ in bars), width // 3)
        room = max(width - label_width - max(len(figure.text) for _, figure, _ in bars) - 2, 1)
        values = [0, *(value for _, _, value in bars)]
        scale = room / (max(values) - min(values) or 1)
        for label, figure, value in bars:
            offset = round((min(value, 0) - min(values)) * scale)
            length = round(abs(value) * scale)
            bar = (("▆" if label else "░") * length or "▏" * bool(value), "accent" if label else "dim")
            name = fit([label or ("  paper", "dim")], label_width)
            yield [*name, " " * (offset + 1), bar, " ", (figure.text, "value" if label else "dim")]

    def _figures(self) -> Iterator[tuple[str, Figure]]:
        """The paper's have no label."""
        table, beside = self._table, self._column + 1
        for line in table.lines:
            yield line[0].text, line[self._column]
            if beside < len(line) and is_papers(table, beside):
                yield "", line[beside]
