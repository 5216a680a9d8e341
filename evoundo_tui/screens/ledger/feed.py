"""What the ledger's screen reads, kept up to date. Nothing here touches a widget."""

from collections.abc import Iterator, Sequence

from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.patches import Line as PatchLine
from evoundo_engine.ledger.patches import patch, patch_of_change
from evoundo_engine.ledger.plan import Blocked, Plan
from evoundo_engine.ledger.planning import plan_undo
from evoundo_engine.ledger.standing import Entry, entries_of
from evoundo_engine.ledger.watching import Watcher
from evoundo_tui.change_lines import effect_lines, patch_line, problem_lines, warnings
from evoundo_tui.widgets.lines import Line


class Feed:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._watcher: Watcher | None = None
        self._changes: list[Change] = []

    def news(self) -> list[Change] | None:
        """All the changes, newest first, if there are any that it has not told of."""
        is_first = self._watcher is None
        self._watcher = self._watcher or Watcher(self.ledger)
        recorded = self._watcher.poll()
        with self.ledger.session() as session:
            total = len(session.history)
            if total == len(self._changes) and not is_first:
                return None
            in_step = total == len(self._changes) + len(recorded)  # else it is the first look, or a past was imported
            self._changes = recorded[::-1] + self._changes if in_step else session.history.newest(total)
        return self._changes

    def entries(self, changes: Sequence[Change]) -> list[Entry]:
        with self.ledger.session() as session:
            return entries_of(session, [session.history.get(change.id) for change in changes])

    def details(self, change_id: int) -> list[Line]:
        with self.ledger.session() as session:
            change = session.history.get(change_id)
            (entry,) = entries_of(session, [change])
            lines = patch_of_change(session, change)
        reason: list[Line] = [[(entry.reason, "bad")]] if entry.reason else []
        return [*reason, *warnings(change, entry.came_back_in), *effect_lines(change), (), *map(patch_line, lines)]

    def overview(self) -> list[Line]:
        return list(self._overview())

    def plan(self, change_id: int, chain: bool, only: str | None) -> tuple[Plan, list[PatchLine]] | Blocked:
        with self.ledger.current() as session:
            try:
                plan = plan_undo(session, session.history.get(change_id), chain, only)
            except Blocked as blocked:
                return blocked
            return plan, patch(session, plan.files)

    def _overview(self) -> Iterator[Line]:
        survey = self.ledger.survey()
        yield from problem_lines(survey)
        yield [(survey.left_out, "dim")]
        for owner, names in survey.tracked.items():
            yield from ((), [(owner, "name")])
            yield from ([f"  {name}"] for name in names)
