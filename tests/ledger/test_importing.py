import subprocess

import pytest

from evoundo_engine import BadInput
from tests.ledger.folder import SETTINGS, Folder


def commit(path, message):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", message]):
        subprocess.run(["git", *words], cwd=path, check=True)


def test_git_history_becomes_the_past(tmp_path):
    writer = Folder(tmp_path / "repository/project", {SETTINGS: {"a": 1}, "code.py": "1"})
    commit(writer.path.parent, "start")
    writer.write({SETTINGS: {"a": 2}, ".claude/hooks/é x.sh": "x", "code.py": "2"})
    commit(writer.path.parent, "add a hook")
    writer.write({"code.py": "3"})
    commit(writer.path.parent, "only code")
    writer.write({SETTINGS: {"a": 2, "b": 1}, ".claude/settings.local.json": {"mine": 1}})
    writer.ledger.path.unlink()
    folder = Folder(writer.path)
    folder.settings({"a": 2, "b": 1, "c": 1})

    hook, uncommitted = folder.ledger.import_git()
    assert (hook.message[:10], uncommitted.addresses) == ("add a hook", ['config["b"]'])
    assert list(folder.labels()) == [1, uncommitted.id, hook.id]
    folder.ledger.undo(hook.id)
    folder.ledger.undo(uncommitted.id)
    assert (folder.json(), folder.text("code.py")) == ({"a": 1, "c": 1}, "3")
    assert folder.json(".claude/settings.local.json") == {"mine": 1}
    assert not (folder.path / ".claude/hooks/é x.sh").exists()
    with pytest.raises(BadInput, match="imported already"):
        folder.ledger.import_git()


def test_an_older_copy_mends_a_broken_file_and_keeps_its_mode(tmp_path):
    folder = Folder(tmp_path, {"openclaw.json": "{a: 1,,}", "openclaw.json.bak": "{a: 1}"})
    (tmp_path / "openclaw.json").chmod(0o600)
    folder.ledger.path.unlink()
    (change,) = folder.ledger.import_copy(tmp_path / "openclaw.json.bak")
    folder.ledger.undo(change.id)
    assert (folder.text("openclaw.json"), (tmp_path / "openclaw.json").stat().st_mode & 0o777) == ("{a: 1}", 0o600)


def test_a_copy_of_a_deleted_file_needs_its_name(tmp_path):
    folder = Folder(tmp_path, {"saved": "Be brief."})
    with pytest.raises(BadInput, match="say which file"):
        folder.ledger.import_copy(tmp_path / "saved")
    with pytest.raises(BadInput, match="not a tracked file"):
        folder.ledger.import_copy(tmp_path / "saved", "notes.txt")
    with pytest.raises(BadInput, match="git has no history"):
        folder.ledger.import_git()
    folder.ledger.undo(folder.ledger.import_copy(tmp_path / "saved", "CLAUDE.md")[0].id)
    assert folder.text("CLAUDE.md") == "Be brief."
