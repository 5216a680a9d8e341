"""Whether each change can still be undone. The answer comes from working the undo out, on today's files."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from evoundo_engine.errors import Conflict
from evoundo_engine.ledger.files import File
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.plan import Blocked
from evoundo_engine.ledger.planning import Planner
from evoundo_engine.ledger.session import Session


class Entry(NamedTuple):
    change: Change
    state: Literal["undoable", "blocked", "undone", "gone", "purged", "unrecoverable"]
    blockers: Sequence[int] = ()
    reason: str = ""  # why it cannot be undone
    came_back_in: int | None = None

    @property
    def label(self) -> str:
        return {
            "undoable": "can be undone",
            "blocked": f"blocked by {', '.join(map(str, self.blockers)) or 'later edits'}",
            "undone": f"undone by {self.change.undone_by}",
            "gone": "nothing left to undo",
            "purged": "purged",
            "unrecoverable": "cannot be undone",
        }[self.state]


def entries_of(session: Session, changes: Sequence[Change]) -> list[Entry]:
    disk: dict[str, File] = {}
    returns = session.history.returns(min((change.position for change in changes), default=0))
    entries = (_entry(Planner(session, disk), change) for change in changes)
    return [entry._replace(came_back_in=returns.get(entry.change.id)) for entry in entries]


def _entry(planner: Planner, change: Change) -> Entry:
    if change.purged or change.undone_by is not None:
        return Entry(change, "purged" if change.purged else "undone")
    try:
        planner.undo(change)
    except Blocked as blocked:
        return Entry(change, "blocked", blocked.blockers, str(blocked))
    except Conflict as conflict:
        return Entry(change, "unrecoverable", reason=str(conflict))
    return Entry(change, "undoable" if planner.plan().files else "gone")
