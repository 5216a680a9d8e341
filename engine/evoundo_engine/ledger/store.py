"""One ledger's SQLite file: its schema, its lock, and its few single values."""

import fcntl
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Final

from evoundo_engine.errors import BadInput, SystemFault
from evoundo_engine.ledger.versions import Versions

FORMAT_VERSION: Final = 1
SUFFIX: Final = ".sqlite3"

# Names are bytes, since a file's name need not be UTF-8. `position` orders changes in time: an imported one has a new
# id, but a position before all others.
_SCHEMA: Final = f"""
BEGIN;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE blobs (
    id INTEGER PRIMARY KEY, digest BLOB UNIQUE NOT NULL, base INTEGER, depth INTEGER NOT NULL, data BLOB
);
CREATE TABLE files (name BLOB PRIMARY KEY, signature TEXT NOT NULL, version TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE changes (
    position INTEGER PRIMARY KEY, id INTEGER UNIQUE NOT NULL, time REAL NOT NULL, message TEXT NOT NULL,
    undoes TEXT NOT NULL, brings_back TEXT NOT NULL, folders TEXT NOT NULL, undone_by INTEGER, purged INTEGER NOT NULL
);
CREATE INDEX undone_changes ON changes (position) WHERE undone_by IS NOT NULL;
CREATE INDEX returns ON changes (position) WHERE brings_back != '[]';
CREATE TABLE edits (
    position INTEGER, name BLOB, before TEXT NOT NULL, after TEXT NOT NULL, places TEXT NOT NULL, effects TEXT NOT NULL,
    PRIMARY KEY (position, name)
);
CREATE INDEX edits_of_a_file ON edits (name, position);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Store:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self.sql = connection.execute
        self.connection = connection
        self.versions = Versions(connection)

    def get(self, key: str) -> str | None:
        return next((value for (value,) in self.sql("SELECT value FROM meta WHERE key = ?", (key,))), None)

    def put(self, key: str, value: str) -> None:
        if value != self.get(key):
            self.sql("REPLACE INTO meta VALUES (?, ?)", (key, value))

    def drop(self, key: str) -> None:
        self.sql("DELETE FROM meta WHERE key = ?", (key,))


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """Holds the ledger's lock, which the system releases if the process dies. Commits unless there is an exception."""
    with os.fdopen(os.open(path.with_suffix(".lock"), os.O_CREAT | os.O_RDWR, 0o600)) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            path.touch(0o600)  # SQLite gives its journal the same mode
        with connected(path) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA temp_store = MEMORY")
            if not _version(path, connection):
                connection.executescript(_SCHEMA)
            yield Store(path, connection)
            connection.commit()


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as connection:
            yield connection
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:  # its columns hold JSON
        raise SystemFault(f"{path}: the ledger cannot be used: {error}.") from error


def _version(path: Path, connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise BadInput(f"{path}: this ledger has format {version}, which needs a newer evoundo-tui.")
    return version
