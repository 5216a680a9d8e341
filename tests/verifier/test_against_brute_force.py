import json
from collections import Counter

from evoundo_engine import case_from_data, verify
from evoundo_engine.language.files import read_cases
from evoundo_engine.language.interpreter import apply
from tests import oracle


def test_strict_agrees_with_brute_force_and_its_counterexamples_are_minimal():
    reasons = Counter()
    for seed in range(1500):
        data = oracle.random_case(seed)
        verdict = verify(case_from_data(data), seed=seed)
        reasons[verdict.reason] += 1
        if oracle.breaks_order(data):
            assert verdict.reason == "wrong_order", data
        elif all(oracle.comes_back(data, state) for state in oracle.every_state(data)):
            assert (verdict.evidence, verdict.dev.passed, verdict.hidden.passed) == ("proved", 10, 40), data
        else:
            assert verdict.reason == "residual", data
            assert verdict.residuals, data
            assert not oracle.comes_back(data, verdict.counterexample), data
            assert all(oracle.comes_back(data, state) for state in oracle.smaller_states(verdict.counterexample)), data
    assert min(reasons[reason] for reason in (None, "residual", "wrong_order")) > 50


def test_a_paper_counterexample_really_fails_and_paper_admits_all_that_strict_proves():
    counterexamples = 0
    for seed in range(500):
        data = oracle.random_case(seed)
        case = case_from_data(data)
        verdict = verify(case, "paper", seed=seed)
        assert verdict.admitted or not verify(case).admitted, data
        if verdict.counterexample is not None:
            counterexamples += 1
            assert not oracle.comes_back(data, verdict.counterexample), data
    assert counterexamples > 50


def test_the_interpreter_agrees_with_the_naive_one_and_leaves_its_input_alone():
    for seed in range(1000):
        data = oracle.random_case(seed)
        case, saved = case_from_data(data), json.dumps(data)
        result = apply(case.mutation, case.state)
        assert json.dumps(data) == saved
        expected = json.loads(saved)["state"]
        for op in data["mutation"]:
            oracle.execute(op, expected, {})
        assert oracle.canonical(result) == oracle.canonical(expected), data


def test_the_conformance_set(shared):
    expected = [json.loads(line) for line in (shared / "cases/conformance.expected.jsonl").read_text().splitlines()]
    verdicts = map(verify, read_cases(shared / "cases/conformance.jsonl"))
    assert [{"name": each.name, "admitted": each.admitted, "reason": each.reason} for each in verdicts] == expected
