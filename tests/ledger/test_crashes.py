import errno
import itertools
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evoundo_engine import Conflict
from tests.ledger.folder import SETTINGS, Folder, hooks

WRITES = {"write", "fsync", "replace", "unlink", "mkdir", "rmdir", "chmod", "fchmod", "symlink", "commit"}

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def in_child(function):
    if not (child := os.fork()):
        try:
            function()
            os._exit(0)
        finally:
            os._exit(1)
    return child


def killed_at(count, function):
    """Whether `function` got as far as its write of that number, and was killed there."""
    writes = itertools.count(1)

    def watch(_frame, event, callee):
        if event == "c_call" and callee.__name__ in WRITES and next(writes) == count:
            os.kill(os.getpid(), signal.SIGKILL)

    status = os.waitpid(in_child(lambda: (sys.setprofile(watch), function())), 0)[1]
    assert status in (0, signal.SIGKILL)
    return status != 0


def changed_folder(path):
    """And its snapshots with and without a change that edits, creates, deletes and links."""
    login = '{"oauthAccount": "me", "mcpServers": {%s}}'
    folder = Folder(path, {SETTINGS: hooks("a"), ".claude/rules/old.md": "old\n", ".claude.json": login % ""})
    (path / "AGENTS.md").symlink_to("CLAUDE.md")
    folder.ledger.record()
    without = folder.snapshot()
    (path / "AGENTS.md").unlink()
    folder.write({SETTINGS: hooks("a", "b"), ".claude/hooks/b": "b\n", ".claude.json": login % '"gh": {}'})
    folder.write({".claude/rules/old.md": None})
    (path / ".claude/rules").rmdir()
    assert folder.ledger.record().id == 2
    return folder, folder.snapshot(), without


def test_a_kill_at_each_write_leaves_all_or_nothing(tmp_path):
    outcomes, torn = set(), 0
    for count in itertools.count(1):
        folder, whole, without = changed_folder(tmp_path / str(count))
        if not killed_at(count, lambda: folder.ledger.undo(2)):  # noqa: B023
            break
        torn += folder.snapshot() not in (whole, without)
        killed_at(count % 17 + 1, folder.ledger.record)  # the recovery may die too
        assert folder.ledger.record() is None
        outcomes.add(label := folder.labels()[2])
        assert folder.snapshot() == {"can be undone": whole, "undone by 3": without}[label]
    assert torn > 10
    assert len(outcomes) == 2


def test_an_edit_made_after_the_crash_survives_the_recovery(tmp_path):
    for count in itertools.count(1):
        folder = Folder(tmp_path / str(count), {SETTINGS: {"n": 0}, "CLAUDE.md": "old"})
        folder.change({SETTINGS: {"n": 1}, "CLAUDE.md": "new"})
        assert killed_at(count, lambda: folder.ledger.undo(1))  # noqa: B023
        if folder.json() == {"n": 0}:
            break
    folder.settings({"n": 0, "mine": True})
    assert (folder.json(), folder.text("CLAUDE.md")) == ({"n": 1, "mine": True}, "new")


@pytest.mark.parametrize("trouble", ["edit", "full disk", "interrupt"])
def test_trouble_between_two_files_takes_the_first_back(tmp_path, monkeypatch, trouble):
    folder = Folder(tmp_path, {SETTINGS: {"n": 0}, "CLAUDE.md": "old"})
    folder.change({SETTINGS: {"n": 1}, "CLAUDE.md": "new"})
    expected, replace = folder.snapshot(), Path.replace

    def replace_once(source, target):
        monkeypatch.setattr(Path, "replace", replace)
        replace(source, target)
        if trouble != "edit":
            raise OSError(errno.ENOSPC, "full") if trouble == "full disk" else KeyboardInterrupt
        folder.write({"CLAUDE.md": "the agent's"})
        expected["CLAUDE.md"] = folder.snapshot()["CLAUDE.md"]

    monkeypatch.setattr(Path, "replace", replace_once)
    with pytest.raises({"edit": Conflict, "full disk": OSError, "interrupt": KeyboardInterrupt}[trouble]):
        folder.ledger.undo(1)
    assert folder.snapshot() == expected


def test_a_read_only_harness_fails_the_undo_and_not_the_ledger(tmp_path, monkeypatch):
    folder = Folder(tmp_path, {SETTINGS: {"n": 0}})
    folder.settings({"n": 1})
    real_open = os.open

    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(
        os, "open", lambda path, *rest: (refuse if "evoundo-tmp" in str(path) else real_open)(path, *rest)
    )
    monkeypatch.setattr(Path, "unlink", refuse)
    with pytest.raises(OSError, match="Read-only"):
        folder.ledger.undo(1)
    assert folder.labels() == {1: "can be undone"}


def test_processes_and_threads_share_a_ledger(tmp_path):
    folder = Folder(tmp_path, include=["*.txt"])

    def work(name):
        for number in range(8):
            (tmp_path / name).write_text(str(number))
            (tmp_path / name).replace(tmp_path / f"{name}.txt")
            folder.ledger.record()

    children = [in_child(lambda name=name: work(name)) for name in "ab"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "cd"))
    assert [os.waitpid(child, 0)[1] for child in children] == [0, 0]
    changes = [entry.change for entry in folder.ledger.log(100)]
    assert sum(len(change.edits) for change in changes) == 32
    for change in changes:
        folder.ledger.undo(change.id)
    assert folder.snapshot() == {}
