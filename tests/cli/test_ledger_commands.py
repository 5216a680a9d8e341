import json
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from evoundo_engine.ledger.files import MAX_FILE_BYTES
from evoundo_tui.cli import cli
from tests.ledger.folder import SECRET, SETTINGS, Folder, all_that_is_stored


def run(*words, **options):
    return CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False, **options)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path, {SETTINGS: {"model": "a"}})


def test_with_no_history_the_log_says_so_and_shows_the_line_that_is_broken(tmp_path):
    (tmp_path / "openclaw.json").write_text("{\n  a: 1,\n  b: ?\n}")
    result = run("log", tmp_path)
    assert result.exit_code == 0
    assert "has no history yet" in result.stdout
    assert "openclaw.json, line 3" in result.stdout
    assert run("undo", 1, tmp_path).exit_code == 2
    assert "Tracked, OpenClaw (1): openclaw.json\nNot tracked: " in run("record", tmp_path).stdout


def test_a_script_records_lists_and_undoes(folder):
    assert json.loads(run("record", "--json").stdout) == {"id": None, "baseline": False}
    folder.write({SETTINGS: {"model": "b"}})
    assert json.loads(run("record", "--json", "-m", "why").stdout)["addresses"] == ['routing["model"]']
    assert re.search(r"1 .* can be undone  why\n +~ routing\[\"model\"\]  in .claude/settings.json", run("log").stdout)
    assert '-   "model": "b"\n+   "model": "a"' in run("undo", 1, "--dry-run").stdout
    assert folder.json() == {"model": "b"}
    assert json.loads(run("undo", 1, folder.path, "--json").stdout)["undo"] == 2
    assert folder.json() == {"model": "a"}
    assert [json.loads(line)["state"] for line in run("log", "--json").stdout.splitlines()] == ["undoable", "undone"]
    assert "change 2 undid it" in run("undo", 1).stdout


@pytest.mark.parametrize("offer", [0, 1])
def test_a_conflict_exits_with_1_and_each_command_that_it_offers_works(folder, offer):
    folder.settings({"model": "b"})
    folder.settings({"model": "c"})
    assert json.loads(run("undo", 1, "--json").stdout)["conflict"]["blocked_by"] == [2]
    result = run("undo", 1, folder.path)
    assert (result.exit_code, folder.json()) == (1, {"model": "c"})
    assert run(*shlex.split(re.findall(": evoundo-tui (.*)", result.stderr)[offer])).exit_code == 0
    assert folder.json() == {"model": "a"}


@pytest.mark.parametrize(("answer", "model"), [("y\n", "a"), ("\n", "b"), ("", "b")])
def test_on_a_terminal_it_asks_after_the_diff(folder, monkeypatch, answer, model):
    monkeypatch.setattr("evoundo_tui.cli.undo.has_terminal", lambda: True)
    folder.settings({"model": "b"})
    assert re.search(r'(?s)"model": "a".*Write this\?', run("undo", 1, input=answer).stdout)
    assert folder.json() == {"model": model}


def test_no_command_prints_a_secret_or_a_control_character(folder):
    folder.write({SETTINGS: {"env": {"A": SECRET}, "\x1b[2J": 1}, "CLAUDE.md": f"\x1b[2J{SECRET}"})
    commands = [f"record -m {SECRET}", "log", "log --json", "show 1", "show 1 --json", "undo 1", "undo 2 --json"]
    output = "".join(run(*command.split(), color=True).output for command in commands)
    assert "As a case: \x1b[32mproved" in output
    assert SECRET not in output
    assert "\x1b[2J" not in output
    assert "still holds some of it" in run("purge", 1).stdout
    assert SECRET not in all_that_is_stored()


def test_the_hooks_in_the_manual_record_silently_and_never_block(folder, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/hooks.md").read_text("utf-8")
    settings = [json.loads(block)["hooks"] for block in re.findall(r"(?s)```json\n(.*?)```", page)]
    assert len(settings) == 2
    monkeypatch.chdir("/")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(folder.path))
    for number, (event, groups) in enumerate(item for hooks in settings for item in hooks.items()):
        folder.write({SETTINGS: {"n": number}})
        words = shlex.split(groups[0]["hooks"][0]["command"])[1:]
        result = run(*words, input=json.dumps({"hook_event_name": event, "tool_name": "Edit"}))
        assert (result.exit_code, result.output) == (0, "")
        assert folder.ledger.log()[0].change.message == f"{event} Edit"
    assert run("record", "--hook", input="not JSON").exit_code == 0
    assert run("record", "--hook", "missing").exit_code == 3


@pytest.mark.parametrize(
    ("script", "check", "said"),
    [
        ("", "test -f CLAUDE.md", "Kept: the check passed"),
        ("", "false", "The check failed, with status 1"),
        ("exit 7", "true", "The command failed, with status 7"),
        (f"head -c {MAX_FILE_BYTES + 1} /dev/zero > AGENTS.md", "true", "AGENTS.md is past the size limit"),
        (f"{sys.executable} -m evoundo_tui record; echo more >> CLAUDE.md", "false", "Taken back, as change 4"),
    ],
)
def test_a_guard_keeps_a_change_only_if_it_passes_and_can_be_undone(folder, script, check, said):
    folder.write({SETTINGS: {"model": "mine"}})
    result = run("guard", "--check", check, "--", "sh", "-c", f"echo new > CLAUDE.md; {script}")
    kept = said.startswith("Kept")
    assert said in result.stderr
    assert (result.exit_code, (folder.path / "CLAUDE.md").exists()) == (0 if kept else 1, kept)
    assert folder.json() == {"model": "mine"}
    assert (folder.path / "AGENTS.md").exists() == ("AGENTS" in script)


def test_a_guard_names_a_command_that_does_not_exist(folder):
    result = run("guard", "no-such-agent")
    assert (result.exit_code, "no-such-agent" in result.stderr) == (2, True)


def test_off_a_terminal_watch_prints_each_change(folder):
    command = [sys.executable, "-m", "evoundo_tui", "watch", "--json", folder.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watch:
        try:
            assert watch.stderr.readline().startswith("Watching")
            folder.write({SETTINGS: {"model": "b"}, "CLAUDE.md": "x"})
            assert json.loads(watch.stdout.readline())["addresses"] == ['routing["model"]', 'prompts["CLAUDE.md"]']
        finally:
            watch.send_signal(signal.SIGTERM)


def test_a_guard_that_is_terminated_takes_the_change_back(folder):
    edit = f"""echo '{{"model": "b"}}' > {SETTINGS}; kill -TERM $PPID; exec sleep 1"""
    command = [sys.executable, "-m", "evoundo_tui", "guard", "--", "sh", "-c", edit]
    assert subprocess.run(command, capture_output=True).returncode == 128 + signal.SIGINT
    assert folder.json() == {"model": "a"}
