"""Adds cases to a recording that many guards and probes share, also across threads and processes."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from msgspec import structs

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.tree import Value
from evoundo_engine.language.case import Case
from evoundo_engine.recording.events import AttemptOpened, CaseOpened, Event
from evoundo_engine.recording.writer import Writer

# Each file as this process last left it, and its number of cases. One that is unchanged needs no new scan.
_left: dict[Path, tuple[tuple[int, ...], int]] = {}


class RecordedCase:
    """It holds the file only while it writes. The events that it is given need no case number."""

    def __init__(self, path: str | PathLike[str], name: str, author: str, state: dict[str, Value]) -> None:
        self._path = Path(path).expanduser().resolve()
        if not self._path.parent.is_dir():
            raise BadInput(f"{path}: its folder does not exist.")
        self._opening: list[Event] = [
            CaseOpened(0, Case(name=name, state=state, mutation=[])),
            AttemptOpened(0, author),
        ]
        self._number: int | None = None
        self.write([])

    def write(self, events: Iterable[Event]) -> None:
        """Trials must all come in one call, as their large values are numbered together."""
        with _queued(self._path.parent):
            writer, cases = self._open()
            with writer:
                if self._number is None or self._number >= cases:  # or else the file was moved away meanwhile
                    self._number, cases = cases, cases + 1
                    events = [*self._opening, *events]
                writer.write(structs.replace(event, case=self._number) for event in events)
            _left[self._path] = _signature(self._path), cases

    def _open(self) -> tuple[Writer, int]:
        if not self._path.is_file() or not self._path.stat().st_size:
            return Writer.create(self._path, self._path.stem), 0
        signature, cases = _left.get(self._path, ((), 0))
        if signature == _signature(self._path):
            return Writer(self._path, 0), cases
        writer = Writer.reopen(self._path)
        return writer, writer.next_case()


def _signature(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def _queued(folder: Path) -> Iterator[None]:
    """A writer refuses a file that another holds, so these queue on its folder first."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
