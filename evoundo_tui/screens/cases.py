"""The cases of a recording, to filter, sort and open."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from textual.app import ComposeResult

from evoundo_engine.harness.preview import counted
from evoundo_engine.recording.index import CaseEntry
from evoundo_engine.recording.reader import Recording
from evoundo_tui.actions import action
from evoundo_tui.marks import case_outcome
from evoundo_tui.screens.following import TORN, keep_up, progress
from evoundo_tui.screens.page import Page
from evoundo_tui.session import Session
from evoundo_tui.widgets.lines import Line, Span, fit
from evoundo_tui.widgets.rows import Rows

if TYPE_CHECKING:
    from evoundo_engine.synthesis.strategy import Strategy

_OUTCOME_WIDTH: Final = 20
_ORDERS: Final[dict[str, Callable[[CaseEntry], Any] | None]] = {
    "as recorded": None,
    "by verdict": lambda entry: (bool(entry.summary and entry.summary.admitted), case_outcome(entry)[0]),
    "by attempts": lambda entry: -len(entry.attempts),
    "by name": lambda entry: entry.name.lower(),
}


class _Cases(Rows[int]):
    def __init__(self, recording: Recording, open_case: Callable[[int], None]) -> None:
        super().__init__("Cases")
        self._open_case = open_case
        self._cases = recording.cases

    def heading(self, width: int) -> Line:
        return self._columns(width, "name", "verdict", "at first", "attempts", "description")

    def draw(self, item: int, width: int) -> Line:
        entry, mask = self._cases[item], self.app.veil.mask
        first = entry.summary.first_label if entry.summary else ""
        attempts = f"{max(len(entry.attempts) - 1, 0):>8,}"
        details = ((first, "dim"), attempts, (mask(entry.description), "dim"))
        return self._columns(width, mask(entry.name), case_outcome(entry), *details)

    def choose(self) -> None:
        self._open_case(self.items[self.index])

    def words(self, item: int) -> str:
        entry = self._cases[item]
        return (
            f"{entry.name} {case_outcome(entry)[0]} {entry.summary and entry.summary.first_label} {entry.description}"
        )

    def _columns(self, width: int, *cells: Span) -> Line:
        """A narrow screen has no room for the description."""
        fixed = (_OUTCOME_WIDTH, 18, 9)
        room = width - sum(fixed) - 3
        widths = (room, *fixed) if width < 100 else (room // 3, *fixed, room - room // 3 - 1)
        return [span for cell, size in zip(cells, widths, strict=False) for span in fit([cell], size) + fit((), 1)][:-1]


class CasesScreen(Page):
    HELP = "Each case of the recording, with its last verdict and what that was at first. Enter opens one."
    HINTS = ("choose", "filter", "sort_cases")

    def __init__(self, source: Path | Recording, strategy: Strategy | None = None, *, follow: bool = False) -> None:
        super().__init__()
        self._recording = source if isinstance(source, Recording) else Recording(source)
        self._strategy = strategy
        self._follow = follow
        self._order = 0
        self._list = _Cases(self._recording, self._open)
        self._list.empty = "Waiting for the first case." if follow else "This recording holds no cases."

    def heading(self, width: int) -> tuple[Line, Line]:
        recording = self._recording
        title = self.app.veil.mask(recording.header.title or recording.path.name)
        left = [(title, "name"), (f"  {counted(len(recording.cases), 'case')}", "dim")]
        return left, [*progress(recording, self._follow), (list(_ORDERS)[self._order], "dim")]

    def body(self) -> ComposeResult:
        yield self._list

    def on_mount(self) -> None:
        self._catch_up()
        self.work(self._keep_up)

    def on_unmount(self) -> None:
        self._recording.close()

    async def _keep_up(self) -> None:
        await keep_up(lambda: self._recording, lambda: self._follow, self._catch_up)
        if self._recording.torn:
            self.tell(TORN, "warning")

    def _catch_up(self) -> None:
        cases, key, selected = self._recording.cases, list(_ORDERS.values())[self._order], self._list.current
        self._list.show(sorted(cases, key=lambda number: key(cases[number])) if key else list(cases))
        if selected in self._list.items:
            self._list.select(self._list.items.index(selected))
        if self._recording.scanned:
            tally = Counter(map(case_outcome, cases.values())).most_common()
            self._list.note = [
                (f"{'  ' * (rank > 0)}{label} {count:,}", tone) for rank, ((label, tone), count) in enumerate(tally)
            ]
            self._list.redraw()
        self.title_bar.redraw()

    @action("s", "Sort by verdict, attempts or name, or as recorded", hint="sort")
    def action_sort_cases(self) -> None:
        self._order = (self._order + 1) % len(_ORDERS)
        self._catch_up()
        self._list.select(0)

    def _open(self, case: int) -> None:
        from evoundo_tui.screens.debugger import DebuggerScreen

        self.app.push_screen(DebuggerScreen(Session(self._recording, case, self._strategy, follow=self._follow)))
