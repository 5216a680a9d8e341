"""A ledger while its lock is held."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from evoundo_engine.ledger.files import SETTINGS_SUFFIXES, File, read_tracked
from evoundo_engine.ledger.history import Edit, History
from evoundo_engine.ledger.scope import Scope
from evoundo_engine.ledger.store import Store


class Session:
    def __init__(self, store: Store, scope: Scope, earlier_scope: Scope | None) -> None:
        self.store = store
        self.history = History(store)
        self.scope = scope
        self.earlier_scope = earlier_scope  # of the last record, if there was one

    @classmethod
    def start(cls, store: Store, folder: Path, include: Sequence[str] | None, user: bool) -> Self:
        stored = store.get("scope")
        earlier = Scope.loads(folder, stored) if stored else None
        return cls(store, Scope.choose(folder, include, user, earlier), earlier)

    def read(self, name: str) -> File:
        return read_tracked(self.scope.folder / name)

    def sides(self, edit: Edit) -> tuple[File, File]:
        return self.store.versions.load(edit.before), self.store.versions.load(edit.after)

    @property
    def tracked(self) -> list[str]:
        """The names of the files, as of the last record."""
        return [os.fsdecode(name) for (name,) in self.store.sql("SELECT name FROM files")]

    @property
    def settings(self) -> list[str]:
        """The tracked files in which an agent keeps its settings."""
        names = (name for name in self.tracked if name.endswith(SETTINGS_SUFFIXES))
        return [name for name in names if (rule := self.scope.rule_for(name)) and rule.role == "settings"]
