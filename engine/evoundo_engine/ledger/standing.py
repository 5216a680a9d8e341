"""Whether each change can still be undone. The answer comes from working the undo out, on today's files."""

from collections.abc import Sequence
from itertools import compress, count
from operator import ne
from typing import Final, Literal, NamedTuple

from evoundo_engine.errors import Conflict
from evoundo_engine.harness.merge import identical, merge
from evoundo_engine.harness.tree import ABSENT, Value
from evoundo_engine.ledger.files import File
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.plan import Blocked
from evoundo_engine.ledger.planning import Planner
from evoundo_engine.ledger.reversing import reverse
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.trees import tree_of
from evoundo_engine.ledger.versions import PURGE_MARK

_LARGE_BYTES: Final = 2**15  # from here, to work out a page of undos to the byte takes too long
_LONG_LIST: Final = 500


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
    entries = (_entry(Planner(session, disk, _foresee), change) for change in changes)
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


def _foresee(name: str, before: File, after: File, now: File) -> File:
    """`reverse`, but where the values of a large JSON file merge cleanly, `before` stands in for the spliced text."""
    is_plain = before[1:] == after[1:] == now[1:] and all(
        each.data and PURGE_MARK not in each.data for each in (before, after)
    )
    if is_plain and name.endswith(".json") and len(now.data or b"") > _LARGE_BYTES:
        base, ours, theirs = _narrowed(*(tree_of(file, "json") for file in (after, now, before)))
        if type(base) is type(ours) is type(theirs) is dict:
            merged = merge(base, ours, theirs)
            if not merged.conflicts and not identical(merged.value, ours):
                return before
    return reverse(name, before, after, now)


def _narrowed(base: Value, ours: Value, theirs: Value) -> tuple[Value, ...]:
    """Without the keys that the change left alone, or the start that a long list has in all three."""
    trees = base, ours, theirs
    if all(type(tree) is dict for tree in trees):
        keys = [
            key for key, old in theirs.items() if (new := base.get(key, ABSENT)) != old or type(new) is not type(old)
        ]
        rows = {key: _narrowed(*(tree.get(key, ABSENT) for tree in trees)) for key in [*keys, *base.keys() - theirs]}
        return tuple({key: row[side] for key, row in rows.items() if row[side] is not ABSENT} for side in range(3))
    if all(type(tree) is list and len(tree) > _LONG_LIST for tree in trees):
        shared = min(next(compress(count(), map(ne, base, other)), min(len(base), len(other))) for other in trees[1:])
        return tuple(tree[max(shared - 1, 0) :] for tree in trees)
    return trees
