import threading
import time
from itertools import count

import pytest
from msgspec import structs

from evoundo_engine import BadInput, SystemFault, VllmSynthesizer
from evoundo_engine.recording.checking import first_mismatch
from evoundo_engine.recording.export import export
from evoundo_engine.recording.reader import Recording
from evoundo_engine.synthesis.batch import RepairBatch
from evoundo_engine.synthesis.solver import solve
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_engine.verifier.verdict import Settings
from tests.examples import example
from tests.model_server import ModelServer, solving, stream

CASES = [structs.replace(example("raise-timeout"), name=f"case {number}") for number in range(12)]


def run(cases, strategy, record, settings=None, **options):
    with RepairBatch(cases, settings or Settings(), strategy, record=record, **options) as batch:
        return [(outcome.case, [report.label for report in outcome.history], outcome.calls) for outcome in batch]


def test_outcomes_keep_their_order_and_requests_their_bound(tmp_path):
    together, active, peaks = threading.Barrier(4, timeout=10), [], []

    def later_cases_first(request):
        active.append(request)
        peaks.append(len(active))
        together.wait()
        time.sleep(0.003 * (12 - request.case_number))
        active.remove(request)
        return solve(request.case)

    outcomes = run(CASES, Strategy(later_cases_first), tmp_path / "run.jsonl", in_flight=4)
    assert [case.name for case, *_ in outcomes] == [case.name for case in CASES]
    assert max(peaks) == 4


def test_a_slow_case_holds_back_only_so_many_others(tmp_path):
    read, release = count(), threading.Event()

    def first_is_slow(request):
        assert request.case_number or release.wait(10)
        return solve(request.case)

    endless, strategy = (CASES[0] for _ in read), Strategy(first_is_slow)
    with RepairBatch(endless, Settings(), strategy, record=tmp_path / "r", in_flight=2, on_wait=release.set) as batch:
        assert next(iter(batch)).number == 0
    assert 4 < next(read) <= 33


def test_the_solver_needs_no_threads(tmp_path, monkeypatch):
    monkeypatch.delattr(threading.Thread, "start")
    assert [labels for _, labels, _ in run(CASES, Strategy(), tmp_path / "run.jsonl")] == [["residual", "proved"]] * 12


def test_a_fault_keeps_finished_work_and_a_second_run_does_the_rest(tmp_path):
    asked, done = [], []

    def model(request):
        asked.append(request.case_number)
        if asked.count(5) == 1 and request.case_number == 5:
            raise SystemFault("The server fell over.")
        return solve(request.case)

    batch = RepairBatch(CASES, Settings(), Strategy(model), record=tmp_path / "run.jsonl", in_flight=1)
    with pytest.raises(SystemFault, match="fell over"), batch:
        done.extend(outcome.number for outcome in batch)
    assert done == [0, 1, 2, 3, 4]
    assert [labels for _, labels, _ in run(CASES, Strategy(model), batch.path)] == [["residual", "proved"]] * 12
    assert sorted(asked) == sorted([*range(12), 5])


def test_a_run_that_is_cut_anywhere_resumes_without_paying_twice(tmp_path):
    def answer(body):
        return (
            solving(body) if "token limit" in body["messages"][-1]["content"] else stream("{", finish_reason="length")
        )

    path, settings = tmp_path / "run.jsonl", Settings(development=2)
    with ModelServer(answer) as server:
        strategy = Strategy(VllmSynthesizer(server.url), feedback="exact")
        expected = run(CASES[:2], strategy, path, settings)
        assert [labels for _, labels, _ in expected] == [["residual", "cut off", "proved"]] * 2
        whole = path.read_bytes()
        ends = [position + 1 for position, byte in enumerate(whole) if byte == ord("\n")]
        for end in ends:
            path.write_bytes(whole[: end + 5])
            server.requests.clear()
            assert run(CASES[:2], strategy, path, settings) == expected
            assert len(server.requests) == 4 - whole[:end].count(b'{"type":"replied"')
            with Recording(path) as recording:
                recording.scan()
                runs = [recording.run(number) for number in recording.cases]
                assert [(first_mismatch(each, settings), each.summary.attempts) for each in runs] == [(None, 2)] * 2
        assert path.read_bytes() == whole


def test_attempts_that_were_made_count_against_the_budget(tmp_path):
    path, asked = tmp_path / "run.jsonl", []

    def useless(request):
        asked.append(request.attempt)
        if len(asked) == 3:
            raise SystemFault("Down.")
        return ""

    with pytest.raises(SystemFault):
        run(CASES[:1], Strategy(useless), path)
    assert run(CASES[:1], Strategy(useless), path)[0][1] == ["residual", *["empty"] * 4]
    assert asked == [1, 2, 3, 3, 4]


def test_another_run_is_refused_and_the_file_is_untouched(tmp_path):
    path = tmp_path / "run.jsonl"
    with ModelServer(solving) as server, ModelServer(solving, model="other") as other, ModelServer([]) as moved:
        model = VllmSynthesizer(server.url)
        expected = run(CASES[:2], Strategy(model), path)
        assert run(CASES[:2], Strategy(VllmSynthesizer(moved.url)), path) == expected
        with Recording(path) as recording:
            recording.scan()
            export(recording, tmp_path / "export.jsonl")
        (tmp_path / "notes.txt").write_text("mine")
        path.write_bytes(path.read_bytes() + b'{"type": "torn')
        edited = structs.replace(CASES[1], state={"config": CASES[1].state["config"] | {"timeout_sec": 30.0}})
        for change, words in [
            ({"cases": CASES[:1]}, "more cases"),
            ({"cases": [CASES[0], edited]}, "its case 2"),
            ({"settings": Settings(seed=1)}, "seed 0, not 1"),
            ({"strategy": Strategy(model, budget=3)}, "budget 4, not 3"),
            ({"strategy": Strategy(model, feedback="raw")}, 'not "raw"'),
            ({"strategy": Strategy()}, 'author "model", not "solver"'),
            ({"strategy": Strategy(VllmSynthesizer(server.url, temperature=1))}, "temperature 0.2, not 1"),
            ({"strategy": Strategy(VllmSynthesizer(other.url))}, 'model "test-model", not "other"'),
            ({"record": tmp_path / "export.jsonl"}, "an export"),
            ({"record": tmp_path / "notes.txt"}, "not a recording"),
        ]:
            arguments = {"cases": CASES[:2], "strategy": Strategy(model), "record": path} | change
            before = arguments["record"].read_bytes()
            with pytest.raises(BadInput, match=words):
                run(**arguments)
            assert arguments["record"].read_bytes() == before
