"""Reads a recording of any size, also while it grows: it indexes where events are, and loads only what is asked for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import islice, takewhile
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import Any, Final, Self

import msgspec
from msgspec import Raw, Struct, structs

from evoundo_engine.documents.nesting import nests_deeper
from evoundo_engine.documents.nodes import MAX_DEPTH
from evoundo_engine.errors import BadInput
from evoundo_engine.harness.tree import Value
from evoundo_engine.language.interpreter import Step
from evoundo_engine.recording.events import (
    FORMAT_VERSION,
    AnyEvent,
    AttemptOpened,
    CaseOpened,
    Header,
    Proposed,
    Stepped,
    Stored,
    TrialRan,
)
from evoundo_engine.recording.index import CaseEntry, Envelope
from evoundo_engine.recording.packing import unpack
from evoundo_engine.recording.run import Attempt, Run

_MAX_HEADER_BYTES: Final = 2**16
_REFERENCE: Final = b'"$value"'  # a line without it has nothing to unpack
_ATTEMPTS_KEPT: Final = 32
_MAX_DEPTH: Final = MAX_DEPTH + 20  # a value's levels, and the event around them

# What else costs a scan about as much as decoding a short line.
_LINE_BYTES: Final = 2000
_STEPS_A_LINE: Final = 16


class _Version(Struct):
    type: str
    format: int


def _decoder(kind: Any) -> Callable[[bytes], Any]:
    decoder = msgspec.json.Decoder(kind)

    def decode(line: bytes) -> Any:
        event = decoder.decode(line)
        if nests_deeper(line, _MAX_DEPTH):
            raise msgspec.DecodeError(f"it nests more than {_MAX_DEPTH} levels deep")
        return event

    return decode


_decode_envelope = msgspec.json.Decoder(Envelope).decode
_decode_event = _decoder(AnyEvent)
_decode_step = _decoder(Stepped)
_decode_stored = _decoder(Stored)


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
        self.scanned = False  # whether the last scan reached the end
        self._lock = RLock()
        self._load_opened = lru_cache(maxsize=2)(self._read_opened)
        self._load_attempt = lru_cache(maxsize=_ATTEMPTS_KEPT)(self._read_attempt)
        self._load_value = lru_cache(maxsize=1024)(self._read_value)

    def scan(self, limit: int | None = None) -> bool:
        """Indexes about `limit` more events, or all there are. Returns whether it found any."""
        start, lines = self.whole_bytes, 0
        self._scanner.seek(start)
        self.torn = False
        with self._checked():
            while (limit is None or lines < limit) and (line := self._scanner.readline()):
                whole = _is_whole(line)
                event = _decode_envelope(line) if whole and not line.isspace() else None
                if not whole or (event and event.steps and not self._skip_lines(event.steps)):
                    self.torn = True
                    break
                if event:
                    self._index(event, line)
                self.whole_bytes = self._scanner.tell()
                lines += 1 + len(line) // _LINE_BYTES + (event.steps // _STEPS_A_LINE if event else 0)
        self.scanned = limit is None or lines < limit
        return self.whole_bytes > start

    def opened(self, case: int) -> CaseOpened:
        return self._load_opened(case)

    def attempt(self, case: int, number: int) -> Attempt:
        """One attempt, as far as it is indexed. The last few are kept, and grow as their case does."""
        with self._lock:
            return self._filled(
                self._load_attempt(case, self.cases[case].attempts[number].first_event, number), case, number
            )

    def run(self, case: int) -> Run:
        """All of a case, as far as it is indexed."""
        entry = self.cases[case]
        attempts = [
            self._filled(self._read_attempt(case, each.first_event, number), case, number)
            for number, each in enumerate(entry.attempts)
        ]
        return Run(self.opened(case), attempts, entry.summary)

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
        except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
            problem = "it is not a recording. To open a case, use `evoundo-tui debug`" if line else "it is empty"
            raise BadInput(f"{self.path}: {problem}.") from None

    def _skip_lines(self, count: int) -> bool:
        """Returns whether that many whole lines were there."""
        return _is_whole(next(islice(self._scanner, count - 1, None), b""))

    def _index(self, event: Envelope, line: bytes) -> None:
        if event.type == "case" and event.given:
            entry = CaseEntry(event.given.name, event.given.description, event.settings is not None)
            entry.events.append(self.whole_bytes)
            self.cases[event.case] = entry
        else:
            self.cases[event.case].add(event, self.whole_bytes, line)

    def _read_opened(self, case: int) -> CaseOpened:
        opened = self._read_event(self.cases[case].events[0])
        assert isinstance(opened, CaseOpened)  # nothing else starts an entry
        return opened

    def _read_attempt(self, case: int, first_event: int, number: int) -> Attempt:
        entry, given = self.cases[case], self.opened(case).given
        if source := entry.attempts[number].mutation_event:
            proposed = self._read_event(entry.events[source])
            assert isinstance(proposed, Proposed)
            given = structs.replace(given, mutation=proposed.candidate.mutation)
        opened = self._read_event(entry.events[first_event])
        assert isinstance(opened, AttemptOpened)
        return Attempt(opened, given)

    def _filled(self, attempt: Attempt, case: int, number: int) -> Attempt:
        entry = self.cases[case]
        stop = entry.attempts[number + 1].first_event if number + 1 < len(entry.attempts) else None
        for offset in entry.events[entry.attempts[number].first_event + attempt.events_read : stop]:
            if attempt.closed:
                break  # what follows is a summary, or an attempt that was interrupted
            event = self._read_event(offset)
            attempt.add(event, partial(self._read_steps, offset, event))
            attempt.events_read += 1
        return attempt

    def _read_event(self, offset: int) -> AnyEvent:
        with self._lock, self._checked(offset):
            self._file.seek(offset)
            event: AnyEvent = _decode_event(line := self._file.readline())
            return unpack(event, partial(self._load_value, event.case)) if _REFERENCE in line else event

    def _read_steps(self, offset: int, trial: AnyEvent) -> list[Step]:
        if not isinstance(trial, TrialRan):
            return []
        load = partial(self._load_value, trial.case)
        with self._lock, self._checked(offset):
            self._file.seek(offset)
            lines = list(islice(self._file, 1, 1 + trial.steps))
            return [
                (unpack(_decode_step(each), load) if _REFERENCE in each else _decode_step(each)).step for each in lines
            ]

    def _read_value(self, case: int, number: int) -> Value:
        self._file.seek(self.cases[case].values[number])
        return _decode_stored(self._file.readline()).value

    @contextmanager
    def _checked(self, offset: int | None = None) -> Iterator[None]:
        """Turns whatever a damaged event causes into a message that names its line."""
        try:
            yield
        except BadInput:
            raise
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            with self.path.open("rb") as file:
                end = self.whole_bytes if offset is None else offset
                line = 1 + sum(1 for _ in takewhile(lambda _: file.tell() <= end, file))
            detail = error if isinstance(error, msgspec.DecodeError) else "it does not fit the events before it"
            raise BadInput(f"{self.path}:{line}: the recording is damaged: {detail}.") from None


def _is_whole(line: bytes) -> bool:
    """The last line may lack its end, as after an editor or a copy and paste."""
    try:
        return line.endswith(b"\n") or line.isspace() or bool(msgspec.json.decode(line, type=Raw))
    except msgspec.DecodeError, RecursionError:
        return False
