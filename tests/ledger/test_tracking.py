import json
import os
import sqlite3
from contextlib import closing

import pytest

from evoundo_engine import BadInput, Conflict, Ledger, SystemFault
from evoundo_engine.ledger import scanning
from evoundo_engine.ledger.locating import list_ledgers
from tests.ledger.folder import SECRET, SETTINGS, Folder, all_that_is_stored

# Its folder, its settings, an edit of them with its address, and what else lies there.
AGENTS = [
    (
        ".claude",
        "settings.json",
        '{"hooks": {"Stop": []}}',
        'listeners["Stop"]',
        ".credentials.json projects/p/1.jsonl",
    ),
    (".codex", "config.toml", "[mcp_servers.gh]\n", 'tools["gh"]', "auth.json sessions/1.jsonl skills/.system/a.md"),
    (".gemini", "settings.json", '// a\n{"model": {}}', 'routing["model"]', ".env oauth_creds.json tmp/chat.json"),
    (".config/opencode", "opencode.jsonc", '{"mcp": {"gh": {}}}', 'tools["gh"]', "auth.json node_modules/a.js"),
    (".openclaw", "openclaw.json", "{bindings: []}", 'routing["bindings"]', ".env agents/a/agent/auth-profiles.json"),
    (".hermes", "config.yaml", "toolsets: [web]\n", 'tools["toolsets"]', ".env auth.json sessions/1.json state.db"),
]


@pytest.mark.parametrize(("own", "name", "text", "address", "others"), AGENTS)
@pytest.mark.parametrize("given", ["its folder", "the home folder", "none", "everything"])
def test_each_agent_is_recognised_without_its_logins(
    scratch_home, tmp_path, monkeypatch, given, own, name, text, address, others
):
    monkeypatch.chdir(tmp_path)
    (scratch_home / own).mkdir(parents=True)
    arguments = {"its folder": [scratch_home / own], "the home folder": [scratch_home], "none": []}
    ledger = Ledger(*arguments.get(given, [scratch_home, ["**"]]))
    ledger.record()
    for other in others.split():
        (scratch_home / own / other).parent.mkdir(parents=True, exist_ok=True)
        (scratch_home / own / other).write_text("LOGIN")
    assert ledger.record() is None
    (scratch_home / own / name).write_text(text)
    assert address in ledger.record().addresses
    assert "LOGIN" not in all_that_is_stored()


def test_an_agents_folder_is_known_by_its_content_or_its_variable(tmp_path, monkeypatch):
    folder = Folder(tmp_path / "copy", {"config.yaml": "model: a\n", "SOUL.md": "calm"})
    assert folder.change({"config.yaml": None}).files == ["config.yaml"]
    assert folder.change({"memories/USER.md": "x"}).addresses == ['prompts["memories/USER.md"]']
    moved = Folder(tmp_path / "moved", {"config.toml": ""})
    monkeypatch.setenv("CODEX_HOME", str(moved.path))
    monkeypatch.chdir(folder.path)
    Ledger().record()
    moved.write({"config.toml": "a = 1\n"})
    assert Ledger().record().files == [str(moved.path / "config.toml")]


def test_with_no_folder_one_change_spans_the_project_and_the_user(scratch_home, tmp_path, monkeypatch):
    project, user = Folder(tmp_path, {SETTINGS: {}, "src/a.py": ""}), Folder(scratch_home, {SETTINGS: {}})
    monkeypatch.chdir(tmp_path / "src")
    assert Ledger().record() is None
    project.write({SETTINGS: {"a": 1}, "src/a.py": "code"})
    user.write({SETTINGS: {"b": 1}})
    Ledger().undo(Ledger().record().id)
    assert (project.json(), user.json(), project.text("src/a.py")) == ({}, {}, "code")
    assert {listing.folder: listing.changes for listing in list_ledgers()} == {tmp_path: 2, scratch_home: 0}


def test_a_login_beside_harness_state_is_neither_stored_nor_put_back(tmp_path):
    text = '{"oauthAccount": "%s",\n "projects": {"/p": {"mcpServers": {%s}, "cost": %s}}%s}'
    folder = Folder(tmp_path, {".claude.json": text % ("LOGIN1", "", 1, "")})
    assert folder.change({".claude.json": text % ("LOGIN2", "", 2, "")}) is None
    change = folder.change({".claude.json": text % ("LOGIN3", '"a": {}', 3, ', "mcpServers": {"gh": {}}')})
    assert folder.change({".claude.json": '{"oauthAccount": "LOGIN4'}) is None
    with pytest.raises(Conflict, match="must be mended first"):
        folder.ledger.undo(change.id)
    folder.write({".claude.json": text % ("LOGIN5", '"a": {}', 5, ', "mcpServers": {"gh": {}}')})
    folder.ledger.undo(change.id)
    assert folder.text(".claude.json") == text % ("LOGIN5", "", 5, "")
    assert folder.ledger.record() is None
    assert "LOGIN" not in all_that_is_stored()


def test_other_patterns_neither_create_nor_delete_files(tmp_path):
    folder = Folder(tmp_path, {"a.txt": "a", "docs/b.md": "b", "docs/c.md": "c"}, include=["*.txt"])
    (tmp_path / "link.txt").symlink_to("a.txt")
    folder.change({"a.txt": "edited"})
    assert Ledger(tmp_path, ["**/*.md", "!docs/c.md"]).record() is None
    folder.write({"a.txt": "again", "docs/b.md": "edited", "docs/c.md": "edited"})
    assert Ledger(tmp_path).record().files == ["docs/b.md"]
    with pytest.raises(Conflict, match=r"a\.txt is no longer tracked"):
        Ledger(tmp_path).undo(1)
    assert Ledger(tmp_path, ["docs", "*.txt"]).record() is None


def test_an_edit_of_the_same_size_within_one_tick_is_seen(tmp_path, monkeypatch):
    folder = Folder(tmp_path, {"CLAUDE.md": "one"})
    frozen, lstat = (tmp_path / "CLAUDE.md").stat(), os.lstat
    monkeypatch.setattr(os, "lstat", lambda path: frozen if str(path).endswith("CLAUDE.md") else lstat(path))
    monkeypatch.setattr(scanning.time, "time_ns", lambda: frozen.st_ctime_ns + 1)
    folder.ledger.record()
    assert folder.change({"CLAUDE.md": "two"})


def test_a_store_inside_the_folder_is_not_tracked(tmp_path):
    ledger = Ledger(tmp_path, ["**"], tmp_path / "store")
    assert (ledger.record(), ledger.record()) == (None, None)


def test_storage_grows_with_what_changed(tmp_path):
    lines = [os.urandom(40).hex() + "\n" for _ in range(1000)]
    folder = Folder(tmp_path, {"CLAUDE.md": "".join(lines)})
    start, first = folder.ledger.path.stat().st_size, folder.text("CLAUDE.md")
    for number in range(40):
        lines[number * 25] = "edited\n"
        folder.change({"CLAUDE.md": "".join(lines)})
    assert folder.ledger.path.stat().st_size - start < 40 * 800
    folder.ledger.undo(1, only="CLAUDE.md")
    assert folder.text("CLAUDE.md") == first


def test_bad_input_is_named(tmp_path, monkeypatch):
    with pytest.raises(BadInput, match="no such folder"):
        Ledger(tmp_path / "missing")
    with pytest.raises(BadInput, match="inside the folder"):
        Ledger(tmp_path, ["../x"])
    with pytest.raises(BadInput, match="no history yet"):
        Ledger(tmp_path).undo(1)
    folder = Folder(tmp_path, {".claude/skills/a/b": "", "CLAUDE.md": ""})
    with pytest.raises(BadInput, match="no change x"):
        folder.ledger.undo("x")
    with monkeypatch.context() as patch:
        patch.setattr(scanning, "MAX_ENTRIES", 1)
        with pytest.raises(BadInput, match="Narrow the patterns"):
            folder.ledger.record()
    with closing(sqlite3.connect(folder.ledger.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(BadInput, match="newer"):
        folder.ledger.record()
    folder.ledger.path.write_text("not a database" * 100)
    with pytest.raises(SystemFault, match="cannot be used"):
        folder.ledger.record()


@pytest.mark.parametrize("login", [".credentials.json", ".env.local", "auth.json.bak", ".claude.json", "id_ed25519"])
def test_a_login_stays_out_even_behind_a_link_with_an_innocent_name(tmp_path, login):
    folder = Folder(tmp_path / "project", {SETTINGS: {}, ".claude/skills/a/SKILL.md": "a\n"})
    (tmp_path / login).write_text(json.dumps({"oauthAccount": SECRET}))
    link = folder.path / ".claude/skills/a/notes.json"
    link.symlink_to(tmp_path / login)
    change = folder.ledger.record()
    assert SECRET not in all_that_is_stored()
    folder.ledger.undo(change.id)
    assert not link.is_symlink()
    assert SECRET in (tmp_path / login).read_text()


def test_a_folder_of_no_known_agent_has_its_usual_files_tracked(tmp_path):
    folder = Folder(tmp_path, {"config.json": {"model": "a"}, "prompts/main.md": "a\n", "data.csv": "1\n"})
    change = folder.change({"config.json": {"model": "b"}, "prompts/main.md": "b\n", "data.csv": "2\n"})
    assert sorted(change.addresses) == ['prompts["prompts/main.md"]', 'routing["model"]']
