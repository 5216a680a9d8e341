"""Each model-free experiment gives the expected figures, and gives others when the thing that it measures is broken."""

import pytest
from msgspec import structs

from evoundo_engine import case_from_data, verify
from evoundo_engine.harness.address import Region
from evoundo_engine.language.interpreter import apply
from evoundo_engine.recording.writer import Writer
from evoundo_engine.study.bank.selection import Bank, select
from evoundo_engine.study.experiments import admissions, contracts, defects, later_changes, strata
from evoundo_engine.study.experiments.undo_methods import METHODS
from evoundo_engine.study.experiments.undo_scoring import faults
from evoundo_engine.study.plan import Plan
from evoundo_engine.study.results import Summary
from evoundo_engine.synthesis.solver import solve
from evoundo_engine.verifier import judging
from tests.study.modelling import figures, numbered


@pytest.fixture(scope="module")
def bank():
    return select(Plan())


def measured(experiment, title, *arguments):
    return figures(Summary([], [], list(experiment.tables(numbered(experiment.run(*arguments)))), True), title)


def task(state, *mutation):
    case = case_from_data({"name": "x", "state": state, "mutation": list(mutation)})
    return case.with_programs(solve(case))


def test_only_strict_detects_every_defect(bank):
    found = measured(defects, "Injected defects detected", bank)
    assert found["All"]["Strict"] == "120/120 (100.0%)"
    assert found["stray write"]["The paper's rule"].startswith("0/")
    assert found["one inverse"]["Own state only"].startswith("0/")
    assert found["inverses only"]["The paper's rule"].endswith("(100.0%)")


def test_strata_follow_the_language_that_is_needed():
    tasks = [
        task({}, {"op": "set_config", "key": "a", "value": 1}),
        task({}, {"op": "write_file", "key": "a", "value": ""}),
        task({}, {"op": "call_external", "key": "email"}),
    ]
    assert [row.outcome for row in strata.run(Bank(0, tasks, []))] == ["S0", "S1", "neither"]


def test_strata_are_stable_unless_the_verdicts_hang_on_luck(monkeypatch):
    bank = select(Plan(limit=30))
    assert measured(strata, "Strata of the reference mutations", bank)["S0"]["Jaccard"] == "1.000"

    def unlucky(case, settings):
        return structs.replace(judging.judge(case, settings), admitted=settings.seed != 3000)

    monkeypatch.setattr(strata, "judge", unlucky)
    assert measured(strata, "Strata of the reference mutations", bank)["S0"]["Jaccard"] == "0.000"


def test_the_audit_catches_what_is_incomplete_and_nothing_else(bank, monkeypatch):
    found = measured(contracts, "Contract audit", bank)
    assert (found["incomplete"]["Flagged"], found["complete"]["Flagged"]) == ("300/300 (100.0%)", "0/300 (0.0%)")

    class Lenient(Region):
        def covers(self, path):
            return path in self._above or super().covers(path)

    monkeypatch.setattr(judging, "Region", Lenient)
    assert measured(contracts, "Contract audit, by entry", bank)["incomplete: only a part of it"]["Flagged"][:2] == "0/"


def test_false_admissions_are_told_apart_by_cause():
    bank = select(Plan(limit=12))
    tasks = {each.name: each for each in bank.holdout}
    rows = numbered(admissions.run(bank))
    for row in rows:
        case = tasks[row.task].with_programs(row.programs)
        assert (row.outcome == admissions.SOUND) == verify(case).admitted
        assert ("the paper's rule" in row.facts["admitted by"]) == verify(
            case, "paper", seed=row.settings.seed
        ).admitted
    assert {row.outcome for row in rows if row.arm == "stray write"} == {admissions.OUTSIDE}
    assert {row.outcome for row in rows if row.arm == "declared stray write"} == {admissions.WITHIN}
    found = figures(Summary([], [], list(admissions.tables(rows)), True), "False admissions, by hidden set")
    assert found["20 hidden"]["Sound, yet rejected"].endswith("(100.0%)")
    assert found["30 hidden"]["Sound, yet rejected"].endswith("(0.0%)")


def test_structural_undo_keeps_every_later_change_to_another_address(bank, tmp_path):
    with Writer.create(tmp_path / "later.jsonl", "") as writer:
        found = measured(later_changes, "Undo under a later change", bank, writer)
    assert found["structural undo"]["Other surface"] == found["structural undo"]["Same surface"] == "300/300 (100.0%)"
    assert found["full snapshot"]["Other surface"] == "0/300 (0.0%)"
    assert found["scoped snapshot"]["Other surface"] == "300/300 (100.0%)"
    assert found["scoped snapshot"]["Same surface"] != "300/300 (100.0%)"


def chain(ids):
    return {"middleware": [{"id": each} for each in ids]}


@pytest.mark.parametrize(
    ("result", "sentence"),
    [
        ("abxcd", None),
        ("abcd", "The undo loses the later change."),
        ("bxcda", "The undo does not put these back in order."),
        ("abcdx", "The undo loses the order that the later change gave these."),
        ("bxcd", "The undo does not put this back."),
    ],
)
def test_scoring_finds_each_way_to_get_an_undo_wrong(result, sentence):
    moved = task(chain("abcd"), {"op": "move_middleware", "key": "a", "index": 3})
    [later] = task({}, {"op": "insert_middleware", "key": "x", "index": 1}).mutation
    found = faults(moved, later, chain("bxcda"), chain(result))
    assert [fault.sentence for fault in found] == [sentence] * bool(sentence)


def test_structural_undo_refuses_an_overlap_and_revives_nothing():
    changed = task({"config": {"a": 1}}, {"op": "set_config", "key": "a", "value": 2})
    assert METHODS["structural undo"](changed, {"config": {"a": 3}}).state is None
    moved = task(chain("abc"), {"op": "move_middleware", "key": "a", "index": 2})
    assert METHODS["structural undo"](moved, chain("bc")).state == chain("bc")
    assert METHODS["structural undo"](moved, apply(moved.mutation, moved.state)).state == chain("abc")
