"""The paper's gate on a real harness: a change stays only if its check passes and it can be undone."""

from collections.abc import Callable
from typing import NamedTuple

from evoundo_engine.ledger.cases import case_of
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.plan import Plan
from evoundo_engine.ledger.planning import Planner
from evoundo_engine.ledger.recorder import record
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.versions import outline
from evoundo_engine.ledger.writing import apply
from evoundo_engine.verifier.judging import verify


class Gate(NamedTuple):
    changes: list[Change]  # several, if a hook or a watcher recorded while the command ran
    objections: list[str]  # why they were not kept
    undo: Change | None = None


def guarded(ledger: Ledger, message: str, act: Callable[[], str | None], check: Callable[[], str | None]) -> Gate:
    """`act` and `check` each return what went wrong, if anything. If either raises, the change is taken back too."""
    with ledger.session() as session:
        record(session)
        start = len(session.history)
    known = ledger.survey().unkept
    try:
        failure = act()
        with ledger.session() as session:
            record(session, message)
            changes = session.history.since(start)
            verdicts = [verify(case_of(session, change)) for change in changes if not _unkept(change)]
            _plan(session, changes)  # raises if even the rest cannot be taken back
        obstacles = [text for change in changes for text in _unkept(change).values()]
        obstacles += [text for text in ledger.survey().unkept if text not in known]
        objections = [failure] if failure else []
        objections += [f"{text}: that cannot be undone, and is left as it is." for text in dict.fromkeys(obstacles)]
        objections += [verdict.message for verdict in verdicts if not verdict.admitted]
        if not objections and (failure := check()):
            objections = [failure]
    except BaseException:
        _take_back(ledger, start, message)
        raise
    return Gate(changes, objections, _take_back(ledger, start, message) if objections else None)


def _take_back(ledger: Ledger, start: int, message: str) -> Change | None:
    with ledger.session() as session:
        record(session, message)
        return apply(session, _plan(session, session.history.since(start)))


def _plan(session: Session, changes: list[Change]) -> Plan:
    """Undoes them all, but for the files of which there is no copy."""
    left = {name for change in changes for name in _unkept(change)}
    planner = Planner(session)
    for change in reversed(changes):
        planner.undo(change._replace(edits=[edit for edit in change.edits if edit.name not in left]))
    return planner.plan()


def _unkept(change: Change) -> dict[str, str]:
    reasons = {edit.name: outline(edit.after).unkept or outline(edit.before).unkept for edit in change.edits}
    return {name: f"{shown(name)} {reason}" for name, reason in reasons.items() if reason}
