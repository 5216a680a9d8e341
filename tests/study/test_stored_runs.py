"""Runs that users keep must open whole. The folder of each format stays here unchanged."""

import json
import shutil
from pathlib import Path

import pytest

from evoundo_engine import BadInput
from evoundo_engine.recording.reader import Recording
from evoundo_engine.study.folder import Folder
from evoundo_engine.study.report import markdown
from evoundo_engine.verifier.judging import judge
from tests.study.modelling import all_rows, figures

FORMAT_1 = Path(__file__).with_name("format-1")


def test_every_table_of_format_1_is_read():
    folder = Folder(FORMAT_1)
    summary = folder.read_summary()
    assert folder.read_lock().settings["model"] == "test-model"
    assert markdown(summary) == (FORMAT_1 / "report.md").read_text("utf-8")
    assert figures(summary, "Diagnosis and language")["D1L0"]["Rescued"] == "1/1 (100.0%)"
    behind = {id for table in summary.tables for line in table.lines for each in line for id in each.rows + each.others}
    assert behind == set(range(40))


def test_every_row_of_format_1_replays():
    folder = Folder(FORMAT_1)
    for row in all_rows(FORMAT_1):
        if row.recording:
            with Recording(folder.recording_of(row)) as recording:
                recording.scan()
                run = recording.run(row.case)
                assert run.summary.admitted == (row.outcome in ("kept", "rescued"))
                assert all(trial.steps for attempt in run.attempts for trial in attempt.trials)
        else:
            assert judge(folder.case_of(row), row.settings).admitted == (row.outcome in ("sound", "sampled", "S0"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("lock.json", json.dumps({"format": 2}), "format 2.*Upgrade"),
        ("summary.json", '{"scope": [', "summary.json: it is damaged"),
        ("rows.jsonl", "", "lacks rows"),
        ("rows.jsonl", "{}\n{}\n", "rows.jsonl:2: it is damaged"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, text, message):
    shutil.copytree(FORMAT_1, tmp_path / "run")
    (tmp_path / "run" / name).write_text(text)
    folder = Folder(tmp_path / "run")
    with pytest.raises(BadInput, match=message):
        folder.read_summary() and folder.rows([1])
