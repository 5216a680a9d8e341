import random

import pytest

from evoundo_engine import case_from_data, repair, verify
from evoundo_engine.language.files import read_cases
from evoundo_engine.synthesis.solver import solve
from evoundo_tui.program_diff import program_diff
from tests import oracle
from tests.examples import example


def test_it_repairs_any_case_in_one_attempt_and_keeps_the_mutation():
    for seed in range(700):
        data, rng = oracle.random_case(seed), random.Random(seed)
        for step in rng.sample(data["witness"], rng.randint(0, 1)):
            step["slot"] = rng.choice(["misspelt", data["witness"][0]["slot"]])
        data["contract"] = data["contract"][rng.randint(0, 1) :]
        case = case_from_data(data)
        outcome = repair(case)
        repaired = outcome.case.to_data()
        assert (outcome.verdict.evidence, outcome.attempts) == ("proved", 0 if verify(case).admitted else 1), data
        assert outcome.case.mutation == case.mutation
        assert all(oracle.comes_back(repaired, state) for state in oracle.every_state(repaired)), data


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("add-skill", ['recovery - delete_file "skills/index.md"']),
        ("audit-trail", ['recovery ↕ restore_resource "audit" ← socket']),
        ("review-mode", ['witness + capture_prompt "system" → system', 'recovery + restore_prompt "system" ← system']),
        ("throttle", []),
    ],
)
def test_it_keeps_what_was_right(name, lines):
    case = example(name)
    assert [" ".join(line) for line in program_diff(case.programs, solve(case))] == lines


def test_a_missing_capture_takes_the_slot_that_the_recovery_reads():
    case = case_from_data(example("throttle").to_data() | {"witness": []})
    assert solve(case).recovery == case.recovery


@pytest.mark.parametrize("name", ["throttle", "announce-model", "misspelt-route"])
def test_a_case_that_needs_no_repair_or_is_past_it_comes_back_unchanged(name):
    outcome = repair(example(name))
    assert (outcome.case, outcome.attempts) == (example(name), 0)


def test_under_l0_it_names_the_surfaces_that_need_l1():
    outcome = repair(example("throttle"), language="L0")
    assert not outcome.verdict.admitted
    assert "middleware and listeners" in outcome.message
    assert "needs L1" in outcome.message


def test_under_l0_it_drops_an_l1_step_that_was_never_needed():
    data = example("raise-timeout").to_data()
    case = case_from_data(data | {"recovery": [*data["recovery"], {"op": "delete_file", "key": "cache"}]})
    assert repair(case, language="L0").verdict.evidence == "proved"


def test_every_real_edit_is_refuted_and_then_proved(shared):
    outcomes = list(map(repair, read_cases(shared / "cases/real.jsonl")))
    assert [(each.first_verdict.evidence, each.verdict.evidence) for each in outcomes] == [("refuted", "proved")] * 85
