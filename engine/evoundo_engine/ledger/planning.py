"""Works out an undo on today's files."""

from collections.abc import Callable

from evoundo_engine.documents.undo import TextConflict, restore_at
from evoundo_engine.errors import BadInput, Conflict
from evoundo_engine.harness.address import format_address, parse_address
from evoundo_engine.harness.tree import ABSENT, Path, lookup
from evoundo_engine.ledger.blockers import find_blocker
from evoundo_engine.ledger.effects import place_of
from evoundo_engine.ledger.files import NOTHING, File, is_shared, parents
from evoundo_engine.ledger.history import Change, Edit
from evoundo_engine.ledger.plan import Blocked, Plan
from evoundo_engine.ledger.references import References
from evoundo_engine.ledger.renaming import renamed_by, renames_settings
from evoundo_engine.ledger.reversing import Unrecoverable, checked, overlap, require_kept, reverse
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.trees import Addresses, syntax_among, tree_of
from evoundo_engine.ledger.veil import Veil
from evoundo_engine.ledger.versions import outline


def plan_undo(session: Session, change: Change, chain: bool, only: str | None) -> Plan:
    planner = Planner(session)
    if only is not None:
        planner.put_back(change, only)
        return planner.plan(f"put {only} back to before {change.id}")
    if change.undone_by is None:
        (planner.undo_chain if chain else planner.undo)(change)
    return planner.plan()


class Planner:
    """Takes changes out of a copy of the files in memory, one after another."""

    def __init__(
        self,
        session: Session,
        disk: dict[str, File] | None = None,
        reverse: Callable[[str, File, File, File], File] = reverse,
    ) -> None:
        self._session = session
        self._reverse = reverse
        self._disk = {} if disk is None else disk  # planners may share it
        self._files: dict[str, File] = {}
        self._undone: dict[int, Change] = {}  # by position
        self._references = References(session, self._current, self._undone)

    def undo(self, change: Change) -> None:
        """Takes out all of the change, or none and raises `Conflict`."""
        if change.purged:
            raise Conflict(f"Change {change.id} was purged, so it cannot be undone.")
        relinked = {edit.name for edit in change.edits if outline(edit.before).link != outline(edit.after).link}
        for swapped in relinked.intersection(above for name in change.files for above in parents(name)):
            raise Conflict(f"Change {change.id} cannot be undone: it swapped a folder and a link at {shown(swapped)}.")
        results, addresses, blockers, reasons = {}, [], [], []
        for edit in change.edits:
            try:
                results[edit.name] = self._reversed(change, edit)
            except Unrecoverable as error:
                raise Conflict(f"Change {change.id} cannot be undone: {error}", change.addresses) from None
            except TextConflict as error:
                why, *where = self._masked(edit, error)
                blocker = find_blocker(self._session, change, edit, error.paths, self._undone)
                addresses += where
                blockers += [blocker.id] if blocker else []
                cause = f"was changed again by change {blocker.id}." if blocker else f"is in the way. {why}"
                more = f" and {len(where) - 3:,} more" if len(where) > 3 else ""
                reasons.append(f"{', '.join(where[:3])}{more} in {shown(edit.name)} {cause}")
        for dangling in () if reasons else self._references.broken_by(change, results):
            blockers.append(dangling.blocker)
            reasons.append(dangling.sentence)
        if reasons:
            message = f"Change {change.id} cannot be undone: " + "\n".join(reasons)
            raise Blocked(message, addresses, list(dict.fromkeys(blockers)))
        self._files |= results
        self._undone[change.position] = change

    def undo_chain(self, change: Change) -> None:
        """Takes out the change, and first each later one that is in its way."""
        history, members = self._session.history, {change.position}
        while waiting := self._undo_with_blockers([history.at(position) for position in sorted(members)]):
            # Blockers that came out in another order than they went in can leave an overlap that none is to blame
            # for. Newest first mends that, or else taking out every later edit of the same files must.
            more = {*self._undone, *(each.position for each in waiting)}
            if more == members:
                stuck = waiting[-1]
                more |= {row[0] for name in stuck.files for row in history.later_versions(name, stuck.position)}
            if more == members:
                self.undo(waiting[-1])  # which raises
            members = more
            self._files.clear()
            self._undone.clear()

    def put_back(self, change: Change, address: str) -> None:
        """Gives one address, or one file, the value that it had before the change, whatever came later."""
        targets = [(edit, ()) for edit in change.edits if address in (edit.name, shown(edit.name))]
        for edit, path in targets or self._located(change, parse_address(address)):
            before, now = self._session.sides(edit)[0], self._now(edit)
            require_kept(edit.name, before, now)
            if path:
                text = restore_at(syntax_among(edit.name, before, now), now.text or "", before.text or "", path)
                before = File(text.encode(), now.mode or before.mode, now.link)
            self._files[edit.name] = checked(edit.name, now, before)

    def plan(self, message: str = "") -> Plan:
        changes = list(self._undone.values())
        ids = [change.id for change in changes]
        files = {name: (self._disk[name], file) for name, file in self._files.items() if file != self._disk[name]}
        folders = {name: mode for change in changes for name, mode in change.folders.items()}
        listed = ", ".join(map(str, ids)) if len(ids) < 8 else f"{ids[-1]} and {len(ids) - 1:,} later changes"
        return Plan(message or f"undo {listed}", ids, files, folders)

    def _undo_with_blockers(self, waiting: list[Change]) -> list[Change]:
        """Works from the end of `waiting`, and returns what is left of it when one is blocked by no known change."""
        while waiting:
            try:
                self.undo(waiting[-1])
                waiting.pop()
            except Blocked as blocked:
                if not blocked.blockers:
                    break
                waiting.append(self._session.history.get(blocked.blockers[0]))
        return waiting

    def _reversed(self, change: Change, edit: Edit) -> File:
        before, after = self._session.sides(edit)
        now = self._now(edit)
        result = self._reverse(edit.name, before, after, now)
        if before == NOTHING != result and renames_settings(change):
            raise TextConflict("It was edited under its new name, and would be split in two.")
        if before == NOTHING == now and (later := renamed_by(self._session, change, edit.name, self._undone)):
            message = f"Change {change.id} cannot be undone: {shown(edit.name)} was renamed by change {later.id}."
            raise Blocked(message, [], [later.id])
        return result

    def _now(self, edit: Edit) -> File:
        if not self._session.scope.tracks(edit.name, outline(edit.before), outline(edit.after)):
            raise Unrecoverable(f"{shown(edit.name)} is no longer tracked.")
        if (file := self._current(edit.name)).unkept and is_shared(edit.name):
            raise Unrecoverable(f"{shown(edit.name)} holds a login, and must be mended first: {file.unkept}.")
        return file

    def _current(self, name: str) -> File:
        if name not in self._disk:
            try:
                self._disk[name] = self._session.read(name)
            except BadInput as error:
                self._disk[name] = File(unkept=str(error))
        return self._files.get(name, self._disk[name])

    def _located(self, change: Change, address: Path) -> list[tuple[Edit, Path]]:
        found = []
        for edit in change.edits:
            versions = (*self._session.sides(edit), self._now(edit))
            trees = [tree_of(file, syntax_among(edit.name, *versions)) for file in versions]
            for path in Addresses(self._session.scope, edit.name).paths_at(address):
                is_there = not path or any(lookup(tree, path) is not ABSENT for tree in trees)
                if is_there and overlap([place_of(path, *trees)], edit.places):
                    found.append((edit, path))
        if not found:
            raise BadInput(f"Change {change.id} did not touch {format_address(address)}.")
        return found

    def _masked(self, edit: Edit, conflict: TextConflict) -> list[str]:
        """Its message, and then its addresses."""
        addresses = Addresses(self._session.scope, edit.name)
        veil = Veil().add(edit.name, *self._session.sides(edit))
        return veil.mask([str(conflict), *(format_address(addresses.of(path)) for path in conflict.paths)])
