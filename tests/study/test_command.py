"""`study run` with no model."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from evoundo_engine.study.experiments import contracts
from evoundo_engine.study.folder import Folder
from evoundo_tui.cli import cli
from tests.model_server import ModelServer
from tests.study.modelling import all_rows, figures

SET = [{"op": "set_config", "key": "a", "value": 1}]
WITHOUT_SCIPY = "import sys; sys.modules['scipy'] = sys.modules['numpy'] = None; import evoundo_tui.__main__"


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def study(out, *options):
    return run("study", "run", "--out", out, "--limit", 3, *options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_plain_install_gives_the_same_files_in_any_process(tmp_path):
    for name in "12":
        command = [sys.executable, "-c", WITHOUT_SCIPY, "study", "run", "--limit", "6", "--out", tmp_path / name]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": name}, check=True, capture_output=True)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    assert run("verify", tmp_path / "1" / "tasks.jsonl").exit_code == 0
    assert not any(path.stat().st_mode & 0o077 for path in [tmp_path / "1", *(tmp_path / "1").rglob("*")])
    assert "## First candidates\n\nNot run: it needs a model" in (tmp_path / "1" / "report.md").read_text()


def test_missing_scipy_is_told_before_anything_is_done(tmp_path):
    with ModelServer([]) as server:
        options = ["--out", tmp_path / "out", "--server", server.url]
        result = subprocess.run([sys.executable, "-c", WITHOUT_SCIPY, "study", "run", *options], capture_output=True)
    assert server.headers == []
    assert (result.returncode, b".[study]" in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--seed", 1], "seed 0, not 1"), (["--family", "Tools"], "other tasks"), (["--only", "strata"], "experiments")],
)
def test_another_lock_is_refused_and_nothing_changes(tmp_path, options, message):
    study(tmp_path)
    before = contents(tmp_path)
    result = study(tmp_path, *options)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert contents(tmp_path) == before


def test_an_interrupted_run_ends_as_an_unbroken_one_does(tmp_path, monkeypatch):
    def interrupt(bank):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(contracts, "run", interrupt)
        assert study(tmp_path / "broken").exit_code == 130
    assert "Run the study again" in run("study", "open", tmp_path / "broken").stderr
    assert study(tmp_path / "broken").exit_code == study(tmp_path / "whole").exit_code == 0
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


def test_files_that_are_not_a_studys_are_never_overwritten(tmp_path):
    (tmp_path / "report.md").write_text("mine")
    assert "would overwrite its report.md" in study(tmp_path).stderr
    assert "not a folder" in study(tmp_path / "report.md").stderr
    assert contents(tmp_path) == {"report.md": b"mine"}


def test_one_run_at_a_time(tmp_path):
    study(tmp_path)
    with Folder(tmp_path).claimed(Folder(tmp_path).read_lock()):
        assert "another run is writing" in study(tmp_path).stderr


@pytest.mark.parametrize("options", [["--only", "factorial"], ["--failures", "earlier"]])
def test_what_needs_a_model_is_never_imitated(tmp_path, options):
    result = study(tmp_path / "out", *options)
    assert (result.exit_code, "--server" in result.stderr) == (2, True)


def test_own_tasks_run_and_their_text_stays_text(tmp_path):
    family = "a|b <img src=x> [c](d) *e* `f` &amp; www.example.com\n# g \x1b[2J"
    tasks = [
        {"name": "plain", "family": family, "mutation": SET},
        {"name": "only-words", "instruction": "Be faster."},
        {"name": "email", "family": "All", "mutation": [*SET, {"op": "call_external", "key": "email"}]},
    ]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    assert study(tmp_path / "out", "--tasks", tmp_path / "own.jsonl").exit_code == 0

    summary = Folder(tmp_path / "out").read_summary()
    assert "leave out 2 of them" in summary.scope[1]
    found = figures(summary, "Strata of the reference mutations, by family")
    assert (found['"All"']["neither"], found["All"]["neither"]) == ("1/1 (100.0%)", "1/2 (50.0%)")
    assert {row.task for row in all_rows(tmp_path / "out")} == {"plain", "email"}

    tokens = MarkdownIt("gfm-like").parse((tmp_path / "out" / "report.md").read_text())
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text"}
    assert family.replace("\n", r"\n").replace("\x1b", r"\x1b") in [child.content for child in inline]
