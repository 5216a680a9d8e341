"""Finds the tracked files, and tells from their status alone which of them cannot have changed."""

# This runs after every tool call, and pathlib would double its cost.
# ruff: noqa: PTH110, PTH112, PTH115, PTH116, PTH208

import os
import time
from pathlib import Path
from stat import S_IMODE, S_ISDIR, S_ISLNK, S_ISREG
from typing import Final

from evoundo_engine.errors import BadInput
from evoundo_engine.ledger.files import leads_to_login
from evoundo_engine.ledger.patterns import Matcher
from evoundo_engine.ledger.scope import Scope
from evoundo_engine.recording.storage import home

MAX_ENTRIES: Final = 200_000  # files and folders; the largest real harnesses have a few thousand

# An edit within one tick of the file system's clock leaves the times as they were. Whole seconds mean a coarse clock.
_FINE_TICK_NS: Final = 50_000_000
_COARSE_TICK_NS: Final = 2_000_000_000


class Scan:
    """One walk of a scope. It follows links, and lists each link to a folder among the files."""

    def __init__(self, scope: Scope) -> None:
        self.signatures: dict[str, str] = {}
        self.fresh: set[str] = set()  # written so lately that the next edit could keep the signature
        self.folders: dict[str, int] = {}  # with their modes
        self.blind: set[str] = set()  # what could not be looked at
        self._scope = scope
        self._started = time.time_ns()
        ours = filter(os.path.isdir, (home() / "ledgers", home() / "recordings"))  # never tracked, wherever they lie
        self._closed = {(status.st_dev, status.st_ino) for status in map(os.stat, ours)}
        if os.path.isdir(scope.folder):
            self.folders[str(scope.folder)] = S_IMODE(os.stat(scope.folder).st_mode)
        for base, matcher in scope.matchers.items():
            if os.path.isdir(base):
                self._enter(base, os.stat(base), matcher)

    def _enter(self, prefix: str, status: os.stat_result, matcher: Matcher) -> None:
        identity = (status.st_dev, status.st_ino)
        if identity in self._closed:
            return
        if len(self.signatures) + len(self.folders) > MAX_ENTRIES:
            raise BadInput(f"{self._scope.folder}: more than {MAX_ENTRIES:,} files match. Narrow the patterns.")
        try:
            names = os.listdir(prefix) if matcher.names is None else matcher.names
        except FileNotFoundError, NotADirectoryError:
            return
        except PermissionError:
            self.blind.add(self._scope.name_of(prefix[:-1]))
            return
        self._closed.add(identity)  # a link may lead back here
        for name in names:
            inner = matcher.step(name)
            if inner.rule or inner.names != []:
                self._visit(prefix + name, inner)
        self._closed.remove(identity)

    def _visit(self, path: str, matcher: Matcher) -> None:
        name = self._scope.name_of(path)
        try:
            status = os.lstat(path)
            link = os.readlink(path) if S_ISLNK(status.st_mode) else ""
        except PermissionError:
            self.blind.add(name)
            return
        except FileNotFoundError, NotADirectoryError:
            return
        if link and os.path.exists(path) and not leads_to_login(Path(path)):
            status = os.stat(path)
        if S_ISREG(status.st_mode):
            if matcher.rule:
                changed = status.st_ctime_ns
                self.signatures[name] = f"{changed} {status.st_mtime_ns} {status.st_size} {status.st_ino} {link!a}"
                if changed > self._started - (_FINE_TICK_NS if changed % 10**9 else _COARSE_TICK_NS):
                    self.fresh.add(name)
            return
        if link:
            self.signatures[name] = ascii(link)
        if S_ISDIR(status.st_mode) and matcher.names != []:
            if not link:
                self.folders[name] = S_IMODE(status.st_mode)
            self._enter(f"{path}/", status, matcher)
