"""Reasons to stop, and the search for the next one in either direction."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.diagnosis import Defect, Phase
from evoundo_engine.harness.tree import Path
from evoundo_engine.recording.cursor import Cursor, Direction, Position
from evoundo_engine.recording.run import Attempt, Trial


@dataclass(frozen=True)
class OnStep:
    phase: Phase
    index: int

    def moments(self, cursor: Cursor, trial: Trial) -> Iterable[int]:
        steps = enumerate(cursor.tape_of(trial).steps, 1)
        return [moment for moment, step in steps if step.index == self.index and step.phase == self.phase]

    def __str__(self) -> str:
        return f"{self.phase} step {self.index + 1}"


@dataclass(frozen=True)
class OnDefect:
    """Stops at the culprit."""

    defect: Defect | None = None  # any

    def moments(self, cursor: Cursor, trial: Trial) -> Iterable[int]:
        culprits = [each.culprit for each in trial.ran.residuals if self.defect in (None, each.defect)]
        return [cursor.tape_of(trial).moment_of(culprit) for culprit in culprits]

    def __str__(self) -> str:
        return f"defect: {self.defect.label if self.defect else 'any'}"


@dataclass(frozen=True)
class OnChange:
    """A watchpoint. It covers all beneath its address."""

    path: Path

    def moments(self, cursor: Cursor, trial: Trial) -> Iterable[int]:
        return cursor.tape_of(trial).changes(self.path)

    def __str__(self) -> str:
        return f"a change to {format_address(self.path)}"


@dataclass(frozen=True)
class OnVerdict:
    """Stops once in an attempt, where it is best entered."""

    label: str

    def holds(self, attempt: Attempt) -> bool:
        return attempt.verdict is not None and attempt.verdict.label == self.label

    def __str__(self) -> str:
        return f"verdict: {self.label}"


type Breakpoint = OnStep | OnDefect | OnChange | OnVerdict


class Stop(NamedTuple):
    position: Position
    cause: Breakpoint


def search(cursor: Cursor, breakpoints: Collection[Breakpoint], direction: Direction) -> Iterator[Stop | None]:
    """Ends with the nearest stop, if there is one. It gives `None` after each trial, so that a screen can breathe."""
    origin = cursor.position
    for number, index in cursor.trials(direction):
        stops = [stop for each in breakpoints for stop in _stops(cursor, each, number, index)]
        if ahead := [s for s in stops if (s.position > origin if direction > 0 else s.position < origin)]:
            yield (min if direction > 0 else max)(ahead, key=lambda stop: stop.position)
            return
        yield None


def _stops(cursor: Cursor, cause: Breakpoint, number: int, index: int) -> list[Stop]:
    attempt = cursor.attempt_at(number)
    if isinstance(cause, OnVerdict):
        entrance = cursor.in_attempt(number) if cause.holds(attempt) else None
        return [Stop(entrance, cause)] if entrance and entrance.trial == index else []
    moments = cause.moments(cursor, attempt.trials[index]) if attempt.trials else ()
    return [Stop(Position(number, index, moment), cause) for moment in moments]
