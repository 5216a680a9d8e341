import json
import os
import resource
import subprocess
import sys

import pytest
from click.testing import CliRunner

from evoundo_engine import load_case, verify
from evoundo_tui.cli import cli
from tests.examples import example, example_path

COMMAND = [sys.executable, "-m", "evoundo_tui"]


def run(*arguments, **options):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False, **options)


def batch(tmp_path, *lines):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    (tmp_path / "batch.jsonl").write_text(text)
    return tmp_path / "batch.jsonl"


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_every_listed_command_has_help(name):
    assert name in run("--help").stdout
    assert run(name, "--help").exit_code == 0


def test_a_misspelt_command_gets_a_hint():
    result = run("verfy")
    assert result.exit_code == 2
    assert 'Did you mean "verify"?' in result.stderr


def test_verify_explains_a_rejection_and_writes_nothing(scratch_home):
    result = run("verify", example_path("swap-search"))
    assert result.exit_code == 1
    assert 'lost entry at tools["search"]' in result.stdout
    assert 'recovery step 1: unregister_tool "search"' in result.stdout
    assert "\x1b" not in result.stdout
    assert not list(scratch_home.iterdir())


def test_json_has_one_line_a_case_and_a_broken_case_stops_no_other(tmp_path):
    file = batch(tmp_path, example("throttle").to_data(), "{oops", example("raise-timeout").to_data())
    result = run("verify", file, "--json")
    sound, stale = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 2
    assert "batch.jsonl:2:" in result.stderr
    assert "3 cases: 1 proved, 1 unreadable, 1 residual" in result.stderr
    assert (sound["admitted"], sound["reason"], sound["counterexample"]) == (True, None, None)
    assert (stale["addresses"], stale["counterexample"]) == (['config["timeout_sec"]'], {})
    assert stale["hidden"] == {"passed": 0, "total": 0, "lcb": 0.0}


def test_verify_reads_a_pipe():
    assert run("verify", "-", input=json.dumps(example("throttle").to_data())).exit_code == 0


def test_repair_writes_a_case_that_verifies_with_its_secrets_whole(tmp_path):
    result = run("repair", example_path("raise-timeout"), "-o", tmp_path / "fixed.yaml", "--json")
    fixed = load_case(tmp_path / "fixed.yaml")
    assert (result.exit_code, verify(fixed).evidence) == (0, "proved")
    assert fixed.state == example("raise-timeout").state
    assert json.loads(result.stdout)["case"] == fixed.to_data()


def test_repair_in_place_drops_no_line_that_it_could_not_read(tmp_path):
    file = batch(tmp_path, example("raise-timeout").to_data(), "{oops")
    before = file.read_bytes()
    assert run("repair", file, "-o", file).exit_code == 2
    assert file.read_bytes() == before


def test_diff_shows_the_counterexample_or_the_own_state():
    assert '- {"earlier": true}\n  + absent' in run("diff", example_path("swap-search")).stdout
    assert "everything comes back" in run("diff", example_path("swap-search"), "--own").stdout
    assert "+Review each diff" in run("diff", example_path("review-mode"), "--own").stdout
    assert "cannot run" in run("diff", example_path("archive-notes")).stdout


@pytest.mark.parametrize("arguments", [["verify"], ["verify", "--json"], ["repair"], ["diff"], ["diff", "--own"]])
@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_no_secret_or_control_character_is_printed(tmp_path, arguments, protocol):
    case = {
        "name": "[b]\x1b[2J\x9b",
        "state": {"config": {"password": "old-pass", "token": "far-pass"}},
        "mutation": [
            {"op": "set_config", "key": "copy", "value": "far-pass"},
            {"op": "set_config", "key": "password", "value": "new-pass"},
        ],
        "recovery": [{"op": "set_config", "key": "password", "value": "bad-pass"}],
        "contract": ["config"],
    }
    output = run(*arguments, batch(tmp_path, case), "--protocol", protocol, color=True, env={"NO_COLOR": "1"}).output
    assert "[b]" in output
    assert not [word for word in ("-pass", "\x1b", "\x9b", "\x1b[2J") if word in output]


def test_a_locale_without_unicode_still_gets_the_verdict():
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    result = subprocess.run([*COMMAND, "verify", example_path("throttle")], capture_output=True, env=environment)
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"throttle  proved" in result.stdout


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "verify", example_path("throttle")], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_a_fault_of_the_system():
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        result = subprocess.run([*COMMAND, "verify", example_path("throttle")], stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (3, b"error: No space left on device.\n")


def test_verify_imports_no_screen_or_heavy_library():
    script = [sys.executable, "-X", "importtime", "-m", "evoundo_tui", "verify", example_path("throttle")]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(script, capture_output=True, text=True).stderr.splitlines()
    }
    assert "msgspec" in imported
    assert not imported & {"textual", "rich", "deepdiff", "http.client", "yaml", "sqlite3"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(("arguments", "stream"), [(["--help"], "stdout"), (["verify", "missing.json"], "stderr")])
def test_a_full_disk_under_help_or_errors_is_a_fault_too(arguments, stream):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        assert subprocess.run([*COMMAND, *arguments], **{"stderr": subprocess.PIPE, stream: full}).returncode == 3


def test_an_export_that_runs_out_of_room_leaves_no_half_copy(tmp_path):
    run("repair", example_path("swap-search"), "--record", tmp_path / "run.jsonl")
    result = subprocess.run(
        [*COMMAND, "export", tmp_path / "run.jsonl", tmp_path / "copy.jsonl"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (result.returncode, b"copy.jsonl: File too large" in result.stderr) == (3, True)
    assert not (tmp_path / "copy.jsonl").exists()


@pytest.mark.parametrize("home", ["~no-such-user/store", "/dev/null/store"])
def test_a_home_that_cannot_be_used_names_the_way_out(home):
    result = run("repair", example_path("swap-search"), env={"EVOUNDO_TUI_HOME": home})
    assert (result.exit_code, "Set EVOUNDO_TUI_HOME" in result.stderr) == (3, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_a_file_name_that_is_not_utf8_is_no_obstacle(tmp_path):
    file = tmp_path / os.fsdecode(b"caf\xe9.json")
    file.write_text('{"mutation": [{"op": "delete_config", "key": "a"}]}')
    assert run("repair", file, "-o", tmp_path / "fixed.json").exit_code == 0
    assert load_case(tmp_path / "fixed.json").name == "caf\ufffd"


def test_a_recording_is_neither_read_as_cases_nor_overwritten_by_them(tmp_path):
    recording = tmp_path / "run.jsonl"
    run("repair", example_path("swap-search"), "--record", recording)
    before = recording.read_bytes()
    for arguments in (["verify", recording], ["repair", example_path("swap-search"), "-o", recording]):
        result = run(*arguments)
        assert (result.exit_code, len(result.output.splitlines())) == (2, 1)
        assert "it is a recording" in result.stderr
    assert recording.read_bytes() == before


def test_no_folder_or_read_only_file_is_replaced(tmp_path):
    (tmp_path / "folder.json").mkdir()
    (tmp_path / "locked.json").touch(0o444)
    for name, reason in (("folder.json", "not a plain file"), ("locked.json", "read-only")):
        assert reason in run("repair", example_path("swap-search"), "-o", tmp_path / name).stderr


def test_a_pipe_may_hold_one_case_over_several_lines():
    assert run("verify", "-", input=json.dumps(example("throttle").to_data(), indent=2)).exit_code == 0


@pytest.mark.parametrize(
    ("name", "data", "advice"),
    [
        ("a.yaml", b'mutation: []\ncontract: [config["a"]]', "single quotes"),
        ("a.json", b'{"mutation": [], "contract": ["config["a"]"]}', "Escape the quotes"),
        ("a.json", b'{"mutation": []}\n{"mutation": []}', "Several cases go in a .jsonl"),
        ("a.jsonl", '{"mutation": []}\n{"mutation": []}\n'.encode("utf-16"), "not UTF-8"),
        ("a.json", b'{"mutation": [{"op": "set_prompt", "key": "password", "value": 123456}]}', 'is "<masked>"'),
    ],
)
def test_a_common_slip_gets_one_message_that_fits_it(tmp_path, name, data, advice):
    (tmp_path / name).write_bytes(data)
    (message,) = run("verify", tmp_path / name).output.splitlines()
    assert advice in message


def test_a_closed_standard_input_is_bad_input():
    command = ["sh", "-c", 'exec "$0" -m evoundo_tui verify - <&-', sys.executable]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (2, "error: stdin: it is closed.\n")


def test_a_repair_that_cannot_start_records_nothing(tmp_path, scratch_home):
    two = [example_path("swap-search")] * 2
    for arguments in ([tmp_path / "missing.json"], [*two, "-o", tmp_path / "one.json"]):
        result = run("repair", *arguments)
        assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert not [*scratch_home.iterdir(), *tmp_path.iterdir()]
