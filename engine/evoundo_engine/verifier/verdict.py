"""What the verifier is asked, and what it answers."""

from math import sqrt
from typing import Any, Final, Literal, get_args

from msgspec import Struct

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.diagnosis import Residual
from evoundo_engine.language.surfaces import Language

type Protocol = Literal["strict", "paper"]
type Evidence = Literal["proved", "sampled", "refuted"]
type Reason = Literal[
    "no_gain", "irreversible", "out_of_language", "bad_witness", "undeclared_effect", "wrong_order", "residual"
]

PROTOCOLS: Final[tuple[Protocol, ...]] = get_args(Protocol.__value__)
LANGUAGES: Final[tuple[Language, ...]] = get_args(Language.__value__)
_Z: Final = 1.96  # two-sided, at 95%


class Settings(Struct, frozen=True):
    """How to judge. The last three are the paper's, and only a study varies them."""

    protocol: Protocol = "strict"
    language: Language = "L1"
    seed: int = 0
    development: int = 10
    hidden: int = 40
    threshold: float = 0.85

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise BadInput(f'The protocol is "strict" or "paper", not {self.protocol!r}.')
        if self.language not in LANGUAGES:
            raise BadInput(f'The language is "L0" or "L1", not {self.language!r}.')


class Score(Struct, frozen=True):
    passed: int = 0
    total: int = 0

    def __str__(self) -> str:
        return f"{self.passed}/{self.total}"


class HiddenScore(Score, frozen=True):
    lcb: float = 0.0


class Verdict(Struct, frozen=True):
    name: str
    admitted: bool
    evidence: Evidence
    reason: Reason | None = None
    addresses: list[str] = []  # where it goes wrong: on the counterexample, if there is one
    counterexample: Any = None
    dev: Score = Score()
    hidden: HiddenScore = HiddenScore()
    message: str = ""  # one plain sentence, which quotes no value
    residuals: list[Residual] = []  # on the counterexample

    @property
    def label(self) -> str:
        """The verdict in a word or two."""
        return (self.reason or self.evidence).replace("_", " ")

    @property
    def is_final(self) -> bool:
        """Whether it needs no repair, or none can help."""
        return self.reason in (None, "no_gain", "irreversible")


def wilson_lower_bound(passed: int, total: int) -> float:
    if passed == 0:
        return 0.0
    spread = _Z * sqrt(passed * (total - passed) / total + _Z**2 / 4)
    return (passed + _Z**2 / 2 - spread) / (total + _Z**2)
