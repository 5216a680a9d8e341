"""Writes a plan to the folder, wholly or not at all.

The plan goes into the store's journal first. Each new file is then staged beside its target and renamed over it. The
transaction that records the undo clears the journal, so a journal that is found later belongs to an undo that did not
finish, and is taken back.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from stat import S_IMODE

from evoundo_engine.errors import BadInput, Conflict
from evoundo_engine.ledger.files import NOTHING, File, is_shared, parents, read_whole
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.patterns import STAGED_SUFFIX
from evoundo_engine.ledger.plan import Plan
from evoundo_engine.ledger.recorder import record
from evoundo_engine.ledger.reversing import reverse
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.staging import Write, stage
from evoundo_engine.ledger.versions import NO_VERSION


def apply(session: Session, plan: Plan) -> Change | None:
    if not plan.files:
        return None
    writes = _writes(session, plan)
    save, folder = session.store.versions.save, session.scope.folder
    journal = {
        "files": [
            (name, version := save(old, NO_VERSION), save(new, version)) for name, (old, new) in plan.files.items()
        ],
        "folders": {name: _folder_mode(folder / name) for name in plan.folders},
    }
    _note(session, journal, writes)
    try:
        _carry_out(folder, writes, plan.folders)
        return record(session, plan.message, written=plan)
    except BaseException:
        session.store.connection.rollback()
        recover(session)
        raise


def recover(session: Session) -> None:
    """Takes back what an unfinished undo wrote, and keeps any edit made since."""
    if not (text := session.store.get("journal")):
        return
    journal, load = json.loads(text), session.store.versions.load
    for staged in filter(os.path.lexists, journal["staged"]):
        Path(staged).unlink()
    files = {}
    for name, old, new in journal["files"]:
        with suppress(Conflict, BadInput):  # someone has written over it, which the next record will show
            now = session.read(name)
            if (file := reverse(name, load(old), load(new), now)) != now:
                _writes(session, Plan("", [], {name: (now, file)}, journal["folders"]))
                files[name] = (now, file)
    writes = _writes(session, Plan("", [], files, journal["folders"]))
    _note(session, journal, writes)
    _carry_out(session.scope.folder, writes, journal["folders"])
    session.store.drop("journal")
    session.store.connection.commit()


def _note(session: Session, journal: Mapping[str, object], writes: list[Write]) -> None:
    session.store.put("journal", json.dumps({**journal, "staged": [str(write.staged) for write in writes]}))
    session.store.connection.commit()


def _writes(session: Session, plan: Plan) -> list[Write]:
    writes: dict[Path, Write] = {}
    leaving = {(session.scope.folder / name).resolve() for name, mode in plan.folders.items() if mode is None}
    for name, (old, new) in plan.files.items():
        path = session.scope.folder / name
        if session.read(name) != old:
            raise _changed(name)
        if is_shared(name):
            from evoundo_engine.ledger.shared import with_part

            old = read_whole(path)
            new = with_part(path.name, old, new)
        if old.link == new.link:
            target, old, new = Path(os.path.realpath(path)), old._replace(link=""), new._replace(link="")
        else:
            target, old, new = path.parent.resolve() / path.name, _itself(old), _itself(new)
        # Behind a link that comes or goes, a path means one file before the undo and another after it.
        if (_folder_mode(target) and target not in leaving) or (
            NOTHING in (old, new) and any(map(plan.relinks, parents(name)))
        ):
            raise Conflict(f"A folder or a link now stands in the way of {shown(name)}. Nothing was changed.")
        if target.exists() and not (target.is_symlink() or target.is_dir() or target.is_file()):
            raise Conflict(f"A pipe, socket or device now stands at {shown(name)}. Nothing was changed.")
        nearest = next(above for above in target.parents if above.is_dir())
        write = Write(name, target, nearest / f".{os.urandom(6).hex()}{STAGED_SUFFIX}", old, new)
        if writes.setdefault(target, write).new != new:
            raise Conflict(f"{shown(name)} and {shown(writes[target].name)} are one file, with two different pasts.")
    return list(writes.values())


def _carry_out(root: Path, writes: list[Write], folders: Mapping[str, int | None]) -> None:
    stage(writes)
    for write in writes:
        _require_unchanged(write)
    # Removals go first, since a folder may have to make way for a file, or a file for a folder.
    for write in writes:
        if write.new == NOTHING:
            _require_unchanged(write)
            write.target.unlink()
    modes = {root / name: mode for name, mode in folders.items()}
    for folder in sorted(modes, reverse=True):
        if modes[folder] is None:
            with suppress(OSError):  # it holds something else
                folder.rmdir()
    for folder in sorted(modes):
        if (mode := modes[folder]) is not None and not os.path.lexists(folder):
            folder.mkdir(mode, parents=True)
            folder.chmod(mode)
    for write in writes:
        if write.new != NOTHING:
            write.target.parent.mkdir(parents=True, exist_ok=True)
            _require_unchanged(write)
            write.staged.replace(write.target)
    for folder in {above for write in writes for above in (write.target.parent, write.staged.parent) if above.is_dir()}:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _require_unchanged(write: Write) -> None:
    if _itself(read_whole(write.target)) != write.old:
        raise _changed(write.name)


def _changed(name: str) -> Conflict:
    return Conflict(f"{shown(name)} changed during the undo, so nothing was undone. Try again.")


def _itself(file: File) -> File:
    return File(link=file.link) if file.link else file


def _folder_mode(path: Path) -> int | None:
    return S_IMODE(path.stat().st_mode) if path.is_dir() and not path.is_symlink() else None
