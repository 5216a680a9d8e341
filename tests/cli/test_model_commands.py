import json
import re
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner
from msgspec import to_builtins

from evoundo_engine import load_case, verify
from evoundo_engine.synthesis.solver import solve
from evoundo_tui.cli import cli
from tests.examples import example, example_path
from tests.model_server import ModelServer, hang, solving, status

FILES = [example_path(name) for name in ("raise-timeout", "throttle", "swap-search", "announce-model")]
CASE = example("swap-search")


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def rows(output, *fields):
    return [tuple(json.loads(line)[field] for field in fields) for line in output.splitlines()]


def failing_on_search(fault):
    return lambda body: fault if "web.search_v2" in body["messages"][-1]["content"] else solving(body)


def test_a_model_repairs_only_what_needs_it_and_can_be_helped():
    with ModelServer(solving) as server:
        result = run("repair", *FILES, "--json", "--server", server.url, "--temperature", 0, "--max-tokens", 99)
    assert rows(result.stdout, "admitted", "attempts") == [(True, 1), (True, 0), (True, 1), (False, 0)]
    assert result.exit_code == 1
    sent = [(each["temperature"], each["max_completion_tokens"], "response_format" in each) for each in server.requests]
    assert sent == [(0, 99, True)] * 2


def test_the_solver_never_stands_in_for_the_model():
    with ModelServer(["", "No.", CASE.programs]) as server:
        result = run("repair", FILES[2], "--server", server.url, "--unconstrained")
    assert result.exit_code == 1
    assert "empty, malformed, repeated, repeated" in result.stdout
    assert "lost entry" in result.stdout
    assert "response_format" not in server.requests[0]


@pytest.mark.parametrize("option", [["--model", "x"], ["--unconstrained"], ["--temperature", "0.2"]])
def test_a_models_option_needs_a_server(option):
    result = run("repair", FILES[0], *option)
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"{option[0]} is for a model" in result.stderr


def test_a_fault_ends_with_status_3_and_says_how_to_resume():
    with ModelServer(failing_on_search(status(401))) as server:
        arguments = ["repair", *FILES[:3], "--json", "--server", server.url]
        stopped = run(*arguments, "--in-flight", 1)
        assert (stopped.exit_code, rows(stopped.stdout, "name")) == (3, [("raise-timeout",), ("throttle",)])
        assert "401" in stopped.stderr
        server.answers, record = solving, re.search(r"--record (\S+)", stopped.stderr)[1]
        resumed, again = run(*arguments, "--record", record), run(*arguments, "--record", record)
        assert len(server.requests) == 3
        assert (resumed.exit_code, resumed.stdout, again.stdout) == (0, run(*arguments).stdout, resumed.stdout)


def test_ctrl_c_stops_promptly_and_keeps_finished_work(tmp_path):
    with ModelServer(failing_on_search(hang)) as server:
        arguments = ["repair", *FILES[:3], "--json", "--server", server.url, "--record", tmp_path / "run.jsonl"]
        command = [sys.executable, "-m", "evoundo_tui", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            assert rows(process.stdout.readline(), "name") == [("raise-timeout",)]
            while len(server.requests) < 2:
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            assert "--record" in process.communicate(timeout=5)[1]
        assert process.returncode == 130
        server.answers = solving
        assert rows(run(*arguments).stdout, "attempts") == [(1,), (0,), (1,)]
        assert len(server.requests) == 3


def test_propose_writes_a_case_from_a_task(tmp_path):
    task = {name: CASE.to_data()[name] for name in ("state", "instruction", "goal")}
    (tmp_path / "task.json").write_text(json.dumps(task))
    flawed = {"mutation": to_builtins(CASE.mutation)} | to_builtins(CASE.programs)
    with ModelServer([flawed, solve(CASE)]) as server:
        result = run("propose", tmp_path / "task.json", "--server", server.url, "-o", tmp_path / "case.json")
    assert result.exit_code == 0
    assert 'mutation + register_tool "search"' in result.stdout
    assert verify(load_case(tmp_path / "case.json")).evidence == "proved"
    assert CASE.instruction in server.requests[0]["messages"][-1]["content"]
    parts = [list(each["response_format"]["json_schema"]["schema"]["properties"])[:1] for each in server.requests]
    assert parts == [["mutation"], ["witness"]]


def test_propose_hides_a_given_mutation_and_saves_no_failure(tmp_path):
    with ModelServer(["No."]) as server:
        result = run("propose", FILES[2], "--server", server.url, "-o", tmp_path / "case.json")
    assert (result.exit_code, (tmp_path / "case.json").exists()) == (1, False)
    assert "swap-search  malformed" in result.stdout
    assert "web.search_v2" not in json.dumps(server.requests)


def test_propose_refuses_what_it_cannot_do(tmp_path):
    task = tmp_path / "task.json"
    task.write_text('{"state": {}}')
    with ModelServer([]) as server:
        for options, words in [
            ([], "needs --server"),
            (["--server", server.url], "nothing is asked for"),
            (["--server", server.url, "-o", task], "holds the tasks"),
        ]:
            result = run("propose", task, *options)
            assert result.exit_code == 2
            assert words in result.stderr
