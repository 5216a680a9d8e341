"""Against real vLLM: the bytes in real_replies/, from 0.32.0 with SmolLM2-1.7B-Instruct, or a server that is named."""

import os
from pathlib import Path

import pytest

from evoundo_engine import SystemFault, VllmSynthesizer, repair
from evoundo_engine.recording.checking import first_mismatch
from evoundo_engine.recording.reader import Recording
from evoundo_tui.bundled import bundled
from tests.examples import example
from tests.model_server import ModelServer, events, status

CASE = example("raise-timeout")
MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SERVER = os.environ.get("EVOUNDO_TEST_SERVER")
KEY = os.environ.get("EVOUNDO_API_KEY", "")  # read now, since each test starts without it
SHIPPED = sorted(bundled("sessions").glob("*-smollm2.jsonl"))


def real(name):
    return (Path(__file__).parent / "real_replies" / name).read_text()


def in_pieces(text, size):
    return events([text[start : start + size] for start in range(0, len(text), size)])


def replaying(*answers):
    return ModelServer(answers, models=status(200, real("models.json")))


@pytest.mark.parametrize("size", [7, 100_000])
def test_real_streams_however_they_are_split(size):
    with replaying(in_pieces(real("cut-off.sse"), size), in_pieces(real("repair.sse"), size)) as server:
        outcome = repair(CASE, synthesizer=VllmSynthesizer(server.url))
    assert [report.label for report in outcome.history] == ["residual", "cut off", "proved"]
    assert (outcome.calls, outcome.history[1].replied.completion_tokens) == (2, 6)
    assert (server.requests[0]["model"], server.requests[0]["max_completion_tokens"]) == (MODEL, 4_096 // 4)


def test_a_real_refusal_of_a_long_prompt_ends_only_that_case():
    with replaying(status(400, real("400.json"))) as server:
        outcome = repair(CASE, synthesizer=VllmSynthesizer(server.url))
    assert [report.label for report in outcome.history] == ["residual", "too long"]


def test_a_real_refusal_of_an_unknown_model_names_the_one_that_is_served():
    with replaying(status(404, real("404.json"))) as server, pytest.raises(SystemFault, match=f"not exist.*{MODEL}"):
        repair(CASE, synthesizer=VllmSynthesizer(server.url, "misspelt"))


def test_the_shipped_runs_name_their_model_and_still_hold():
    attempts = []
    for path in SHIPPED:
        with Recording(path) as recording:
            recording.scan()
            run = recording.run(0)
            assert "SmolLM2-1.7B-Instruct" in recording.header.title
            assert (run.attempts[-1].prompted.model, run.summary.admitted) == (MODEL, True)
            assert first_mismatch(run, run.opened.settings) is None
            attempts.append(run.summary.attempts)
    assert max(attempts) == 3


@pytest.mark.real_server
@pytest.mark.skipif(not SERVER, reason="EVOUNDO_TEST_SERVER names no server")
def test_a_live_server_keeps_to_the_schema_and_the_token_limit(monkeypatch):
    monkeypatch.setenv("EVOUNDO_API_KEY", KEY)
    answered = repair(CASE, language="L0", synthesizer=VllmSynthesizer(SERVER), budget=1).history[1]
    assert answered.verdict is not None
    assert answered.verdict.reason != "out_of_language"
    assert answered.replied.completion_tokens > 0
    cut = repair(CASE, synthesizer=VllmSynthesizer(SERVER, max_tokens=3), budget=1).history[1]
    assert cut.label == "cut off"
