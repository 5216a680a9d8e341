import json
import os
import pty
import select
import subprocess
import sys

import pytest
from click.testing import CliRunner

from evoundo_engine import guard
from evoundo_tui.cli import cli
from tests.examples import example_path
from tests.model_server import ModelServer, status
from tests.tui.recordings import AWKWARD, AWKWARD_SECRETS, record


def command(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


@pytest.fixture
def run(tmp_path):
    return record(tmp_path / "run.jsonl", "swap-search", "throttle")


def test_a_pipe_gets_the_run_as_plain_text(run, tmp_path):
    output = command("replay", run, "--case", "swap-search").output
    assert output.startswith("swap-search  ✓ proved\n  attempt 0 (as given)  ✗ residual\n")
    assert '✗ lost entry at tools["search"], from recovery step 1' in output
    assert "throttle" not in output
    awkward = command("replay", record(tmp_path / "awkward", AWKWARD)).output
    assert [text for text in (*AWKWARD_SECRETS, "\x1b", "\x9b") if text in awkward] == []


def test_check_passes_a_true_recording_and_names_the_first_step_of_a_false_one(run):
    result = command("replay", run, "--check")
    assert (result.exit_code, result.output) == (0, "2 cases: 2 matching\n")
    run.write_text(run.read_text().replace('"old":30,"new":60', '"old":30,"new":61', 1))
    result = command("replay", run, "--check")
    assert result.exit_code == 1
    assert "differs at attempt 0, trial 1 (own), mutation step 1 (set_config)" in result.output


def test_check_says_what_it_cannot_check(run, tmp_path):
    run.write_bytes(run.read_bytes()[:-20])
    result = command("replay", run, "--check")
    assert (result.exit_code, "throttle  is unfinished" in result.output) == (0, True)

    with guard({}, record=tmp_path / "live"):
        pass
    result = command("replay", tmp_path / "live", "--check")
    assert (result.exit_code, "has no programs to run again" in result.output) == (2, True)

    command("export", record(tmp_path / "private", AWKWARD), tmp_path / "shared")
    result = command("replay", tmp_path / "shared", "--check")
    assert (result.exit_code, "secrets masked" in result.output) == (2, True)


def test_check_loads_no_screen(run):
    code = "import sys; sys.modules['textual'] = None; from evoundo_tui.cli import main; main()"
    assert subprocess.run([sys.executable, "-c", code, "replay", run, "--check"], check=False).returncode == 0


def test_bad_input_gets_a_message(run, tmp_path):
    (tmp_path / "newer").write_text(json.dumps({"type": "evoundo-recording", "format": 99}) + "\n")
    for arguments, message in [
        (["replay", run, "--case", "throtle"], 'Did you mean "throttle"?'),
        (["replay", tmp_path / "newer"], "Upgrade evoundo-tui"),
        (["replay", example_path("throttle")], "it is not a recording"),
        (["debug", example_path("throttle")], "needs a terminal"),
        (["debug", run], "it is a recording"),
        ([], "needs a terminal"),
    ]:
        result = command(*arguments)
        assert (result.exit_code, message in result.output) == (2, True)


def test_in_a_terminal_a_server_fault_ends_with_status_3():
    master, slave = pty.openpty()
    with ModelServer([status(401)]) as server:
        arguments = [sys.executable, "-m", "evoundo_tui", "debug", example_path("swap-search"), "--server", server.url]
        process = subprocess.Popen(arguments, stdin=slave, stdout=slave, stderr=slave)
        try:
            for wanted, reply in [(b"again.", b"q"), (b"error:", b"")]:
                seen = b""
                while wanted not in seen:
                    assert select.select([master], [], [], 20)[0]
                    seen += os.read(master, 2**16)
                os.write(master, reply)
            assert process.wait(20) == 3
        finally:
            process.kill()
            os.close(master)
            os.close(slave)


def test_check_of_a_state_that_is_no_harness_gets_a_message(run):
    run.write_text(run.read_text().replace('{"id":"auth"', '{"di":"auth"'))
    result = command("replay", run, "--check")
    assert (result.exit_code, "the recording is damaged" in result.output) == (2, True)
