"""Where each case and attempt of a recording is, and as much about them as a list or a timeline shows."""

from array import array
from dataclasses import dataclass, field
from functools import partial
from sys import intern

import msgspec
from msgspec import Raw, Struct

from evoundo_engine.recording.events import CaseClosed


class _Title(Struct, gc=False):
    name: str = ""
    description: str = ""


class _Candidate(Struct, gc=False):
    mutation: list[Raw] = []


class _Outcome(Struct, gc=False):
    admitted: bool
    evidence: str
    reason: str | None = None


class _Present(Struct, gc=False):
    pass


class Envelope(Struct, gc=False):
    """As much of an event as the index needs. The decoder skips the rest without building it."""

    type: str
    case: int
    steps: int = 0
    given: _Title | None = None
    candidate: _Candidate | None = None
    verdict: _Outcome | None = None
    settings: _Present | None = None
    author: str = ""
    failure: str = ""
    seconds: float | None = None


class AttemptEntry(Struct, gc=False):
    """A tick is a place where a cursor can stand: before a trial, or after any of its steps."""

    first_event: int  # in its case's `events`
    first_tick: int
    author: str
    mutation_event: int = 0  # the latest before it that holds a mutation
    ticks: int = 0
    closed: bool = False
    admitted: bool | None = None  # none with no verdict
    label: str = ""  # the verdict, or else the failure, in a word or two
    seconds: float | None = None  # that a model took

    def close(self, event: Envelope) -> None:
        verdict, self.closed = event.verdict, True
        self.admitted = verdict.admitted if verdict else None
        self.label = intern((verdict.reason or verdict.evidence).replace("_", " ") if verdict else event.failure)

    @property
    def end_tick(self) -> int:
        """An attempt with no trial still has one."""
        return self.first_tick + max(self.ticks, 1)


@dataclass(slots=True)
class CaseEntry:
    name: str
    description: str
    has_programs: bool
    summary: CaseClosed | None = None
    events: array[int] = field(default_factory=partial(array, "Q"))  # offsets, of all but steps and values
    values: array[int] = field(default_factory=partial(array, "Q"))
    attempts: list[AttemptEntry] = field(default_factory=list)
    mutation_event: int = 0

    def add(self, event: Envelope, offset: int, line: bytes) -> None:
        kind = event.type
        if kind == "trial":
            self.attempts[-1].ticks += event.steps + 1
        elif kind == "attempt":
            self._open_attempt(intern(event.author))
        elif kind == "verdict":
            self.attempts[-1].close(event)
        elif kind == "replied":
            self.attempts[-1].seconds = event.seconds
        elif kind == "summary":
            self.summary = _decode_summary(line)
        elif event.candidate and event.candidate.mutation:
            self.mutation_event = len(self.events)
        (self.values if kind == "value" else self.events).append(offset)

    def _open_attempt(self, author: str) -> None:
        if self.attempts and not self.attempts[-1].closed:  # it was interrupted, and is being made again
            self.mutation_event = self.attempts.pop().mutation_event
        first_tick = self.attempts[-1].end_tick if self.attempts else 0
        self.attempts.append(AttemptEntry(len(self.events), first_tick, author, self.mutation_event))
        self.summary = None


_decode_summary = msgspec.json.Decoder(CaseClosed).decode
