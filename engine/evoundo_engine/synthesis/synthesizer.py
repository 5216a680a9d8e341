"""The interface between the repair loop and whatever writes programs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from threading import Event as Signal
from typing import Any

from evoundo_engine.errors import EvoUndoError
from evoundo_engine.language.case import Case, Programs
from evoundo_engine.language.surfaces import Language
from evoundo_engine.recording.events import Event


@dataclass(frozen=True)
class Request:
    """All that a synthesizer is told. It never includes a hidden state."""

    case: Case  # with the programs that were last judged, or with none where there is no feedback
    language: Language
    feedback: str
    attempt: int  # from 1, or from 0 for a proposal
    case_number: int  # for the events given to `record`
    record: Callable[[Iterable[Event]], None]
    proposing: bool = False  # the case has no mutation yet, and the reply holds one too
    cancel: Signal = field(default_factory=Signal)  # once it is set, a slow synthesizer should raise `Cancelled`


# A witness, a recovery and a contract: as `Programs`, as plain data, or as JSON text.
type Reply = Programs | Mapping[str, Any] | str
type Synthesizer = Callable[[Request], Reply]


class NoCandidate(EvoUndoError):
    """A synthesizer has nothing to judge. That uses up the attempt, and if it is `final`, ends the loop."""

    def __init__(self, kind: str, message: str, *, final: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.final = final


class Cancelled(EvoUndoError):
    """The request's `cancel` was set before there was a reply."""
