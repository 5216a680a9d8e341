"""A ledger, live: it records while it is open, and undoes from the list."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Final

from textual.app import ComposeResult

from evoundo_engine.harness.preview import counted
from evoundo_engine.ledger import patches
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.plan import Blocked, Plan
from evoundo_engine.ledger.purging import Purged
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.watching import POLL_SECONDS
from evoundo_tui.actions import action
from evoundo_tui.screens.ledger.feed import Feed
from evoundo_tui.screens.ledger.jobs import start
from evoundo_tui.screens.ledger.log import ChangeRows
from evoundo_tui.screens.ledger.undoing import MaskedPage, UndoScreen
from evoundo_tui.screens.viewer import TextScreen
from evoundo_tui.widgets.lines import Line
from evoundo_tui.widgets.prose import Prose
from evoundo_tui.widgets.rows import Rows

_GROUP: Final = "The ledger"
_ON_A_CHANGE: Final = ("undo_change", "put_back", "debug_change", "purge_change")
_BATCH: Final = 10  # rows worked out at a time, between which the selection may move


class LedgerScreen(MaskedPage):
    HELP = "Edits to the tracked files are recorded while this is open. An undo shows its diff before it writes."
    HINTS = ("undo_change", "debug_change", "put_back", "tracked_files", "import_history")
    DEFAULT_CSS = "LedgerScreen > ChangeRows { height: 2fr; } LedgerScreen > Prose { height: 3fr; }"

    def __init__(self, ledger: Ledger | Path) -> None:
        super().__init__()
        self._ledger = ledger if isinstance(ledger, Ledger) else Ledger(ledger)
        self._feed = Feed(self._ledger)
        self._list = ChangeRows()
        self._total = 0
        self._details: list[Line] = []
        self._detailed: int | None = None  # the change that they are of; 0 for none
        self._pane = Prose(lambda: self._details)
        self._wanted = asyncio.Event()

    def heading(self, width: int) -> tuple[Line, Line]:
        left: Line = [(shown(str(self._ledger.folder)), "name"), f"   {counted(self._total, 'change')}"]
        return left, [("● recording", "good")]

    def body(self) -> ComposeResult:
        yield self._list
        yield self._pane

    def on_mount(self) -> None:
        self.run_worker(self._follow())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return (action not in _ON_A_CHANGE or bool(self._list.current)) and super().check_action(action, parameters)

    def on_rows_highlighted(self) -> None:
        self._wanted.set()

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if event.rows is self._list:
            self.action_debug_change()

    async def _follow(self) -> None:
        clock, due = asyncio.get_running_loop().time, 0.0
        while True:
            self._wanted.clear()
            with self.reporting():
                if clock() >= due:
                    due = clock() + POLL_SECONDS
                    if (changes := await asyncio.to_thread(self._feed.news)) is not None:
                        self._show(changes)
                await self._fill_in()
            timer = asyncio.get_running_loop().call_later(POLL_SECONDS, self._wanted.set)
            await self._wanted.wait()
            timer.cancel()

    def _show(self, changes: list[Change]) -> None:
        """The selection follows the newest change, unless the user has moved off it."""
        ids = [change.id for change in changes]
        selected = self._list.current if self._list.index else None
        self._list.empty = f"No history yet. Press {self.app.key_for('import_history')} to import a past."
        self._list.show(changes, ids.index(selected.id) if selected else 0)
        self._total = len(changes)
        self._forget()

    def _forget(self) -> None:
        self._list.entries, self._detailed = {}, None
        self.title_bar.redraw()
        self.footer.redraw()
        self._wanted.set()

    async def _fill_in(self) -> None:
        number = self._list.current.id if self._list.current else 0
        if number != self._detailed:
            read = partial(self._feed.details, number) if number else self._feed.overview
            self._details, self._detailed = await asyncio.to_thread(read), number
            self._pane.title = f"Change {number}" if number else "Tracked files"
            self._pane.select(0)
            self._pane.reflow()
        entries = self._list.entries
        if unknown := [change for change in self._list.near() if change.id not in entries][:_BATCH]:
            entries |= {entry.change.id: entry for entry in await asyncio.to_thread(self._feed.entries, unknown)}
            self._list.redraw()
            self._wanted.set()

    @property
    def _change(self) -> Change:
        assert self._list.current is not None  # its actions are offered only then
        return self._list.current

    def _propose(self, change_id: int, chain: bool = False, only: str | None = None) -> None:
        start(self, partial(self._feed.plan, change_id, chain, only), partial(self._review, change_id))

    async def _review(self, change_id: int, outcome: tuple[Plan, list[patches.Line]] | Blocked) -> None:
        if not self.is_active:  # the key was pressed twice
            return
        if isinstance(outcome, Blocked):
            blockers = ", ".join(map(str, outcome.blockers))
            together: tuple[Line, Callable[[], object]] = (
                [f"Undo it together with {blockers}, and whatever is in their way"],
                partial(self._propose, change_id, True),
            )
            choices = [together] * bool(blockers) + self._put_backs(change_id, outcome.addresses)
            await self.pick(f"Later work overlaps change {change_id}", choices)
        elif outcome[0].files:
            write = partial(start, self, partial(self._ledger.apply, outcome[0]), self._written)
            await self.app.push_screen(UndoScreen(*outcome, write))
        else:
            self.tell(f"Nothing is left to undo of change {change_id}.", "warning")

    def _put_backs(self, change_id: int, addresses: list[str]) -> list[tuple[Line, Callable[[], object]]]:
        return [
            (["Put back only ", (address, "name")], partial(self._propose, change_id, False, address))
            for address in addresses
        ]

    def _written(self, undo: Change | None) -> None:
        self._list.select(0)
        self.tell(f"Recorded as change {undo.id}: {undo.message}." if undo else "", "good")
        self._forget()

    @action("u", "Undo the change, after showing its diff", hint="undo", group=_GROUP)
    def action_undo_change(self) -> None:
        self._propose(self._change.id)

    @action("a", "Put one address back as it was before the change", hint="put back", group=_GROUP)
    async def action_put_back(self) -> None:
        change = self._change
        await self.pick(f"As before change {change.id}", self._put_backs(change.id, change.addresses))

    @action("d", "Step through the change and its undo in the debugger", hint="debug", group=_GROUP)
    def action_debug_change(self) -> None:
        start(self, partial(self._ledger.recording, self._change.id), lambda path: self.app.open_recording(path, 0))

    @action("t", "List the tracked files", hint="tracked", group=_GROUP)
    def action_tracked_files(self) -> None:
        start(self, self._feed.overview, lambda lines: self.app.push_screen(TextScreen("Tracked files", lambda: lines)))

    @action("i", "Import git history, or an older copy of a file, as the past", hint="import", group=_GROUP)
    async def action_import_history(self) -> None:
        def run(work: Callable[[], list[Change]]) -> None:
            start(self, work, lambda changes: self.tell(f"Imported {counted(len(changes), 'change')}."))

        def from_copy(path: str) -> None:
            run(partial(self._ledger.import_copy, path))

        git, copy = partial(run, self._ledger.import_git), partial(self.ask, "The older copy", from_copy)
        await self.pick("Import", [(["The folder's git history"], git), (["An older copy of a file"], copy)])

    @action("X", "Erase the change's content from all that is stored", group=_GROUP)
    async def action_purge_change(self) -> None:
        def purged(outcome: Purged) -> None:
            self.tell(" ".join(["Erased.", *outcome.warnings]), "warning" if outcome.warnings else "good")
            self._forget()

        erase = partial(start, self, partial(self._ledger.purge, self._change.id), purged)
        await self.confirm(f"Erase the content of change {self._change.id} for good? It cannot be undone then.", erase)
