import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from evoundo_engine import BadInput, SystemFault, VllmSynthesizer, repair
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.writer import Writer
from evoundo_engine.synthesis.loop import RepairLoop, Strategy
from evoundo_engine.synthesis.solver import solve
from evoundo_engine.synthesis.vllm import transport
from evoundo_engine.synthesis.vllm.schema import reply_schema
from evoundo_engine.verifier.verdict import Settings
from tests.examples import example
from tests.model_server import ModelServer, delta, drop, events, hang, status, stream

CASE = example("swap-search")
RIGHT = solve(CASE)


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(transport, "RETRY_WAITS", (0, 0, 0))
    monkeypatch.setattr(transport, "_POLL_SECONDS", 0.02)


def labels(url, record=None, language="L1", **options):
    outcome = repair(CASE, language=language, synthesizer=VllmSynthesizer(url, **options), record=record)
    return [report.label for report in outcome.history[1:]]


def last_attempt(path):
    with Recording(path) as recording:
        recording.scan()
        return recording.run(0).attempts[-1]


def test_what_is_sent_and_received_is_recorded(tmp_path):
    with ModelServer([stream(RIGHT, reasoning="Capture it.")], context=8_000) as server:
        assert labels(server.url, tmp_path / "run.jsonl", "L0") == ["proved"]
    (sent,), attempt = server.requests, last_attempt(tmp_path / "run.jsonl")
    sampling = {"temperature": 0.2, "reasoning_effort": "medium", "max_completion_tokens": 2_000}
    assert sampling.items() <= sent.items()
    assert sent["response_format"]["json_schema"]["schema"] == reply_schema("L0", False)
    assert "seed" not in sent
    assert (attempt.prompted.model, attempt.prompted.messages) == ("test-model", sent["messages"])
    assert attempt.prompted.sampling == sampling | {"constrained": True}
    assert (attempt.reasoning, attempt.replied.prompt_tokens) == ("Capture it.", 100)
    assert attempt.replied.completion_tokens == len(attempt.reply) // 4


def test_unconstrained_sends_no_schema_and_shows_the_models_mistakes():
    beyond_l0 = {"witness": [{"op": "capture_middleware", "slot": "chain"}]}
    with ModelServer(["Sure!", beyond_l0, RIGHT]) as server:
        assert labels(server.url, language="L0", constrained=False) == ["malformed", "out of language", "proved"]
    assert "response_format" not in server.requests[0]


def test_the_reasoning_effort_can_be_left_to_the_model():
    with ModelServer([RIGHT]) as server:
        labels(server.url, reasoning_effort="unset")
    assert "reasoning_effort" not in server.requests[0]


def test_cut_off_and_empty_replies_use_up_attempts():
    only_reasoning = events([delta(reasoning="Hm."), delta("stop", content=None)])
    unstreamed = status(200, {"choices": [{"message": {"content": "{}"}}]})
    with ModelServer([stream(RIGHT, finish_reason="length"), only_reasoning, unstreamed, RIGHT]) as server:
        assert labels(server.url) == ["cut off", "empty", "undeclared effect", "proved"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (status(429), "429 Too Many Requests: Scripted 429"),
        (status(502, "<html>nginx</html>"), "502 Bad Gateway. It was"),
        (hang, "timed out"),
        (stream(RIGHT, gate=threading.Event()), "timed out"),
        (drop, "dropped the connection"),
        (events([delta(content="{")]), "stopped before the end"),
        (stream("{", finish_reason="abort"), "stopped before the end"),
        (events([delta(content="{"), {"error": {"message": "EngineCore died", "code": 500}}]), "EngineCore died"),
        (status(200, "<html>"), "other than the OpenAI API's JSON"),
    ],
)
def test_a_passing_fault_is_retried_at_no_cost_and_then_stops_the_run(fault, cause, tmp_path):
    timeout = 0.15 if cause == "timed out" else 10
    with ModelServer([fault, RIGHT]) as server:
        assert labels(server.url, tmp_path / "run.jsonl", timeout=timeout) == ["proved"]
    assert last_attempt(tmp_path / "run.jsonl").reply.count('"witness"') == 1
    with ModelServer([fault]) as server, pytest.raises(SystemFault, match=f"{cause}.* tried 4 times"):
        labels(server.url, timeout=timeout)


@pytest.mark.parametrize(("retry_after", "least"), [("", 5), ("3", 10), ("3600", 13), ("Fri, 1 Jan 2100", 5)])
def test_the_waits_heed_the_server_and_stay_under_15_seconds(retry_after, least, monkeypatch):
    monkeypatch.undo()
    waits, cancel = [], threading.Event()
    cancel.wait = waits.append
    with ModelServer([status(429, Retry_After=retry_after)]) as server:
        strategy = Strategy(VllmSynthesizer(server.url))
        with pytest.raises(SystemFault, match="429"):
            RepairLoop.start(CASE, Settings(), strategy).run(strategy, cancel)
    assert least <= sum(waits) < 15


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (status(401, {"error": "Unauthorized"}), "401 Unauthorized.*EVOUNDO_API_KEY"),
        (status(404), r'404 Not Found.*It serves \["test-model"\]'),
        (status(400), "400 Bad Request: Scripted 400"),
    ],
)
def test_a_lasting_fault_stops_the_run_at_once(fault, cause):
    with ModelServer([fault]) as server, pytest.raises(SystemFault, match=cause):
        labels(server.url, model="misspelt")
    assert len(server.requests) == 1


def test_a_refused_connection_is_not_retried():
    with ModelServer([]) as server:
        pass
    with pytest.raises(SystemFault, match=r"refused the connection.*starts one.$"):
        labels(server.url)


def test_a_redirect_is_not_followed():
    with ModelServer([RIGHT]) as elsewhere:
        redirect = status(307, Location=f"{elsewhere.url}/v1/chat/completions")
        with ModelServer([redirect]) as server, pytest.raises(SystemFault, match="never followed"):
            labels(server.url)
    assert elsewhere.headers == []


def test_a_request_in_the_queue_of_a_working_server_does_not_time_out():
    gate = threading.Event()

    def trickle():
        for _ in range(30):
            yield delta(reasoning=".")
            time.sleep(0.04)
        gate.set()
        yield delta("stop", content="{}")

    with ModelServer([stream("{}", gate=gate), events(trickle())]) as server, ThreadPoolExecutor() as threads:
        model = VllmSynthesizer(server.url, timeout=0.6)
        assert list(threads.map(lambda _: repair(CASE, synthesizer=model, budget=1).calls, range(2))) == [1, 1]
    assert len(server.requests) == 2


@pytest.mark.parametrize(("answer", "seen"), [(hang, ""), (stream("half|half", gate=threading.Event()), "half")])
def test_a_reply_shows_as_it_arrives_and_can_be_cancelled(answer, seen, tmp_path):
    path, cancel = tmp_path / "run.jsonl", threading.Event()
    with ThreadPoolExecutor() as threads, ModelServer([answer]) as server, Writer.create(path, "") as writer:
        strategy = Strategy(VllmSynthesizer(server.url))
        running = threads.submit(RepairLoop.start(CASE, Settings(), strategy, writer).run, strategy, cancel)
        deadline = time.monotonic() + 10
        while not (server.requests and last_attempt(path).reply == seen):
            assert time.monotonic() < deadline
        cancel.set()
        assert running.result(5).attempts == 1
    assert last_attempt(path).closed.failure == "cancelled"


def test_a_prompt_that_cannot_fit_is_not_sent():
    with ModelServer([RIGHT], context=600) as server:
        outcome = repair(CASE, synthesizer=VllmSynthesizer(server.url))
    assert (server.requests, outcome.attempts, outcome.history[1].label) == ([], 1, "too long")
    assert "context holds 600" in outcome.message


def test_the_token_limit_gives_way_to_the_context():
    with ModelServer([RIGHT], context=4_096) as server:
        labels(server.url, max_tokens=100_000)
        labels(server.url, max_tokens=50)
    assert 1_024 < server.requests[0]["max_completion_tokens"] < 3_000
    assert server.requests[1]["max_completion_tokens"] == 50


def test_a_named_model_needs_no_list_of_models():
    with ModelServer([RIGHT], models=status(404)) as server:
        assert labels(server.url, model="mine") == ["proved"]
        with pytest.raises(SystemFault, match="404"):
            labels(server.url)


@pytest.mark.parametrize("form", ["http://{}/", "http://{}/v1", " HTTP://{}/v1/ ", "{}", "{}/v1/chat/completions"])
def test_a_url_as_people_type_it(form):
    with ModelServer([RIGHT]) as server:
        assert labels(form.format(server.url.removeprefix("http://"))) == ["proved"]


@pytest.mark.parametrize("url", ["", "ftp://x", "http://", "http://a b", "http://[", "me:hunter2/@x", "me:1#hunter2@x"])
def test_a_bad_url_is_refused_unquoted(url):
    with pytest.raises(BadInput, match=r"^The server's URL should look like http://127.0.0.1:8000, with or without"):
        VllmSynthesizer(url)


@pytest.mark.parametrize(("key", "header"), [("open-sesame\n", "Bearer open-sesame"), ("", "Basic bWU6aHVudGVyMg==")])
def test_credentials_reach_the_header_and_nothing_else(key, header, tmp_path, monkeypatch):
    monkeypatch.setenv("EVOUNDO_API_KEY", key)
    monkeypatch.setenv("OPENAI_API_KEY", "not this one")
    echo = status(401, {"error": f"{header} (hunter2) is wrong"})
    with ModelServer(["", echo]) as server, pytest.raises(SystemFault) as fault:
        labels(server.url.replace("//", "//me:hunter2@"), tmp_path / "run.jsonl")
    assert {each["Authorization"] for each in server.headers} == {header}
    for secret in (header.split()[1], "hunter2"):
        assert secret not in str(fault.value) + (tmp_path / "run.jsonl").read_text()
