"""A harness folder to edit, with its ledger."""

import json
import os
import sqlite3
from contextlib import closing

from evoundo_engine import Ledger
from evoundo_engine.ledger.versions import Versions
from evoundo_engine.recording.storage import home

SETTINGS = ".claude/settings.json"
SECRET = "Zq81mXv0Lr7TtYw3Ka92"  # of no known shape: only where it is kept gives it away


def hooks(*commands):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]} for command in commands]}}


class Folder:
    def __init__(self, path, files=None, include=None):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.write(files or {})
        self.ledger = Ledger(path, include)
        assert self.ledger.record() is None

    def write(self, files):
        """A dict is written as JSON, and `None` deletes."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                content = json.dumps(content, indent=2) + "\n" if isinstance(content, dict) else content
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def change(self, files, message=""):
        self.write(files)
        return self.ledger.record(message)

    def settings(self, value):
        return self.change({SETTINGS: value})

    def text(self, name=SETTINGS):
        return (self.path / name).read_bytes().decode()

    def json(self, name=SETTINGS):
        return json.loads(self.text(name))

    def labels(self):
        return {entry.change.id: entry.label for entry in self.ledger.log(100)}

    def snapshot(self):
        """Every file, link and folder, with its mode."""
        return {
            str(path.relative_to(self.path)): os.readlink(path)  # noqa: PTH115
            if path.is_symlink()
            else (path.stat().st_mode, path.is_file() and path.read_bytes())
            for path in self.path.rglob("*")
        }


def all_that_is_stored():
    """Every byte under our home, and every version in it uncompressed."""
    stored = [path.read_bytes() for path in home().rglob("*") if path.is_file()]
    for path in home().rglob("*.sqlite3"):
        with closing(sqlite3.connect(path)) as connection:
            versions = Versions(connection)
            stored += [versions.content(blob) or b"" for (blob,) in connection.execute("SELECT id FROM blobs")]
    return b"\n".join(stored).decode(errors="replace")
