"""The changes in a store, and which of them stand undone."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from evoundo_engine.errors import BadInput
from evoundo_engine.ledger.store import Store
from evoundo_engine.ledger.versions import NO_VERSION, Version


class Effect(NamedTuple):
    """One thing that a change did to a file. The address is masked."""

    kind: str  # added, removed, changed or moved
    address: str
    note: str = ""


class Edit(NamedTuple):
    """What a change did to one file."""

    name: str
    before: Version
    after: Version
    places: Sequence[str]  # where it may overlap another edit; see `effects.place_of`
    effects: Sequence[Effect]


class Change(NamedTuple):
    id: int
    time: float
    message: str
    edits: Sequence[Edit]
    position: int
    undoes: Sequence[int] = ()
    brings_back: Sequence[int] = ()  # changes that stood undone, and whose values it wrote again
    folders: Mapping[str, int | None] = {}  # each that it made or removed, with the mode that it had before
    undone_by: int | None = None
    purged: bool = False

    @property
    def files(self) -> list[str]:
        return [edit.name for edit in self.edits]

    def edit_of(self, name: str) -> Edit:
        return next(edit for edit in self.edits if edit.name == name)

    @property
    def addresses(self) -> list[str]:
        return list(dict.fromkeys(effect.address for edit in self.edits for effect in edit.effects))


class History:
    def __init__(self, store: Store) -> None:
        self._sql = store.sql

    def __len__(self) -> int:
        """Which is also the highest id."""
        return self._sql("SELECT max(id) FROM changes").fetchone()[0] or 0

    def get(self, change_id: int | str) -> Change:
        number = str(change_id).strip().removeprefix("#")
        if number.isdecimal() and len(number) < 19:
            for change in self._select("id = ?", int(number)):
                return change
        known = f"Ids run from 1 to {len(self)}" if len(self) else "None is recorded yet"
        raise BadInput(f"There is no change {change_id}. {known}.")

    def at(self, position: int) -> Change:
        return next(self._select("position = ?", position))

    def newest(self, count: int, skip: int = 0) -> list[Change]:
        return list(self._select("1 ORDER BY position DESC LIMIT ? OFFSET ?", count, skip))

    def oldest(self) -> Change | None:
        return next(self._select("1 ORDER BY position LIMIT 1"), None)

    def since(self, change_id: int) -> list[Change]:
        """Those recorded after that one, oldest first."""
        return list(self._select("id > ? AND position > 0 ORDER BY id", change_id))

    def undone(self, name: str, count: int) -> list[Change]:
        """The newest changes to a file that stand undone."""
        touches = "EXISTS (SELECT 1 FROM edits WHERE edits.position = changes.position AND name = ?)"
        return list(
            self._select(
                f"undone_by IS NOT NULL AND {touches} ORDER BY position DESC LIMIT ?", os.fsencode(name), count
            )
        )

    def returns(self, position: int) -> dict[int, int]:
        """For each change that came back after `position`, the last change that brought it back."""
        rows = self._sql("SELECT id, brings_back FROM changes WHERE position > ? AND brings_back != '[]'", (position,))
        return {returned: change_id for change_id, ids in rows for returned in json.loads(ids)}

    def earliest(self, name: str) -> Version:
        """The oldest version of a file that the ledger knows."""
        first = "SELECT before FROM edits WHERE name = :name ORDER BY position LIMIT 1"
        query = f"SELECT coalesce(({first}), (SELECT version FROM files WHERE name = :name), :none)"
        version: Version = self._sql(query, {"name": os.fsencode(name), "none": NO_VERSION}).fetchone()[0]
        return version

    def edited_after(self, position: int) -> list[str]:
        rows = self._sql("SELECT DISTINCT name FROM edits WHERE position > ?", (position,))
        return [os.fsdecode(name) for (name,) in rows]

    @cached_property
    def deletions(self) -> dict[str, int]:
        """For each file that was ever deleted, the position at which it last was. Cached, as it reads every edit."""
        rows = self._sql("SELECT name, position FROM edits WHERE after = ?", (NO_VERSION,))
        return {os.fsdecode(name): position for name, position in sorted(rows)}

    def later_versions(self, name: str, position: int) -> Iterator[tuple[int, Version, Version]]:
        """Newest first."""
        query = "SELECT position, before, after FROM edits WHERE name = ? AND position > ? ORDER BY position DESC"
        return self._sql(query, (os.fsencode(name), position))

    def later_places(self, name: str, position: int, cancelled: bool) -> Iterator[tuple[int, list[str]]]:
        """The position and places of later edits of a file, oldest first: those that cancel out, or the others."""
        rows = self._sql(
            "SELECT position, places, id, undone_by FROM edits JOIN changes USING (position)"
            " WHERE name = ? AND position > ? ORDER BY position",
            (os.fsencode(name), position),
        )
        undos = set()
        for later, places, change_id, undone_by in rows:
            if change_id not in undos:
                undos.add(undone_by)
            if cancelled == (undone_by is not None or change_id in undos):
                yield later, json.loads(places)

    def add(self, change: Change) -> None:
        vars(self).pop("deletions", None)
        lists = map(json.dumps, (change.undoes, change.brings_back, change.folders))
        row = (change.position, change.id, change.time, change.message, *lists)
        self._sql("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, NULL, 0)", row)
        for name, before, after, places, effects in change.edits:
            edit = (change.position, os.fsencode(name), before, after, json.dumps(places), json.dumps(effects))
            self._sql("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?)", edit)
        self._mark(change.brings_back, None)
        self._mark_undone(change)

    def _mark_undone(self, undo: Change) -> None:
        """To undo an undo brings its changes back, and if those are undos, they take effect again."""
        pending = [(change_id, undo.id) for change_id in undo.undoes][::-1]
        while pending:
            change_id, by = pending.pop()
            self._mark([change_id], by)
            for returned in map(self.get, self.get(change_id).undoes):
                self._mark([returned.id], None)
                pending += [(each, returned.id) for each in returned.undoes]

    def _mark(self, ids: Iterable[int], undone_by: int | None) -> None:
        for change_id in ids:
            self._sql("UPDATE changes SET undone_by = ? WHERE id = ?", (undone_by, change_id))

    def _select(self, condition: str, *values: Any) -> Iterator[Change]:
        rows = self._sql(f"SELECT * FROM changes WHERE {condition}", values).fetchall()
        for position, change_id, time, message, *lists, undone_by, purged in rows:
            undoes, brings_back, folders = map(json.loads, lists)
            edits = [
                Edit(os.fsdecode(name), before, after, json.loads(places), [Effect(*e) for e in json.loads(effects)])
                for _, name, before, after, places, effects in self._sql(
                    "SELECT * FROM edits WHERE position = ? ORDER BY name", (position,)
                )
            ]
            yield Change(
                change_id, time, message, edits, position, undoes, brings_back, folders, undone_by, bool(purged)
            )
