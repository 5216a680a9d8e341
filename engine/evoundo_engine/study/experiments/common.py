"""What several experiments share."""

from typing import Any, Final

from msgspec import structs

from evoundo_engine.language.case import Case
from evoundo_engine.study.results import Row
from evoundo_engine.verifier.judging import judge
from evoundo_engine.verifier.verdict import Settings

RESAMPLED_SEEDS: Final = range(1000, 10_001, 1000)  # the paper's ten suites


def row_of(case: Case, /, experiment: str, arm: str, outcome: str, **fields: Any) -> Row:
    return Row(experiment=experiment, arm=arm, task=case.name, family=case.family, outcome=outcome, **fields)


def passes_on_own_state(case: Case) -> bool:
    """What the paper's rule comes to, if no state varies the cells that the programs name."""
    return judge(case, Settings("paper", development=1, hidden=0, threshold=0)).admitted


def strictly(settings: Settings) -> Settings:
    return structs.replace(settings, protocol="strict")
