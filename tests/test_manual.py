"""The README and the tutorial say what really happens, and the manual's links and lists are whole."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import evoundo_engine
from evoundo_engine.language.operations import OPERATIONS
from evoundo_tui.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_on_a_terminal(command):
    """Waits for the debugger to show its culprit, and quits."""
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "40", "PYTHONUTF8": "1"}
    with subprocess.Popen(command.split(), stdin=terminal, stdout=terminal, stderr=terminal, env=environment) as app:
        try:
            drawn = b""
            while b"culprit" not in drawn:
                assert select.select([screen], [], [], 60)[0], drawn
                drawn += os.read(screen, 65536)
            os.write(screen, b"q")
            while app.poll() is None:
                if select.select([screen], [], [], 0.05)[0]:
                    os.read(screen, 65536)
        finally:
            app.kill()
            os.close(screen)
            os.close(terminal)
    assert app.returncode == 0


def run_session(block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        if command.startswith("evoundo-tui debug"):
            run_on_a_terminal(command)
            continue
        result = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
        assert result.returncode == shown.startswith("✗"), (command, result.stderr)
        assert re.fullmatch(".*".join(map(re.escape, shown.split("…"))), result.stdout, re.DOTALL), result.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/python.md", "docs/formats.md"])
def test_the_commands_and_code_of_a_page_run_as_shown(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sessions", tmp_path / "sessions")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    blocks = re.findall(r"```(console|python)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    for language, block in blocks:
        if language == "console":
            run_session(block)
        else:
            exec(block, {})


def test_ci_runs_the_readmes_test_command():
    (line,) = re.findall(r"^python3 .* pytest$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert line in (ROOT / ".ci/run").read_text().splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    ("page", "names"),
    [("commands.md", cli.list_commands(None)), ("cases.md", list(OPERATIONS)), ("python.md", evoundo_engine.__all__)],
)
def test_a_reference_leaves_nothing_out(page, names):
    text = (ROOT / "docs" / page).read_text("utf-8")
    assert [name for name in names if f"`{name}" not in text] == []


def test_every_public_name_loads():
    assert all(getattr(evoundo_engine, name) for name in evoundo_engine.__all__)
