import json
from collections import Counter

import pytest

from evoundo_engine import BadInput, case_from_data, verify
from evoundo_engine.language.behaviours import Change
from evoundo_engine.language.operations import operations_of
from evoundo_engine.study.bank.candidates import DEFECTS
from evoundo_engine.study.bank.selection import select
from evoundo_engine.study.bank.tasks import FAMILIES, chance
from evoundo_engine.study.experiments.common import passes_on_own_state
from evoundo_engine.study.plan import Plan

SET = [{"op": "set_config", "key": "a", "value": 1}]


@pytest.fixture(scope="module")
def bank():
    return select(Plan())


def test_there_are_600_varied_tasks_and_a_fresh_holdout(bank):
    assert Counter(task.family for task in bank.tasks) == dict.fromkeys(FAMILIES, 100)
    sequences = {tuple(step.op for step in task.mutation) for task in bank.tasks}
    assert len(sequences) >= 150
    assert {op for sequence in sequences for op in sequence} == {
        kind.__struct_config__.tag for kind in operations_of(Change)
    }
    assert len(bank.holdout) == 300
    assert len({json.dumps(task.state) for task in bank.tasks + bank.holdout}) == 900


def test_each_task_is_an_ordinary_case_that_meets_its_goal(bank):
    for task in bank.tasks + bank.holdout:
        assert task.instruction
        assert task.goal
        assert verify(case_from_data(task.to_data())).evidence == "proved", task.name


def test_a_subset_holds_the_same_tasks_and_every_family(bank):
    assert select(Plan(limit=6)).tasks == bank.tasks[:6]
    assert {task.family for task in bank.tasks[:6]} == set(FAMILIES)
    assert select(Plan(families=("tools",))).tasks == [task for task in bank.tasks if task.family == "Tools"]
    assert select(Plan(seed=1, limit=6)).tasks != bank.tasks[:6]
    with pytest.raises(BadInput, match='Did you mean "tools"'):
        select(Plan(families=("tool",)))


@pytest.mark.parametrize("defect", DEFECTS)
def test_each_injected_defect_is_a_real_one(bank, defect):
    cases = [task.with_programs(p) for task in bank.tasks[:120] if (p := DEFECTS[defect](task, chance(0, task.name)))]
    assert len(cases) >= 20
    assert not any(verify(case).admitted for case in cases)


def test_inverses_work_on_the_state_that_they_were_written_for(bank):
    """But for listeners, where no operation can put one back in its place."""
    tasks = [task for task in bank.tasks if task.family in ("Configuration", "Middleware")]
    assert all(passes_on_own_state(task.with_programs(DEFECTS["inverses only"](task, None))) for task in tasks)


def test_own_tasks_are_all_read_or_all_refused(tmp_path):
    lines = [{"name": "a", "mutation": SET}, {"name": "a", "mutation": SET}, {"name": "b"}, {"mutation": 3}]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(BadInput, match=r'(?s)called "a" too.*"b" has neither.*own.jsonl:4'):
        select(Plan(tasks=(str(tmp_path / "own.jsonl"),)))
