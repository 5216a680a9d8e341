"""Time travel through one case of a recording. Nothing is ever run again, and only what is visited is read."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import Literal, NamedTuple

from evoundo_engine.harness.tree import Value
from evoundo_engine.language.interpreter import Step
from evoundo_engine.recording.events import CaseOpened
from evoundo_engine.recording.index import CaseEntry
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.run import Attempt, Trial
from evoundo_engine.recording.tape import Tape

type Direction = Literal[1, -1]


class Position(NamedTuple):
    """Positions sort in the order of time. An attempt with no trial has just one, at trial 0 and moment 0."""

    attempt: int
    trial: int = 0
    moment: int = 0  # how many of the trial's steps are done


class Cursor:
    """A move gives a position, or `None` where there is no further one. `go` goes there. The case needs an attempt."""

    def __init__(self, recording: Recording, case: int) -> None:
        self.recording = recording
        self.case = case
        self.position = Position(0)
        self._attempt: Attempt | None = None
        self._tapes: list[Tape] = []

    @property
    def entry(self) -> CaseEntry:
        return self.recording.cases[self.case]

    @property
    def opened(self) -> CaseOpened:
        return self.recording.opened(self.case)

    @property
    def attempt(self) -> Attempt:
        """As it was when the cursor came to it, or since grown: never another that took its place meanwhile."""
        self._attempt = self._attempt or self.attempt_at(self.position.attempt)
        return self._attempt

    @property
    def tape(self) -> Tape | None:
        trials = self.attempt.trials
        return self.tape_of(trials[self.position.trial]) if trials else None

    @property
    def step(self) -> Step | None:
        """The one that was just done."""
        tape = self.tape
        return tape.steps[self.position.moment - 1] if tape and self.position.moment else None

    @property
    def state(self) -> Value:
        tape = self.tape
        return tape.value((), self.position.moment) if tape else self.opened.given.state

    @property
    def tick(self) -> int:
        earlier = sum(trial.ran.steps + 1 for trial in self.attempt.trials[: self.position.trial])
        return self.entry.attempts[self.position.attempt].first_tick + earlier + self.position.moment

    @property
    def ticks(self) -> int:
        return self.entry.attempts[-1].end_tick

    def attempt_at(self, number: int) -> Attempt:
        return self.recording.attempt(self.case, number)

    def tape_of(self, trial: Trial) -> Tape:
        """The last two are kept: the one in view, and the one that a search is looking at."""
        tape = next((tape for tape in self._tapes if tape.trial is trial), None)
        if tape is None:
            del self._tapes[1:]  # first, as a long one takes much memory
            tape = Tape(trial)
        self._tapes = [tape, *(other for other in self._tapes if other is not tape)][:2]
        return tape

    def go(self, position: Position) -> None:
        """To the nearest position that there is."""
        number = max(0, min(position.attempt, len(self.entry.attempts) - 1))
        attempt = self.attempt_at(number)
        trials = attempt.trials
        trial = max(0, min(position.trial, len(trials) - 1))
        moment = max(0, min(position.moment, trials[trial].ran.steps if trials else 0))
        if trials:
            self.tape_of(trials[trial])  # if it is damaged, the cursor stays where it was
        self.position, self._attempt = Position(number, trial, moment), attempt

    def at_tick(self, tick: int) -> Position:
        tick = max(0, min(tick, self.ticks - 1))
        number = bisect_right(self.entry.attempts, tick, key=attrgetter("first_tick")) - 1
        tick -= self.entry.attempts[number].first_tick
        for index, trial in enumerate(self.attempt_at(number).trials):
            if tick <= trial.ran.steps:
                return Position(number, index, tick)
            tick -= trial.ran.steps + 1
        return Position(number)

    def by_step(self, direction: Direction) -> Position | None:
        tick = self.tick + direction
        return self.at_tick(tick) if 0 <= tick < self.ticks else None

    def by_phase(self, direction: Direction) -> Position | None:
        tape, moment = self.tape, self.position.moment
        bounds = [bound for bound in (tape.phase_bounds if tape else ()) if (bound - moment) * direction > 0]
        return self.position._replace(moment=bounds[::direction][0]) if bounds else self.by_step(direction)

    def by_trial(self, direction: Direction) -> Position | None:
        return next((self.in_trial(*place) for place in self.trials(direction) if place != self.position[:2]), None)

    def by_attempt(self, direction: Direction) -> Position | None:
        number = self.position.attempt + direction
        return self.in_attempt(number) if 0 <= number < len(self.entry.attempts) else None

    def in_trial(self, attempt: int, trial: int) -> Position:
        """Where a trial is best entered: at its first culprit, or else at its start."""
        trials = self.attempt_at(attempt).trials
        failed = trials and not trials[trial].passed
        return Position(attempt, trial, self.tape_of(trials[trial]).faults[0] if failed else 0)

    def in_attempt(self, number: int) -> Position:
        """Where an attempt is best entered: in its counterexample, or else the first trial that fails."""
        trials = self.attempt_at(number).trials
        failed = [index for index, trial in enumerate(trials) if not trial.passed]
        return self.in_trial(
            number, min(failed, key=lambda index: trials[index].ran.kind != "counterexample", default=0)
        )

    def first_fault(self) -> Position | None:
        """Of the trial; if that passes, of the attempt; and if that is sound, of the run."""
        number, trial, _ = self.position
        if (tape := self.tape) and tape.faults:
            return self.in_trial(number, trial)
        if self.entry.attempts[number].admitted is False or not all(each.passed for each in self.attempt.trials):
            return self.in_attempt(number)
        rejected = (number for number, each in enumerate(self.entry.attempts) if each.admitted is False)
        return next(map(self.in_attempt, rejected), None)

    def trials(self, direction: Direction) -> Iterator[tuple[int, int]]:
        """The attempt and trial of the position, and then each one further on."""
        start, first_trial, _ = self.position
        for number in range(start, len(self.entry.attempts) if direction > 0 else -1, direction):
            indices = range(len(self.attempt_at(number).trials) or 1)
            indices = indices[first_trial::direction] if number == start else indices[::direction]
            yield from ((number, index) for index in indices)
