"""The interface between the repair loop and whatever writes programs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from evoundo_engine.errors import EvoUndoError
from evoundo_engine.language.case import Case, Programs
from evoundo_engine.language.surfaces import Language
from evoundo_engine.recording.events import Event


@dataclass(frozen=True)
class Request:
    """All that a synthesizer is told. It never includes a hidden state."""

    case: Case  # with the programs that were last judged
    language: Language
    feedback: str
    attempt: int  # from 1
    case_number: int  # for the events given to `record`
    record: Callable[[Iterable[Event]], None]


# It returns a witness, a recovery and a contract: as `Programs`, as plain data, or as JSON text.
Synthesizer: TypeAlias = Callable[[Request], Programs | Mapping[str, Any] | str]


class NoCandidate(EvoUndoError):
    """A synthesizer has nothing to judge. That uses up the attempt, and if it is `final`, ends the loop."""

    def __init__(self, kind: str, message: str, *, final: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.final = final
