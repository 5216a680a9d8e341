"""All that a recording can say. Viewers read these and nothing else. docs/recordings.md describes the file."""

from typing import Any, Final, Literal

from msgspec import Struct

from evoundo_engine.harness.diagnosis import Residual
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import Edit, Step
from evoundo_engine.verifier.verdict import Settings, Verdict

FORMAT_VERSION: Final = 1


class Header(Struct, frozen=True, omit_defaults=True, tag_field="type", tag="evoundo-recording"):
    """The first line."""

    format: int
    title: str = ""
    created: str = ""  # ISO 8601
    masked: bool = False  # secrets were taken out, so its cases can be viewed, but not run or saved


class Event(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    case: int  # cases of a batch interleave


class CaseOpened(Event, frozen=True, tag="case"):
    """With no `settings` there are no programs to run again: the state is any tree, and the steps have labels."""

    given: Case
    settings: Settings | None = None
    repair: dict[str, Any] = {}  # how it is repaired: the synthesizer, the feedback mode, the budget


class AttemptOpened(Event, frozen=True, tag="attempt"):
    """Starts the case's next attempt, to which its events belong until the one after. Attempt 0 is as given."""

    author: str
    feedback: str = ""


class Prompted(Event, frozen=True, tag="prompt"):
    model: str
    messages: list[dict[str, str]]
    sampling: dict[str, Any] = {}


class Streamed(Event, frozen=True, tag="text"):
    """The next piece of what a model is writing."""

    channel: Literal["reasoning", "reply"]
    text: str


class Replied(Event, frozen=True, tag="replied"):
    seconds: float
    prompt_tokens: int = 0
    completion_tokens: int = 0
    finish_reason: str = ""


class Proposed(Event, frozen=True, tag="candidate"):
    """The attempt's programs, in a case with no state. It has a mutation only if the attempt wrote that too."""

    candidate: Case


class TrialRan(Event, frozen=True, tag="trial"):
    """One round trip. Its steps follow it directly."""

    kind: Literal["own", "development", "counterexample"]
    steps: int
    residuals: list[Residual] = []  # it passed if there are none
    setup: list[Edit] = []  # turns the base into the trial's state
    base: Literal["own", "empty"] = "own"


class Stepped(Event, frozen=True, tag="step"):
    step: Step


class Stored(Event, frozen=True, tag="value"):
    """A large value, which the case's trials and steps refer to by number. Only the writer and reader meet it."""

    value: Any


class AttemptClosed(Event, frozen=True, tag="verdict"):
    """Holds a verdict or, where there was nothing to judge, the kind of `failure` and a sentence about it."""

    verdict: Verdict | None = None
    failure: str = ""
    message: str = ""
    final: bool = False  # the failure is one that no further attempt can mend


class CaseClosed(Event, frozen=True, tag="summary"):
    """The outcome so far. A case can go on afterwards, with an edit, and then the last summary stands."""

    admitted: bool
    label: str  # the last verdict, in a word or two
    attempts: int = 0
    first_label: str = ""  # the same of attempt 0, if there were others
    message: str = ""


type AnyEvent = (
    CaseOpened
    | AttemptOpened
    | Prompted
    | Streamed
    | Replied
    | Proposed
    | TrialRan
    | Stepped
    | Stored
    | AttemptClosed
    | CaseClosed
)
