"""The ledger of a real harness folder. Each method imports what it needs, so that `record` stays quick."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from evoundo_engine.errors import BadInput
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.locating import project_of, store_path
from evoundo_engine.ledger.recorder import record
from evoundo_engine.ledger.scope import Scope, checked_patterns, shown
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.store import open_store
from evoundo_engine.recording.storage import private_folder

if TYPE_CHECKING:
    from evoundo_engine.language.case import Case
    from evoundo_engine.ledger.plan import Plan
    from evoundo_engine.ledger.purging import Purged
    from evoundo_engine.ledger.standing import Entry
    from evoundo_engine.ledger.survey import Survey


class Ledger:
    """The changes to one folder's harness. Threads and processes may share it.

    With no `folder`, it covers the project around the working directory, and the user's own agent folders too.
    `include` adds glob patterns to what the profiles track; the ledger remembers them. `store` is a folder.
    """

    def __init__(
        self,
        folder: str | PathLike[str] | None = None,
        include: Iterable[str] | None = None,
        store: str | PathLike[str] | None = None,
    ) -> None:
        self.folder = project_of(Path.cwd()) if folder is None else Path(folder).expanduser().resolve()
        self._user = folder is None
        self._include = None if include is None else checked_patterns(include)
        self._store = None if store is None else Path(store).expanduser().resolve()
        self.path = store_path(self.folder, self._store)
        if self._store == self.folder:
            raise BadInput(f"{store}: the store must be outside the harness.")
        if self._store and self._store.is_file():
            raise BadInput(f"{store}: the store must be a folder.")
        if not self.folder.is_dir() and (self.folder.exists() or not self.exists):
            raise BadInput(f"{folder}: {'it is not a folder' if self.folder.exists() else 'there is no such folder'}.")

    @property
    def exists(self) -> bool:
        """Whether anything was ever recorded."""
        return self.path.exists()

    def record(self, message: str = "") -> Change | None:
        """Stores what changed since the last time. The first call takes the baseline, and returns `None`."""
        with self.session() as session:
            return record(session, message or "")

    def undo(self, change_id: int | str, *, chain: bool = False, only: str | None = None) -> Change | None:
        """Takes back one change, and keeps the later ones. Returns the undo, or `None` if nothing was left to undo.

        Raises `Conflict`, with no file touched, if later work overlaps. Then `chain` takes that work back too, and
        `only` puts a single address or file back to what it was before the change.
        """
        from evoundo_engine.ledger.planning import plan_undo
        from evoundo_engine.ledger.writing import apply

        with self.current() as session:
            return apply(session, plan_undo(session, session.history.get(change_id), chain, only))

    def plan(self, change_id: int | str, *, chain: bool = False, only: str | None = None) -> Plan:
        """What `undo` would write."""
        from evoundo_engine.ledger.planning import plan_undo

        with self.current() as session:
            return plan_undo(session, session.history.get(change_id), chain, only)

    def apply(self, plan: Plan) -> Change | None:
        """Writes a plan, or raises `Conflict` if one of its files has changed since it was made."""
        from evoundo_engine.ledger.writing import apply

        with self.current() as session:
            return apply(session, plan)

    def log(self, count: int = 20, skip: int = 0) -> list[Entry]:
        """The newest changes, each with whether it can still be undone."""
        from evoundo_engine.ledger.standing import entries_of

        with self.current() as session:
            return entries_of(session, session.history.newest(count, skip))

    def case(self, change_id: int | str) -> Case:
        """The change as a case, with its witness, recovery and contract. It holds any secrets whole."""
        from evoundo_engine.ledger.cases import case_of

        with self.current() as session:
            return case_of(session, session.history.get(change_id))

    def recording(self, change_id: int | str) -> Path:
        """Writes an automatic recording of that case being judged, for the debugger. Its secrets are masked."""
        from evoundo_engine.ledger.cases import write_recording

        with self.current() as session:
            return write_recording(session, session.history.get(change_id))

    def survey(self) -> Survey:
        """What is tracked, and what is wrong with it. It records nothing."""
        from evoundo_engine.ledger.survey import survey

        if not self.exists:
            return survey(Scope.choose(self.folder, self._include, self._user, None))
        with self.session() as session:
            return survey(session.scope)

    def import_git(self) -> list[Change]:
        """Takes the folder's commits from before the ledger began as its past."""
        from evoundo_engine.ledger.importing import import_git

        self.record()
        with self.current() as session:
            return import_git(session)

    def import_copy(self, copy: str | PathLike[str], name: str | None = None) -> list[Change]:
        """Takes an older copy as the past of the tracked file `name`, or of the one that its own name suggests."""
        from evoundo_engine.ledger.importing import import_copy

        self.record()
        with self.current() as session:
            return import_copy(session, Path(copy).expanduser(), name)

    def purge(self, change_id: int | str) -> Purged:
        """Erases what the change wrote and removed, from every ledger in the store and from automatic recordings."""
        from evoundo_engine.ledger.purging import content_of, purge

        with self.current() as session:
            content = content_of(session, session.history.get(change_id))
        return purge(self.path, content)

    @contextmanager
    def current(self) -> Iterator[Session]:
        """A session of a ledger that exists, in which all edits so far are recorded."""
        if not self.exists:
            raise BadInput(f"{shown(str(self.folder))} has no history yet. Start one with `record` or `import`.")
        with self.session() as session:
            record(session)
            yield session

    @contextmanager
    def session(self) -> Iterator[Session]:
        """Holds the lock, and first takes back any undo that a crash cut short."""
        if not self.exists:
            store = self._store or private_folder("ledgers")
            store.mkdir(0o700, parents=True, exist_ok=True)
            if not any(store.iterdir()):
                store.chmod(0o700)
        with open_store(self.path) as opened:
            session = Session.start(opened, self.folder, self._include, self._user)
            if opened.get("journal"):
                from evoundo_engine.ledger.writing import recover

                recover(session)
            yield session
