"""Appends events to a private file. One writer holds it at a time, and none overwrites another run."""

import fcntl
import os
import time
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Self

import msgspec

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.preview import storable
from evoundo_engine.recording import storage
from evoundo_engine.recording.events import FORMAT_VERSION, CaseClosed, Event, Header
from evoundo_engine.recording.packing import Packer


class Writer:
    """Threads may share one, each with cases of its own."""

    def __init__(self, path: Path, flags: int, automatic: bool = False) -> None:
        self.path = path
        self._automatic = automatic
        self._file = os.fdopen(os.open(path, os.O_WRONLY | os.O_APPEND | flags, 0o600), "ab", buffering=0)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise BadInput(f"{path}: another run is writing to it.") from None
        self._lock = Lock()
        self._cases = 0
        self._stored: dict[int, int] = {}  # how many values each case has in the file
        self._packers: dict[int, Packer] = {}

    @classmethod
    def create(cls, path: str | PathLike[str] | None, title: str, *, masked: bool = False) -> Self:
        """A new recording at `path`, or with none an automatic one. An empty file may stand there already."""
        target = Path(path or storage.automatic_path(title))
        if not target.parent.is_dir() or target.is_dir():
            raise BadInput(f"{target}: {'it is a folder' if target.is_dir() else 'its folder does not exist'}.")
        writer = cls(target, os.O_CREAT, automatic=path is None)
        if target.stat().st_size:
            writer.close()
            raise BadInput(f"{target}: it exists, and a recording never overwrites a file. Name a new one.")
        if target.is_file():
            target.chmod(0o600)
        writer._append([Header(FORMAT_VERSION, storable(title), time.strftime("%Y-%m-%dT%H:%M:%S%z"), masked)])
        return writer

    @classmethod
    def reopen(cls, path: str | PathLike[str]) -> Self:
        """Goes on with a recording, from the end of what it holds whole."""
        from evoundo_engine.recording.reader import Recording

        writer = cls(Path(path), 0)
        try:
            with Recording(path) as recording:
                recording.scan()
        except BadInput:
            writer.close()
            raise
        writer._file.truncate(recording.whole_bytes)
        with writer.path.open("rb") as file:
            if os.pread(file.fileno(), 1, recording.whole_bytes - 1) != b"\n":
                writer._file.write(b"\n")
        writer._cases = max(recording.cases, default=-1) + 1
        writer._stored = {number: len(entry.values) for number, entry in recording.cases.items()}
        return writer

    def next_case(self) -> int:
        with self._lock:
            self._cases += 1
            return self._cases - 1

    def write(self, events: Iterable[Event]) -> None:
        """Appends events of one case, with nothing between them. A reader sees them at once."""
        batch = list(events)
        if not batch:
            return
        case = batch[0].case
        if case not in self._packers:
            self._packers[case] = Packer(case, self._stored.get(case, 0))
        packed = self._packers[case].pack(batch)
        if len(packed) > len(batch):
            self._stored[case] = self._stored.get(case, 0) + len(packed) - len(batch)
        if isinstance(batch[-1], CaseClosed):
            del self._packers[case]
        self._append(packed)

    def close(self) -> None:
        with self._lock, self._file:
            if self._automatic:
                storage.prune()  # while this one is locked, so that it outlasts its own run whatever its size

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _append(self, lines: Iterable[Header | Event]) -> None:
        data = memoryview(msgspec.json.Encoder().encode_lines(lines))
        with self._lock:
            try:
                while data:
                    data = data[self._file.write(data) :]
            except OSError as error:
                error.filename = self.path
                raise
