"""One test for each kind of fault that people reported of other tools' undo."""

import pytest

from evoundo_engine import Conflict
from evoundo_engine.ledger.files import MAX_FILE_BYTES
from evoundo_engine.ledger.patches import patch_of_change
from tests.ledger.folder import SECRET, SETTINGS, Folder, hooks


def test_a_later_setting_stays(tmp_path):
    folder = Folder(tmp_path, {".codex/config.toml": 'model = "a"\n'})
    change = folder.change({".codex/config.toml": 'model = "b"\n'})
    folder.change({".codex/config.toml": 'model = "b"\napproval_policy = "never"\n'})
    folder.ledger.undo(change.id)
    assert folder.text(".codex/config.toml") == 'model = "a"\napproval_policy = "never"\n'


def test_the_users_own_hooks_stay(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: hooks("guard")})
    change = folder.settings(hooks("guard", "x"))
    folder.settings(hooks("guard", "x", "y"))
    folder.ledger.undo(change.id)
    assert folder.json() == hooks("guard", "y")


def test_a_script_and_its_hook_go_together_or_not_at_all(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: hooks("guard")})
    start = folder.snapshot()
    change = folder.change({SETTINGS: hooks("guard", ".claude/hooks/x.sh"), ".claude/hooks/x.sh": "one\n"})
    later = folder.change({".claude/hooks/x.sh": "two\n"})
    edited = folder.snapshot()
    with pytest.raises(Conflict, match=f"x.sh was changed again by change {later.id}"):
        folder.ledger.undo(change.id)
    assert folder.snapshot() == edited
    folder.ledger.undo(later.id)
    folder.ledger.undo(change.id)
    assert folder.snapshot() == start


def test_no_hook_is_left_pointing_at_a_script_of_another_change(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {}})
    start = folder.snapshot()
    folder.change({".claude/hooks/x.sh": "one\n"})
    folder.settings(hooks("$CLAUDE_PROJECT_DIR/.claude/hooks/x.sh"))
    with pytest.raises(Conflict, match=r"names \.claude/hooks/x\.sh since change 2"):
        folder.ledger.undo(1)
    folder.settings({})
    folder.change({".claude/hooks/x.sh": None})
    assert folder.labels()[3] == "blocked by 4"
    assert folder.ledger.undo(3, chain=True).undoes == [4, 3]
    folder.ledger.undo(1, chain=True)
    assert folder.snapshot() == start


def test_an_undone_change_that_came_back_is_flagged(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"model": "a"}})
    change = folder.settings({"model": "b"})
    folder.ledger.undo(change.id)
    assert not folder.settings({"model": "c"}).brings_back
    folder.settings({"model": "a"})
    again = folder.settings({"model": "b", "theme": "dark"})
    assert again.brings_back == [change.id]
    assert folder.ledger.log()[-1].came_back_in == again.id
    folder.ledger.undo(change.id)
    assert folder.json() == {"model": "a", "theme": "dark"}


def test_a_replaced_list_returns_beside_later_items(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"permissions": {"allow": ["a", "b", "c"]}}})
    change = folder.settings({"permissions": {"allow": ["d"]}})
    folder.settings({"permissions": {"allow": ["d", "e"]}})
    folder.ledger.undo(change.id)
    assert folder.json() == {"permissions": {"allow": ["a", "b", "c", "e"]}}


def test_a_link_stays_and_its_target_changes(tmp_path):
    target = tmp_path / "dotfiles.json"
    target.write_text('{"a": 1}')
    (tmp_path / "project/.claude").mkdir(parents=True)
    (tmp_path / "project" / SETTINGS).symlink_to(target)
    folder = Folder(tmp_path / "project")
    folder.ledger.undo(folder.settings('{"a": 2}').id)
    assert (folder.path / SETTINGS).is_symlink()
    assert target.read_text() == '{"a": 1}'


def test_bytes_outside_the_undone_values_stay(tmp_path):
    text = "\ufeff// mine\r\n{\r\n\tb: 'x', /* why */\r\n\ta: %s,\r\n%s}\r\n"
    folder = Folder(tmp_path, {"openclaw.json": text % (1, "")})
    change = folder.change({"openclaw.json": text % (2, "")})
    folder.change({"openclaw.json": text % (2, "\tc: 0x10, // later\r\n")})
    folder.ledger.undo(change.id)
    assert folder.text("openclaw.json") == text % (1, "\tc: 0x10, // later\r\n")


def test_the_store_is_private_and_nothing_shown_holds_a_secret(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {}})
    change = folder.change({SETTINGS: {"env": {"X": SECRET}}, "CLAUDE.md": f"use {SECRET}\n"}, f"set {SECRET}")
    with folder.ledger.current() as session:
        shown = repr([change, patch_of_change(session, change)])
    recording = folder.ledger.recording(change.id)
    assert SECRET not in shown + recording.read_text()
    assert "use <masked>" in shown
    store = folder.ledger.path.parent
    assert not store.is_relative_to(folder.path)
    assert store.stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777 for path in [*store.iterdir(), recording]} == {0o600}


def test_references_stay_as_written(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "expanded")
    folder = Folder(tmp_path, {".hermes/config.yaml": "key: ${KEY}\nother: ${KEY}\nn: 1\n"})
    change = folder.change({".hermes/config.yaml": "key: expanded\nother: ${KEY}\nn: 1\n"})
    folder.change({".hermes/config.yaml": "key: expanded\nother: ${KEY}\nn: 2\n"})
    folder.ledger.undo(change.id)
    assert folder.text(".hermes/config.yaml") == "key: ${KEY}\nother: ${KEY}\nn: 2\n"


def test_modes_are_kept_and_restored(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"a": 1}})
    file = tmp_path / SETTINGS
    file.chmod(0o600)
    folder.ledger.record()
    for damage in (lambda: folder.write({SETTINGS: {"a": 2}}), file.unlink, lambda: file.chmod(0o644)):
        damage()
        folder.ledger.undo(folder.ledger.record().id)
        assert (file.stat().st_mode & 0o777, folder.json()) == (0o600, {"a": 1})


def test_a_file_that_no_longer_parses_is_recorded_and_undone(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: '{\n  "a": 1\n}\n'})
    change = folder.settings('{\n  "a": 1\n  "b": 2\n}\n')
    assert change.edits[0].effects[0].note.startswith("does not parse: line ")
    folder.ledger.undo(change.id)
    assert folder.text() == '{\n  "a": 1\n}\n'


def test_only_what_the_change_touched_is_touched(tmp_path):
    folder = Folder(tmp_path)
    change = folder.change({".claude/skills/new/SKILL.md": "by the agent\n"})
    folder.write({".claude/skills/new/notes.md": "mine\n", "untracked.txt": "mine too\n"})
    folder.ledger.undo(change.id)
    assert [name for name in sorted(folder.snapshot()) if "." in name[1:]] == [
        ".claude/skills/new/notes.md",
        "untracked.txt",
    ]


@pytest.mark.parametrize("before", [{}, {".claude/skills/data.bin": "small"}])
def test_a_file_past_the_size_limit_is_named_and_never_deleted_or_cut(tmp_path, before):
    folder = Folder(tmp_path, before)
    change = folder.change({".claude/skills/data.bin": bytes(MAX_FILE_BYTES + 1), "CLAUDE.md": "x"})
    for options in ({}, {"chain": True}, {"only": ".claude/skills/data.bin"}):
        with pytest.raises(Conflict, match=r"data\.bin is past the size limit"):
            folder.ledger.undo(change.id, **options)
    assert (tmp_path / ".claude/skills/data.bin").stat().st_size == MAX_FILE_BYTES + 1
    assert folder.text("CLAUDE.md") == "x"
    assert folder.labels() == {1: "cannot be undone"}


def test_undoing_one_of_two_equal_entries_leaves_one(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: hooks("x")})
    change = folder.settings(hooks("x", "x"))
    folder.settings(hooks("x", "x") | {"model": "m"})
    folder.ledger.undo(change.id)
    assert folder.ledger.undo(change.id) is None
    assert folder.json() == hooks("x") | {"model": "m"}
