import datetime
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evoundo_engine import BadInput, Conflict, guard, probe
from evoundo_engine.recording.reader import Recording

EXAMPLE = Path(__file__).parents[2] / "examples" / "self_editing_agent.py"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


def runs(path):
    with Recording(path) as recording:
        recording.scan()
        found = [recording.run(case) for case in recording.cases]
        for trial in (trial for run in found for attempt in run.attempts for trial in attempt.trials):
            assert len(trial.steps) == trial.ran.steps  # loads them while the file is open
        return found


def outcomes(path):
    return [(run.opened.given.name, run.summary and run.summary.label) for run in runs(path)]


def states(trial):
    return [trial.state_after(count) for count in range(len(trial.steps) + 1)]


def test_the_example_runs_and_records(path):
    output = subprocess.run([sys.executable, EXAMPLE, path], capture_output=True, text=True, check=True).stdout
    assert "learn to add: undone, score 2, tools ['reverse']" in output
    assert 'lost entry at tools["+"]' in output
    assert outcomes(path) == [
        ("learn to add", "kept"),
        ("be briefer", "rolled back"),
        ("learn to reverse", "kept"),
        ("ignore case", "kept"),
        ("undo learn to add", "undone"),
        ("uninstall", "residual"),
    ]


def test_a_rollback_shows_before_applied_and_recovered_and_an_open_guard_shows_at_once(path):
    harness = {"middleware": [len]}
    with guard(harness, check=lambda _: False, record=path):
        assert outcomes(path) == [("edit", None)]
        harness["middleware"].insert(0, print)
    before, applied = {"middleware": ["<function len>"]}, {"middleware": ["<function print>", "<function len>"]}
    assert states(runs(path)[0].attempts[0].trials[0]) == [before, applied, before]
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_conflict_is_recorded(path):
    harness = {"a": 1}
    with guard(harness, record=path) as change:
        harness["a"] = 2
    harness["a"] = 3
    with pytest.raises(Conflict):
        change.undo()
    assert outcomes(path)[1] == ("undo edit", "conflict")


def test_a_probe_records_each_trial_and_blames_a_step(path):
    def install(harness):
        harness["a"]["x"] = harness["b"]["y"] = 1

    def uninstall(harness, _):
        del harness["a"]["x"], harness["b"]["y"]

    verdict = probe({"a": {}, "b": {"y": 5}}, install, uninstall, record=path)
    own, *others, last = runs(path)[0].attempts[0].trials
    assert sum(trial.passed for trial in [own, *others]) == verdict.dev.passed
    assert states(last)[0] == verdict.counterexample
    assert states(last)[-1] == {"a": {}, "b": {}}
    assert (own.ran.residuals[0].culprit.index, own.steps[-1].label) == (1, 'revert: remove b["y"]')


def test_what_json_cannot_carry_is_described_and_nothing_is_printed(path):
    class Client:
        def __repr__(self):
            raise RuntimeError("printed")

    harness = [Client(), Client(), float("nan"), 10**5000, b"hunter2", "\ud800", datetime.date(2020, 1, 2), (1,)]
    harness += [{"b", "a"}, {1: "int", "1": "text", None: 0, (1, "x"): 0}, harness]
    with guard(harness, record=path):
        pass
    assert runs(path)[0].opened.given.state["harness"] == [
        *["<Client>", "<Client #2>", "<nan>", "<int of 16,610 bits>", "<7 bytes>", "\\ud800", "<date 2020-01-02>"],
        [1, "<type tuple>"],
        ["a", "b", "<type set>"],
        {"<1>": "int", "1": "text", "<None>": 0, "<(1, 'x')>": 0},
        "<the list 1 up>",
    ]


def test_nested_and_concurrent_guards_share_a_recording_with_one_scan_at_most(path, monkeypatch):
    def edit(number):
        harness = {}
        with guard(harness, record=path, name=f"outer {number}"), guard(harness, record=path, name=f"inner {number}"):
            harness["text"] = f"{number}" * 200

    with monkeypatch.context() as patch, ThreadPoolExecutor(4) as pool:
        patch.delattr(Recording, "scan")
        list(pool.map(edit, range(20)))
    found = runs(path)
    assert len(found) == 40
    for run in found:
        assert states(run.attempts[0].trials[0])[-1] == {"text": run.opened.given.name.split()[1] * 200}


def test_processes_share_a_recording(path):
    code = "import sys, evoundo_engine\nfor _ in range(30):\n  with evoundo_engine.guard({}, record=sys.argv[1]): pass"
    writers = [subprocess.Popen([sys.executable, "-c", code, path]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert outcomes(path) == [("edit", "kept")] * 60


def test_a_recording_that_is_moved_away_midway_starts_afresh(path):
    with guard({}, record=path):
        path.unlink()
    assert outcomes(path) == [("edit", "kept")]


def test_another_file_is_never_written_and_the_block_does_not_run(path):
    path.write_text(content := json.dumps({"mine": 1}))
    harness = {}
    for target, problem in (path, "not a recording"), (path.parent, "is a folder"), (path / "x", "does not exist"):
        with pytest.raises(BadInput, match=problem), guard(harness, record=target):
            harness["ran"] = True
    assert (path.read_text(), harness) == (content, {})
