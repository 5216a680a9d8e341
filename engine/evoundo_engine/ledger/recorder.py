"""Compares the folder with its last record, and stores the difference as a change."""

import json
import os
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from evoundo_engine.errors import BadInput
from evoundo_engine.ledger.files import NOTHING, is_shared, parents
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.scanning import Scan
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.versions import NO_VERSION, Version, outline

if TYPE_CHECKING:
    from evoundo_engine.ledger.plan import Plan

Pairs = dict[str, tuple[Version, Version]]


def record(session: Session, message: str = "", written: Plan | None = None) -> Change | None:
    """With `written`, records just what that plan wrote: any edit made meanwhile is left for a change of its own."""
    store, scan = session.store, Scan(session.scope)
    pairs = _update_files(session, scan, written)
    folders = json.dumps(scan.folders, sort_keys=True)
    change = None
    if pairs:
        from evoundo_engine.ledger.describing import describe

        was = json.loads(store.get("folders") or "{}")
        above = {str(session.scope.folder), *(folder for name in pairs for folder in parents(name))}
        moved = {folder: was.get(folder) for folder in sorted(above) if (folder in was) != (folder in scan.folders)}
        number = len(session.history) + 1
        blank = Change(number, time.time(), message, [], number, written.undoes if written else [], folders=moved)
        change = describe(session, blank, pairs)
        session.history.add(change)
    if not session.earlier_scope:
        store.put("started", str(time.time()))
    store.put("folder", json.dumps(str(session.scope.folder)))
    store.put("folders", folders)
    store.put("scope", session.scope.dumps())
    session.earlier_scope = session.scope
    if written:
        store.drop("journal")
    store.connection.commit()
    return change


def _update_files(session: Session, scan: Scan, written: Plan | None) -> Pairs:
    """Brings the table of files up to date, and returns the versions before and after of those that changed."""
    sql, earlier = session.store.sql, session.earlier_scope
    known = {os.fsdecode(name): (signature, version) for name, signature, version in sql("SELECT * FROM files")}
    suspects = [name for name, signature in scan.signatures.items() if known.get(name, ("",))[0] != signature]
    suspects += [name for name in known.keys() - scan.signatures if scan.blind.isdisjoint([name, *parents(name)])]
    pairs: Pairs = {}
    for name in sorted({*suspects, *(written.files if written else ())}):
        old_signature, old = known.get(name, ("", NO_VERSION))
        signature = "" if written or name in scan.fresh else scan.signatures.get(name, "")
        try:
            file = session.read(name) if name in scan.signatures else NOTHING
        except BadInput:  # a login that cannot be told from the rest: the last version stands
            continue
        if written:
            if name in written.files and not written.relinks(name) and not is_shared(name):
                file = written.files[name][1]
            elif not (name in written.files or file.link or any(map(written.relinks, parents(name)))):
                continue
        new = session.store.versions.save(file, old)
        if file == NOTHING and name not in scan.signatures:
            sql("DELETE FROM files WHERE name = ?", (os.fsencode(name),))
        elif (signature, new) != (old_signature, old):
            sql("REPLACE INTO files VALUES (?, ?, ?)", (os.fsencode(name), signature, new))
        pairs[name] = (old if old == new else session.store.versions.unpurged(old, new), new)
    if not earlier:
        return {}
    # A file that enters or leaves the scope was neither created nor deleted.
    return {
        name: pair
        for name, pair in _without_linked(pairs).items()
        if all(scope.tracks(name, *map(outline, pair)) for scope in (earlier, session.scope))
    }


def _without_linked(pairs: Mapping[str, tuple[Version, Version]]) -> Pairs:
    """When a link to a folder comes or goes, the files behind it do not: they belong to its target."""
    links = {name: (outline(old).link, outline(new).link) for name, (old, new) in pairs.items() if old != new}
    relinked = {name: (old, new) for name, (old, new) in links.items() if old != new}
    kept = {}
    for name, (old, new) in pairs.items():
        for was_link, is_link in filter(None, map(relinked.get, parents(name) if relinked else ())):
            old, new = NO_VERSION if was_link else old, NO_VERSION if is_link else new
        if old != new:
            kept[name] = (old, new)
    return kept
