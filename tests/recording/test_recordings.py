import json
import os
import random
from pathlib import Path

import pytest

from evoundo_engine import BadInput, case_from_data, repair
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.language.interpreter import apply
from evoundo_engine.recording import storage
from evoundo_engine.recording.checking import first_mismatch
from evoundo_engine.recording.events import AttemptOpened, CaseOpened, Streamed
from evoundo_engine.recording.export import export
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.writer import Writer
from tests import oracle
from tests.examples import example

SECRET = "q7Zk2mX9pL4vB8nR1tY6"


def runs(path):
    """Every case, read whole."""
    with Recording(path) as recording:
        recording.scan()
        found = [recording.run(number) for number in recording.cases]
        for trial in [trial for run in found for attempt in run.attempts for trial in attempt.trials]:
            assert len(trial.steps) == trial.ran.steps
    return found


def mismatch(path):
    (run,) = runs(path)
    return first_mismatch(run, run.opened.settings)


@pytest.fixture
def recorded(tmp_path):
    repair(example("swap-search"), record=tmp_path / "run.jsonl")
    return tmp_path / "run.jsonl"


def test_a_run_holds_the_development_trials_and_the_counterexample_and_no_hidden_state(recorded):
    (run,) = runs(recorded)
    given, repaired = run.attempts
    assert [trial.ran.kind for trial in given.trials] == ["own", *["development"] * 9, "counterexample"]
    assert sum(trial.passed for trial in given.trials[:10]) == given.verdict.dev.passed
    assert given.trials[-1].state_after(0) == given.verdict.counterexample
    assert (len(repaired.trials), repaired.verdict.hidden.total, run.summary.label) == (10, 40, "proved")
    assert given.trials[0].state_after(3) == apply(given.case.mutation, given.case.state)
    assert recorded.stat().st_mode & 0o777 == 0o600


def test_any_run_checks(tmp_path):
    for seed in range(60):
        repair(case_from_data(oracle.random_case(seed)), ("strict", "paper")[seed % 2], record=tmp_path / str(seed))
        assert mismatch(tmp_path / str(seed)) is None


def test_the_first_format_still_opens_whole():
    found = runs(Path(__file__).parent / "format-1.jsonl")
    assert [(run.opened.given.name, run.summary.label, len(run.attempts)) for run in found] == [
        ("swap-search", "proved", 2),
        ("announce-model", "irreversible", 1),
    ]
    assert [first_mismatch(run, run.opened.settings) for run in found] == [None, None]


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ('"old":30,"new":60', '"old":30,"new":61', "attempt 0, trial 1 (own), mutation step 1 (set_config): recorded"),
        ('"old":30,"new":60', '"old":30,"new":60.0', "attempt 0, trial 1 (own), mutation step 1"),
        ('"value":60', '"value":90', "attempt 0, trial 1 (own), mutation step 1"),
        ('"admitted":false', '"admitted":true', "attempt 0, the verdict's admitted: recorded true, now false"),
        ('"admitted":true,"label"', '"admitted":false,"label"', "the summary's admitted"),
    ],
)
def test_a_check_names_the_first_thing_that_differs(recorded, old, new, place):
    recorded.write_text(recorded.read_text().replace(old, new, 1))
    assert mismatch(recorded).startswith(place)


def test_a_large_value_is_not_stored_for_each_step_and_a_lookalike_is_no_reference(tmp_path):
    state = {"files": {"big": "x" * 10_000}, "config": {"odd": {"$value": 0}}}
    mutation = [{"op": "delete_file", "key": "big"}, {"op": "delete_config", "key": "odd"}]
    repair(case_from_data({"state": state, "mutation": mutation, "contract": list(state)}), record=tmp_path / "r")
    assert (tmp_path / "r").read_text().count("x" * 10_000) == 2  # in the case, and for all the steps
    trial = runs(tmp_path / "r")[0].attempts[1].trials[0]
    assert equivalent(trial.state_after(len(trial.steps)), state)


def test_cut_at_any_byte_it_opens_with_what_is_whole(recorded):
    data = recorded.read_bytes()
    for size in range(data.index(b"\n") + 1, len(data), 397):
        recorded.write_bytes(data[:size])
        assert all(run.summary is None for run in runs(recorded))


def test_damage_is_reported_and_never_crashes(recorded):
    data, rng, reported = recorded.read_bytes(), random.Random(0), 0
    for _ in range(300):
        lines = data.splitlines(keepends=True)
        at = rng.randrange(len(lines))
        cut = rng.randrange(len(lines[at]))
        altered = lines[at][:cut] + rng.choice([b"", b"9", b"-", b'"', b"\xff", b"null"]) + lines[at][cut + 1 :]
        lines[at] = rng.choice([b"", altered, altered, rng.choice(lines)])
        recorded.write_bytes(b"".join(lines))
        try:
            for run in runs(recorded):
                if run.opened.settings:
                    first_mismatch(run, run.opened.settings)
        except BadInput:
            reported += 1
    assert reported > 50


@pytest.mark.parametrize("field", ["timeout_sec", "value", "old"])
def test_a_value_too_deep_to_walk_is_damage(tmp_path, field):
    path = tmp_path / "deep.jsonl"
    repair(example("raise-timeout"), record=path)
    path.write_text(path.read_text().replace(f'"{field}":30', f'"{field}":{"[" * 500}{"]" * 500}'))
    with pytest.raises(BadInput, match="levels deep"):
        runs(path)


def test_the_deepest_case_allowed_replays_and_exports(tmp_path):
    deep = json.loads("[" * 96 + "]" * 96)
    change = {"op": "set_config", "key": "a", "value": deep}
    repair(case_from_data({"state": {"config": {"a": [deep]}}, "mutation": [change]}), record=tmp_path / "deep.jsonl")
    with Recording(tmp_path / "deep.jsonl") as recording:
        recording.scan()
        export(recording, tmp_path / "copy.jsonl")
    (run,) = runs(tmp_path / "copy.jsonl")
    assert first_mismatch(run, run.opened.settings) is None


def test_a_newer_format_asks_for_an_upgrade(recorded):
    recorded.write_text(recorded.read_text().replace('"format":1', '"format":99', 1))
    with pytest.raises(BadInput, match=r"format 99.*Upgrade"):
        Recording(recorded)


def test_a_writer_overwrites_nothing_and_shares_with_no_one(recorded):
    data = recorded.read_bytes()
    with pytest.raises(BadInput, match="never overwrites"):
        Writer.create(recorded, "again")
    with Writer.reopen(recorded), pytest.raises(BadInput, match="another run"):
        Writer.reopen(recorded)
    assert recorded.read_bytes() == data


def test_old_automatic_recordings_make_room_but_not_one_being_written():
    writers = [Writer.create(None, f"run {number}") for number in range(4)]
    for age, writer in enumerate(writers):
        os.utime(writer.path, (1000 - age, 1000 - age))
    for writer in writers[:3]:
        writer.close()
    storage.prune(limit=2 * writers[0].path.stat().st_size)
    assert [writer.path.exists() for writer in writers] == [True, True, False, True]
    assert storage.home().stat().st_mode & 0o777 == 0o700
    writers[3].close()


def test_an_export_holds_no_secret_wherever_it_went(tmp_path):
    case = case_from_data(
        {
            "state": {"config": {"api_key": SECRET, "password": "abc12"}},
            "mutation": [{"op": "delete_config", "key": name} for name in ("api_key", "password")],
            "witness": [{"op": "capture_config", "key": "api_key", "slot": "s"}],
            "recovery": [{"op": "restore_config", "key": "innocent", "slot": "s"}],
            "contract": ["config"],
        }
    )
    repair(case, "paper", record=tmp_path / "private")
    with Writer.reopen(tmp_path / "private") as writer:
        number = writer.next_case()
        pieces = [Streamed(number, "reply", piece) for piece in (SECRET[:9], SECRET[9:])]
        writer.write([CaseOpened(number, example("throttle")), AttemptOpened(number, "model"), *pieces])
    with Recording(tmp_path / "private") as recording:
        recording.scan()
        assert export(recording, tmp_path / "shared")
    text = (tmp_path / "shared").read_text()
    assert [word in text for word in (SECRET[:9], "abc12")] == [False, False]
    assert json.loads(text.splitlines()[0])["masked"]
    assert [len(run.attempts) for run in runs(tmp_path / "shared")] == [2, 1]
    assert SECRET in (tmp_path / "private").read_text()


def test_a_last_line_with_no_line_end_is_whole_and_can_be_added_to(recorded):
    data = recorded.read_bytes()
    recorded.write_bytes(data.rstrip())
    assert runs(recorded)[0].summary
    Writer.reopen(recorded).close()
    assert recorded.read_bytes() == data
