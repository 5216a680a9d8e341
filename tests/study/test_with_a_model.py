"""The model's part, against a scripted server."""

import pytest

from evoundo_engine import BadInput, SystemFault, VllmSynthesizer
from evoundo_engine.recording.reader import Recording
from evoundo_engine.study.bank.selection import select
from evoundo_engine.study.folder import Folder
from evoundo_engine.study.plan import WITH_MODEL, Plan
from evoundo_engine.study.running import Study
from tests.model_server import ModelServer, solving, status
from tests.study.modelling import all_rows, figures, scripted

PLAN = Plan(limit=3, only=tuple(WITH_MODEL), budget=2, in_flight=1)  # two tasks in S0, and one in S1
BANK = select(PLAN)
MODEL = scripted(BANK.tasks + BANK.holdout)


def run(path, answers, plan=PLAN, **options):
    with ModelServer(answers, **options) as server:
        return Study(plan, Folder(path), VllmSynthesizer(server.url)).run(), server.requests


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    path = tmp_path_factory.mktemp("study")
    return path, *run(path, MODEL)


def test_the_figures_are_those_of_the_models_known_skill(finished):
    _, summary, _ = finished
    assert figures(summary, "First candidates")["All"]["Unrecoverable"] == "3/3 (100.0%)"
    rescued = {arm: line["Rescued"][:3] for arm, line in figures(summary, "Diagnosis and language").items()}
    assert rescued == {"D0L0": "0/3", "D1L0": "2/3", "D0L1": "0/3", "D1L1": "3/3"}
    assert [line["Δ (pp)"] for line in figures(summary, "Contrasts").values()] == [
        "+100.00",
        "+0.00",
        "+100.00",
        "+33.33",
    ]
    cost = figures(summary, "Cost")
    assert (cost["factorial: D0L1"]["Calls a task"], cost["factorial: D0L1"]["Unusable replies"]) == ("2.00", "100.0%")
    assert (cost["factorial: D1L1"]["Calls a task"], cost["factorial: D1L1"]["Prompt tokens a call"]) == ("1.00", "100")


def test_each_call_is_counted_once_and_each_row_has_its_recording(finished):
    path, summary, requests = finished
    assert f"in {len(requests)} calls" in summary.findings[-1]
    for row in all_rows(path):
        if row.recording:
            with Recording(Folder(path).recording_of(row)) as recording:
                recording.scan()
                assert recording.cases[row.case].name == row.task
                assert recording.cases[row.case].summary.admitted == (row.outcome in ("rescued", "admitted"))


def test_a_fault_of_the_server_loses_no_reply(finished, tmp_path):
    whole, _, requests = finished
    answered = []

    def failing(body):
        answered.append(body)
        return MODEL(body) if len(answered) <= 20 else status(401)

    with pytest.raises(SystemFault):
        run(tmp_path, failing)
    assert "Not run yet" in (tmp_path / "report.md").read_text()
    assert len(run(tmp_path, MODEL)[1]) == len(requests) - 20
    assert [row.outcome for row in all_rows(tmp_path)] == [row.outcome for row in all_rows(whole)]
    assert run(tmp_path, MODEL)[1] == []


def test_another_model_is_refused_but_can_take_the_frozen_failures(finished, tmp_path):
    path = finished[0]
    with pytest.raises(BadInput, match='model "test-model", not "other"'):
        run(path, MODEL, model="other")
    plan = Plan(only=("factorial",), failures=str(path), budget=1)
    summary, requests = run(tmp_path, solving, plan, model="other")
    assert len(requests) == 3 * 4
    assert (tmp_path / "failures.jsonl").read_bytes() == (path / "failures.jsonl").read_bytes()
    assert figures(summary, "Diagnosis and language")["D0L1"]["Rescued"] == "3/3 (100.0%)"


def test_a_model_that_says_nothing_usable_leaves_nothing_to_repair(tmp_path):
    summary, _ = run(tmp_path, ["No."], Plan(limit=2, only=("factorial", "holdout")))
    assert figures(summary, "First candidates")["All"]["No usable reply"] == "2/2 (100.0%)"
    assert summary.finished
    assert "no task is left" in (tmp_path / "report.md").read_text()


def test_strict_stands_beside_an_admission_that_it_refutes(tmp_path):
    def careless(body):
        task = next(each for each in BANK.tasks if each.mutation[0].key in body["messages"][-1]["content"]).to_data()
        stray = {"op": "delete_prompt", "key": "unrelated"}
        return {part: task[part] for part in ("mutation", "witness", "contract")} | {
            "recovery": [*task["recovery"], stray]
        }

    summary, _ = run(tmp_path, careless, Plan(limit=1, only=("candidates",)))
    line = figures(summary, "First candidates")["All"]
    assert (line["Admitted"], line["Of those, proved by strict"]) == ("1/1 (100.0%)", "0/1 (0.0%)")
