"""Where the app opens: the examples, recent recordings, and the ledgers of agents' folders."""

import asyncio
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Final

from textual.app import ComposeResult

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.preview import counted
from evoundo_engine.language.files import load_case
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.storage import automatic_recordings
from evoundo_engine.verifier.judging import verify
from evoundo_tui.bundled import bundled
from evoundo_tui.marks import case_outcome, marked
from evoundo_tui.screens.following import SLICE
from evoundo_tui.screens.page import Page
from evoundo_tui.widgets.canvas import Bar
from evoundo_tui.widgets.lines import Line, fit, wrap
from evoundo_tui.widgets.rows import Rows

_RECENT: Final = 30
_FIRST_EXAMPLE: Final = "swap-search"  # the plainest
_INTRODUCTION: Final = (
    "An agent changes its own harness, and says how to undo that. Open an example to see where its undo breaks, and "
    "what repairs it."
)


@dataclass
class _Item:
    name: str
    open: Callable[[], object] | None = None  # a heading has none
    outcome: tuple[str, str] = ("…", "dim")
    description: str = ""
    recording: Path | None = None  # one that is still to be read, for its outcome


class _Items(Rows[_Item]):
    def draw(self, item: _Item, width: int) -> Line:
        if not item.open:
            return [(item.name, "accent bold"), (f"  {item.description}", "dim")]
        mask = self.app.veil.mask
        name = fit([mask(item.name)], 24 if width > 90 else 17)
        return ["  ", *name, " ", *fit([item.outcome], 21), (mask(item.description), "dim")]

    def move_to(self, index: int) -> None:
        """Past headings."""
        direction = 1 if index > self.index or index <= 0 else -1
        stops = range(max(0, min(index, len(self.items) - 1)), len(self.items) if direction > 0 else -1, direction)
        super().move_to(next((stop for stop in stops if self.items[stop].open), self.index))

    def choose(self) -> None:
        if self.current and self.current.open:
            self.current.open()

    def matches(self, item: _Item, needle: str) -> bool:
        return item.open is not None and super().matches(item, needle)


class HomeScreen(Page):
    HELP = (
        "Enter opens an example or a recording in the debugger, or a folder's ledger. For a case of your own, run "
        "`evoundo-tui debug CASE`. To keep a ledger of your agent's folder, run `evoundo-tui record`."
    )
    HINTS = ("choose", "filter")

    def __init__(self) -> None:
        super().__init__()
        self._list = _Items()
        self._about = Bar(self._about_lines)
        self._about.styles.height = 2
        self._examples: list[_Item] = []
        self._recording = cache(self._recording_item)  # so that coming back reads only what changed

    def heading(self, width: int) -> tuple[Line, Line]:
        return [("evoundo-tui", "name"), ("  does the undo always work?", "dim")], ()

    def body(self) -> ComposeResult:
        introduction = Bar(lambda width: [[" ", *line] for line in wrap([_INTRODUCTION], width - 2)])
        introduction.styles.height = 2
        yield from (introduction, self._list, self._about)

    def _about_lines(self, width: int) -> list[Line]:
        item = self._list.current
        return [[" ", *line] for line in wrap([self.app.veil.mask(item.description)], width - 2)] if item else []

    def on_mount(self) -> None:
        files = sorted(bundled("sessions").glob("*.json"), key=lambda path: (path.stem != _FIRST_EXAMPLE, path))
        self._examples = [_Item("Examples"), *map(self._example, files)]
        self._list.show(self._examples, 1)

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self.work, self._fill)

    def on_rows_highlighted(self) -> None:
        self._about.redraw()

    async def _fill(self) -> None:
        """All that may take time, once the first frame is up."""
        bundled_runs = sorted(bundled("sessions").glob("*.jsonl"))
        items = [*self._examples, *_section("Example recordings", list(map(self._recording, bundled_runs)), "none")]
        with self.reporting():
            recent = [
                self._recording(path, status.st_mtime)
                for path, status in islice(automatic_recordings().items(), _RECENT)
            ]
            items += _section("Recent recordings", recent, "none yet: `evoundo-tui debug CASE` and `repair` make them")
            items += _section(
                "Ledgers", list(self._ledgers()), "none yet: `evoundo-tui record` starts one for an agent's folder"
            )
        self._list.show(items)
        for item in items:
            if item.recording:
                await _describe(item, item.recording)
                item.recording = None
                self._list.redraw()
        self._about.redraw()

    def _example(self, path: Path) -> _Item:
        case = load_case(path)
        verdict = verify(case)
        return _Item(
            case.name, partial(self.app.open_case, case), marked(verdict.admitted, verdict.label), case.description
        )

    def _recording_item(self, path: Path, modified: float | None = None) -> _Item:
        when = time.strftime("%d %b %H:%M  ", time.localtime(modified)) if modified else ""
        return _Item(path.stem, partial(self.app.open_recording, path), description=when, recording=path)

    def _ledgers(self) -> Iterator[_Item]:
        from evoundo_engine.ledger.locating import list_ledgers
        from evoundo_engine.ledger.scope import shown

        for listing in list_ledgers():
            outcome = (counted(listing.changes, "change"), "")
            yield _Item(
                listing.folder.name, partial(self._open_ledger, listing.folder), outcome, shown(str(listing.folder))
            )

    def _open_ledger(self, folder: Path) -> None:
        from evoundo_tui.screens.ledger.screen import LedgerScreen

        self.app.push_screen(LedgerScreen(folder))


def _section(title: str, items: list[_Item], otherwise: str) -> list[_Item]:
    return [_Item(""), _Item(title, description="" if items else otherwise), *items]


async def _describe(item: _Item, path: Path) -> None:
    try:
        with Recording(path) as recording:
            while recording.scan(SLICE):
                await asyncio.sleep(0.001)
    except BadInput as error:
        item.outcome, item.description = marked(False, "unreadable"), str(error)
        return
    entries = list(recording.cases.values())
    title = recording.header.title
    if len(entries) == 1:
        item.name, item.outcome = entries[0].name, case_outcome(entries[0])
        item.description += entries[0].description if title == item.name else title
    else:
        item.name = title or item.name
        admitted = sum(bool(entry.summary and entry.summary.admitted) for entry in entries)
        item.outcome = marked(
            admitted == len(entries) if entries else None, f"{admitted:,} of {len(entries):,} admitted"
        )
        item.description += f"{counted(len(entries), 'case')}: " + ", ".join(entry.name for entry in entries[:5])
