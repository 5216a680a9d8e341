"""Records a folder's changes as they happen. It polls: a walk is cheap, and works on every file system and link."""

from typing import Final

from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.recorder import record
from evoundo_engine.ledger.scanning import Scan

POLL_SECONDS: Final = 0.4
_PATIENCE: Final = 12  # polls; a file that never rests is recorded all the same


class Watcher:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        with ledger.session() as session:
            self._told = len(session.history)
            record(session)
        self._seen: dict[str, str] = {}
        self._unrecorded_polls = 0

    def poll(self) -> list[Change]:
        """The changes since the last poll, whoever recorded them. Edits count as one until the folder is at rest."""
        with self._ledger.session() as session:
            scan = Scan(session.scope)
            moving = scan.signatures != self._seen or bool(scan.fresh)
            self._seen = scan.signatures
            self._unrecorded_polls += moving
            if self._unrecorded_polls > (_PATIENCE if moving else 0):
                record(session)
                self._unrecorded_polls = 0
            changes = session.history.since(self._told)
            self._told = len(session.history)
        return changes
