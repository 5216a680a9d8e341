"""Reads a recording of any size, also while it grows: it indexes where events are, and loads only what is asked for."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import Final, Self

import msgspec
from msgspec import Struct

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.tree import Value
from evoundo_engine.language.interpreter import Step
from evoundo_engine.recording.events import (
    FORMAT_VERSION,
    AnyEvent,
    CaseClosed,
    CaseOpened,
    Header,
    Stepped,
    Stored,
    TrialRan,
)
from evoundo_engine.recording.packing import unpack
from evoundo_engine.recording.run import Run

_MAX_HEADER_BYTES: Final = 2**16


class _Title(Struct, gc=False):
    name: str = ""
    description: str = ""


class _Envelope(Struct, gc=False):
    """As much of an event as the index needs. The decoder skips the rest without building it."""

    type: str
    case: int
    steps: int = 0
    given: _Title | None = None


class _Version(Struct):
    type: str
    format: int


_decode_envelope = msgspec.json.Decoder(_Envelope).decode
_decode_event = msgspec.json.Decoder(AnyEvent).decode
_decode_step = msgspec.json.Decoder(Stepped).decode


@dataclass(slots=True)
class CaseEntry:
    """What a list of cases shows, and where the rest is."""

    name: str
    description: str
    summary: CaseClosed | None = None
    events: "array[int]" = field(default_factory=partial(array, "Q"))  # offsets, of all but steps and values
    values: "array[int]" = field(default_factory=partial(array, "Q"))


class Recording:
    """Opening reads the header alone. `scan` fills `cases`, and may run in another thread than `run`."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        try:
            self._file, self._scanner = self.path.open("rb"), self.path.open("rb")
        except OSError as error:
            raise BadInput(f"{path}: {error.strerror}.") from None
        try:
            self.header = self._read_header()
        except BadInput:
            self.close()
            raise
        self.cases: dict[int, CaseEntry] = {}
        self.whole_bytes = self._file.tell()  # the file up to here is indexed
        self.torn = False  # whether it goes on from there with an unfinished event
        self._lock = RLock()
        self._load_value = lru_cache(maxsize=1024)(self._read_value)

    def scan(self, limit: int | None = None) -> bool:
        """Indexes about `limit` more lines, or all there are. Returns whether it found any."""
        start, lines = self.whole_bytes, 0
        self._scanner.seek(start)
        self.torn = False
        with self._checked():
            while (limit is None or lines < limit) and (line := self._scanner.readline()):
                event = _decode_envelope(line) if line.endswith(b"\n") and not line.isspace() else None
                steps = list(islice(self._scanner, event.steps)) if event else []
                if not [line, *steps][-1].endswith(b"\n") or (event and len(steps) < event.steps):
                    self.torn = True
                    break
                if event:
                    self._index(event, line)
                self.whole_bytes += len(line) + sum(map(len, steps))
                lines += 1 + len(steps)
        return self.whole_bytes > start

    def run(self, case: int) -> Run:
        """A case, as far as it is indexed."""
        opened = self._read_event(self.cases[case].events[0])
        assert isinstance(opened, CaseOpened)  # nothing else starts an entry
        run = Run(opened)
        self.refresh(run)
        return run

    def refresh(self, run: Run) -> bool:
        """Adds to `run` what was indexed since it was read. Returns whether there was anything."""
        offsets = self.cases[run.opened.case].events[run.events_read :]
        for offset in offsets:
            event = self._read_event(offset)
            with self._checked(offset):
                run.add(event, partial(self._read_steps, offset, event))
            run.events_read += 1
        return bool(offsets)

    def events(self, case: int) -> Iterator[list[AnyEvent]]:
        """A case's events as they were given to the writer, each trial together with its steps."""
        for offset in self.cases[case].events:
            event = self._read_event(offset)
            yield [event, *(Stepped(case, step) for step in self._read_steps(offset, event))]

    def close(self) -> None:
        self._file.close()
        self._scanner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read_header(self) -> Header:
        line = self._file.readline(_MAX_HEADER_BYTES).removeprefix(b"\xef\xbb\xbf")
        try:
            version = msgspec.json.decode(line, type=_Version)
            if version.format > FORMAT_VERSION:
                raise BadInput(
                    f"{self.path}: it is a recording of format {version.format}, and this release reads up to "
                    f"format {FORMAT_VERSION}. Upgrade evoundo-tui to open it."
                )
            return msgspec.json.decode(line, type=Header)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            problem = "it is not a recording. To open a case, use `evoundo-tui debug`" if line else "it is empty"
            raise BadInput(f"{self.path}: {problem}.") from None

    def _index(self, event: _Envelope, line: bytes) -> None:
        if event.type == "case" and event.given:
            entry = CaseEntry(event.given.name, event.given.description)
            entry.events.append(self.whole_bytes)
            self.cases[event.case] = entry
            return
        entry = self.cases[event.case]
        (entry.values if event.type == "value" else entry.events).append(self.whole_bytes)
        if event.type == "summary":
            entry.summary = msgspec.json.decode(line, type=CaseClosed)
        elif event.type == "attempt":
            entry.summary = None

    def _read_event(self, offset: int) -> AnyEvent:
        with self._lock, self._checked(offset):
            self._file.seek(offset)
            event: AnyEvent = _decode_event(self._file.readline())
            return unpack(event, partial(self._load_value, event.case))

    def _read_steps(self, offset: int, trial: AnyEvent) -> list[Step]:
        if not isinstance(trial, TrialRan):
            return []
        load = partial(self._load_value, trial.case)
        with self._lock, self._checked(offset):
            self._file.seek(offset)
            lines = list(islice(self._file, 1, 1 + trial.steps))
            return [unpack(_decode_step(line), load).step for line in lines]

    def _read_value(self, case: int, number: int) -> Value:
        self._file.seek(self.cases[case].values[number])
        return msgspec.json.decode(self._file.readline(), type=Stored).value

    @contextmanager
    def _checked(self, offset: int | None = None) -> Iterator[None]:
        """Turns whatever a damaged event causes into a message that names its line."""
        try:
            yield
        except BadInput:
            raise
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            with self.path.open("rb") as file:
                line = file.read(self.whole_bytes if offset is None else offset).count(b"\n") + 1
            detail = error if isinstance(error, msgspec.DecodeError) else "it does not fit the events before it"
            raise BadInput(f"{self.path}:{line}: the recording is damaged: {detail}.") from None
