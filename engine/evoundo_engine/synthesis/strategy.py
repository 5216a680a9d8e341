"""How to repair: who writes the programs, what it is told, and how often it may try."""

from dataclasses import dataclass
from typing import Any, Final

from evoundo_engine.errors import BadInput
from evoundo_engine.synthesis.feedback import DEFAULT_FEEDBACK, FEEDBACK_MODES, FeedbackMode
from evoundo_engine.synthesis.solver import solver
from evoundo_engine.synthesis.synthesizer import Synthesizer

DEFAULT_BUDGET: Final = 4  # the paper's


@dataclass(frozen=True)
class Strategy:
    synthesizer: Synthesizer = solver
    budget: int = DEFAULT_BUDGET
    feedback: FeedbackMode = DEFAULT_FEEDBACK
    stop_on_hidden: bool = False  # as in the paper: programs that fail only on the hidden states end the case

    def __post_init__(self) -> None:
        if self.feedback not in FEEDBACK_MODES:
            raise BadInput(f"The feedback mode is one of {', '.join(FEEDBACK_MODES)}, not {self.feedback!r}.")

    @property
    def author(self) -> str:
        return getattr(self.synthesizer, "__name__", type(self.synthesizer).__name__)

    def describe(self, *, proposing: bool = False) -> dict[str, Any]:
        """What a recording says of it. A synthesizer adds to that with a `describe` method of its own."""
        switches = {"stop_on_hidden": self.stop_on_hidden, "proposing": proposing}
        return (
            {"author": self.author, "budget": self.budget, "feedback": self.feedback}
            | {name: True for name, is_on in switches.items() if is_on}
            | getattr(self.synthesizer, "describe", dict)()
        )
