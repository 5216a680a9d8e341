"""What a study is asked to run."""

from dataclasses import dataclass
from typing import Final

from evoundo_engine.synthesis.sampling import DEFAULT_IN_FLIGHT
from evoundo_engine.synthesis.strategy import DEFAULT_BUDGET

# Each experiment by its name, with the title that stands in a report where it was not run.
MODEL_FREE: Final = {
    "defects": "Injected defects detected",
    "strata": "Strata of the reference mutations",
    "contracts": "Contract audit",
    "admissions": "False admissions",
    "later-changes": "Undo under a later change",
}
WITH_MODEL: Final = {
    "candidates": "First candidates",
    "injected-feedback": "Feedback on injected defects",
    "natural-feedback": "Feedback on natural failures",
    "factorial": "Diagnosis and language, with the budget sweep and the contrasts",
    "holdout": "Rescues on the holdout",
}
EXPERIMENTS: Final = MODEL_FREE | WITH_MODEL


@dataclass(frozen=True)
class Plan:
    seed: int = 0
    tasks: tuple[str, ...] = ()  # files of the user's own, in place of the generated ones
    families: tuple[str, ...] = ()
    limit: int | None = None  # on the tasks of each experiment
    only: tuple[str, ...] = ()
    failures: str | None = None  # the folder of another run, whose natural failures are to be repaired
    budget: int = DEFAULT_BUDGET
    in_flight: int = DEFAULT_IN_FLIGHT

    def experiments(self, has_model: bool) -> list[str]:
        """With those that they depend on, in the order that they run."""
        wanted = set(self.only or (EXPERIMENTS if has_model else MODEL_FREE))
        if self.failures or wanted & {"natural-feedback", "factorial"}:
            wanted.add("candidates")
        return [name for name in EXPERIMENTS if name in wanted]
