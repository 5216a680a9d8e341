"""Which tasks a study runs on: generated or the user's own, and all of them or a subset."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest

from evoundo_engine.errors import BadInput, did_you_mean
from evoundo_engine.language.case import Case, Programs
from evoundo_engine.language.files import read_cases
from evoundo_engine.study.bank.tasks import chance, generate
from evoundo_engine.study.folder import FAILURES, Folder
from evoundo_engine.study.plan import Plan
from evoundo_engine.synthesis.solver import solve
from evoundo_engine.verifier.judging import verify
from evoundo_engine.verifier.verdict import Settings


@dataclass(frozen=True)
class Bank:
    seed: int
    tasks: list[Case]
    holdout: list[Case]

    @cached_property
    def solved(self) -> list[Case]:
        return _solved(self.tasks)

    @cached_property
    def solved_holdout(self) -> list[Case]:
        return _solved(self.holdout)

    def sampling(self, task: Case) -> Settings:
        """The paper's protocol. Each task has a seed of its own, or one lucky draw would decide for them all."""
        return Settings("paper", seed=chance(self.seed, task.name, "sampling").randrange(10**6))


def select(plan: Plan) -> Bank:
    """The user's tasks serve as their own holdout, since none like them can be generated."""
    tasks = _read_tasks(plan.tasks) if plan.tasks else generate(plan.seed, 100)
    holdout = tasks if plan.tasks else generate(plan.seed, 50, "holdout-")
    known = {task.family.lower() for task in tasks}
    for family in plan.families:
        if family.lower() not in known:
            raise BadInput(f'No task has the family "{family}".{did_you_mean(family, known)}')
    return Bank(plan.seed, _subset(tasks, plan), _subset(holdout, plan)[:300])


def frozen_failures(plan: Plan) -> list[Case]:
    if not plan.failures:
        return []
    other = Folder(plan.failures)
    other.read_lock()
    if not (file := other.path / FAILURES).exists() or not file.stat().st_size:
        raise BadInput(f"{other.path}: that run has no natural failures. They come from a model's first candidates.")
    return _subset(_read_tasks([str(file)]), plan)


def _read_tasks(files: Iterable[str]) -> list[Case]:
    """All or none: figures on a part of the tasks would pass for figures on the whole."""
    tasks: dict[str, Case] = {}
    faults = []
    for file in files:
        for task in read_cases(file, needs_mutation=False):
            if isinstance(task, BadInput):
                faults.append(str(task))
            elif not (task.mutation or task.instruction):
                faults.append(f'{file}: the task "{task.name}" has neither a mutation nor an instruction.')
            elif tasks.setdefault(task.name, task) is not task:
                faults.append(f'{file}: an earlier task is called "{task.name}" too. Give each its own name.')
    if faults:
        raise BadInput("\n".join(faults))
    return list(tasks.values())


def _subset(tasks: list[Case], plan: Plan) -> list[Case]:
    """The families take turns, so that the first few tasks are always a fair sample."""
    families: dict[str, list[Case]] = {}
    wanted = {family.lower() for family in plan.families}
    for task in tasks:
        if not wanted or task.family.lower() in wanted:
            families.setdefault(task.family, []).append(task)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*families.values()))), plan.limit))


def _solved(tasks: list[Case]) -> list[Case]:
    """Those that can be undone, each with the oracle's programs, whatever programs it came with."""
    solved = (task.with_programs(solve(task.with_programs(Programs()))) for task in tasks)
    return [task for task in solved if task.recovery and verify(task).admitted]
