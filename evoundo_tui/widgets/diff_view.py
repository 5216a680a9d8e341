"""A diff of two trees, side by side or unified."""

from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Final

from evoundo_engine.harness.tree import Value
from evoundo_tui.actions import action
from evoundo_tui.widgets.diff_rows import DiffRow, diff_rows
from evoundo_tui.widgets.lines import Line, Spans, fit, wrap
from evoundo_tui.widgets.prose import Flowing

_ROOM_FOR_TWO: Final = 100  # columns
_GUTTERS: Final = {"-": ("- ", "bad"), "+": ("+ ", "good"), " ": ("  ", "")}


class DiffView(Flowing):
    HELP = "Each place that differs: - is the first side, + the second, and ↕ a move. What does not count is dimmed."

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(title, empty="No differences.", id=id)
        self._trees: tuple[Value, Value] = (None, None)
        self._labels = ("", "")
        self._harness = False
        self._rows: list[DiffRow] | None = None
        self._side_by_side: bool | None = None  # until the user chooses, the width does

    def compare(
        self, old: Value, new: Value, labels: tuple[str, str] = ("before", "after"), *, harness: bool = False
    ) -> None:
        """In a `harness` of the eight surfaces, what equivalence ignores is dimmed."""
        self._trees, self._labels, self._harness, self.index = (old, new), labels, harness, 0
        self.restyle()

    def restyle(self) -> None:
        self._rows = None
        super().restyle()

    @action("u", "Switch between side by side and unified", hint="unified/split")
    def action_switch_diff_layout(self) -> None:
        self._side_by_side = not self._is_split(self.size.width - 4)
        self.reflow()

    def heading(self, width: int) -> Line:
        old, new = self._labels
        return _beside([f"- {old}"], [f"+ {new}"], width) if self._is_split(width) else [f"- {old}   + {new}"]

    def flow(self, width: int) -> Iterator[Line]:
        if self._rows is None:
            self._rows = list(diff_rows(*self._trees, self.app.veil, harness=self._harness))
        for kind, group in groupby(self._rows, key=lambda row: row.kind):
            if kind == "heading":
                yield from (line for row in group for line in wrap(row.old or (), width, ["  "]))
            elif self._is_split(width):
                yield from (line for row in group for line in _split(row, width))
            else:
                run = list(group)
                yield from (line for row in run for line in _side(row.old, " " if kind == "same" else "-", width))
                yield from (line for row in run if kind == "changed" for line in _side(row.new, "+", width))

    def _is_split(self, width: int) -> bool:
        return width >= _ROOM_FOR_TWO if self._side_by_side is None else self._side_by_side


def _side(line: Line | None, sign: str, width: int) -> list[Spans]:
    return [] if line is None else [[_GUTTERS[sign], *piece] for piece in wrap(line, width - 2)]


def _split(row: DiffRow, width: int) -> Iterator[Line]:
    half = (width - 3) // 2
    left, right = (" ", " ") if row.kind == "same" else ("-", "+")
    for old, new in zip_longest(_side(row.old, left, half), _side(row.new, right, half), fillvalue=()):
        yield _beside(old, new, width)


def _beside(left: Line, right: Line, width: int) -> Line:
    return [*fit(left, (width - 3) // 2), (" │ ", "border"), *right]
