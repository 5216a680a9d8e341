"""One guarded edit: what it changed, whether it was kept, and its undo."""

from os import PathLike
from typing import TYPE_CHECKING, Any

from evoundo_engine.errors import BadInput, Conflict
from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.diff import diff
from evoundo_engine.live.describing import Describer
from evoundo_engine.live.locating import Locations
from evoundo_engine.live.snapshot import Snapshot
from evoundo_engine.live.turns import Turn

if TYPE_CHECKING:
    from evoundo_engine.live.journal import Journal


class Change:
    """Its snapshot is the witness, so all that it can see, it can also undo."""

    def __init__(
        self, harness: Any, look_into: list[Any], turn: Turn, record: str | PathLike[str] | None, name: str
    ) -> None:
        self.name = name
        self.kept = False
        self.undone = False
        self._turn = turn
        self._before = Snapshot.of(harness, look_into)
        self._after: Snapshot | None = None
        self._journal: Journal | None = None
        if record:
            from evoundo_engine.live import journal

            self._journal = journal.Journal(record, name, self._before)

    @property
    def addresses(self) -> list[str]:
        """Where the block changed the harness, whether or not that was kept."""
        describer = Describer(self._before)
        differences = diff(describer.state(self._before), describer.state(self._latest))
        return list(dict.fromkeys(format_address(difference.path) for difference in differences))

    @property
    def unseen(self) -> dict[str, Any]:
        """By address, the objects that are kept by reference. A change inside one is neither seen nor undone."""
        before, after = (each.by_address(each.unseen()) for each in map(Locations, (self._before, self._latest)))
        return before | after if self.kept else after | before

    def undo(self) -> None:
        """Takes the change back in place and keeps other edits, or raises `Conflict` with nothing touched.

        It does nothing if the change was not kept, or is already undone.
        """
        if self._after is None:
            raise BadInput("The guard is still open. To drop its edit now, raise an exception.")
        turn, undone = Turn(self._before.root, self._turn.timeout), self.undone
        turn.take()
        try:
            undone = self.undone
            if self.kept and not undone:
                self._undo(self._after)
        finally:
            turn.release(lambda: setattr(self, "undone", undone))

    def __repr__(self) -> str:
        fate = "open" if self._after is None else "undone" if self.undone else "kept" if self.kept else "rolled back"
        return f"<Change {self.name!r}: {fate}>"

    @property
    def _latest(self) -> Snapshot:
        return self._after or self._before.later()

    def _undo(self, after: Snapshot) -> None:
        from evoundo_engine.live.undoing import undo

        now = Snapshot(after.root, after.sight, after.extras)
        try:
            undo(self._before, after, now)
        except Conflict as conflict:
            if self._journal:
                self._journal.undid(now, conflict)
            raise
        except BaseException:  # such as Ctrl-C between two writes
            now.restore()
            raise
        self.undone = True
        if self._journal:
            self._journal.undid(now, None)

    def _settle(self, passed: bool, error: BaseException | None) -> None:
        try:
            self._after = self._before.later()
            self.kept = passed  # only now is there all that an undo needs
        finally:
            try:
                if not self.kept:
                    self._roll_back()
            finally:
                self._turn.release((lambda: setattr(self, "kept", False)) if self.kept else None)
        if self._journal:
            self._journal.settled(self._after, self.kept, error)

    def _roll_back(self) -> None:
        try:
            self._before.restore(self._after)
        except KeyboardInterrupt:  # a second Ctrl-C must not leave the harness half restored
            self._before.restore()
            raise
