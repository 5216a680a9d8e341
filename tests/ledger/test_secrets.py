import json

import pytest

from evoundo_engine import Conflict, Ledger
from evoundo_engine.ledger.patches import patch_of_change
from evoundo_engine.recording.storage import home
from tests.ledger.folder import SECRET, SETTINGS, Folder, all_that_is_stored

MANY = {f"key{number}": "x" for number in range(30)}


@pytest.mark.parametrize(
    ("name", "text", "secret"),
    [
        (SETTINGS, json.dumps({"secrets": {"db": "hunter", "n": "@"}}, indent=1), "hunter"),
        (SETTINGS, json.dumps({"args": ["--token", "abcd", "@"]}, indent=1), "abcd"),
        (SETTINGS, json.dumps({"env": MANY | {"A": f'é"{SECRET}', "n": "@"}}, indent=1), SECRET),
        (SETTINGS, json.dumps(MANY | {"env": {"A": SECRET, "n": "@"}}), SECRET),
        (".hermes/config.yaml", "password: |\n  first line\n  second line\nn: '@'\n", "second line"),
        (".codex/config.toml", f'[env]\nA = "{SECRET}"\nn = "@"\n', SECRET),
        (SETTINGS, '{"env": {\n"A": "' + SECRET + '",,\n"n": "@"}}', SECRET),
        (SETTINGS, '{"password": "hunter\\u0032-sword\\/fish",\n"n": "@"}', "hunter"),
        (".hermes/config.yaml", 'password: "first half\\\n  second half"\nn: "@"\n', "second half"),
        (".hermes/config.yaml", "password: |\n  second line\nn: '@'\n: [\n", "second line"),
        (SETTINGS, '{"args": ["--token",\n"abcd",,\n"@"]}', "abcd"),
        ("CLAUDE.md", "-----BEGIN PRIVATE KEY-----\na\nb\nc\nMIIEvQ\n-----END PRIVATE KEY-----\n@\n", "MIIEvQ"),
    ],
)
def test_a_secret_near_a_change_is_masked(tmp_path, name, text, secret):
    folder = Folder(tmp_path, {name: text.replace("@", "1")})
    change = folder.change({name: text.replace("@", "2")})
    with folder.ledger.current() as session:
        shown = "\n".join(line.text for line in patch_of_change(session, change))
    assert "<masked>" in shown
    assert secret not in shown + folder.ledger.recording(change.id).read_text()


@pytest.mark.parametrize("value", [{"Authorization": f"Bearer {SECRET}"}, {"url": f"https://me:{SECRET}@host"}])
def test_a_secret_copied_out_of_a_longer_value_is_masked(tmp_path, value):
    folder = Folder(tmp_path, {SETTINGS: MANY | value})
    change = folder.change({"CLAUDE.md": f"see vault/{SECRET}.txt\n"})
    with folder.ledger.current() as session:
        assert patch_of_change(session, change)[-1].text == "see vault/<masked>.txt"


def test_a_purge_reaches_every_version_ledger_and_recording_and_spares_other_changes(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"n": 0}})
    twin = Ledger(tmp_path / ".claude")
    twin.record()
    change = folder.change({SETTINGS: {"n": 0, "note": "private words"}, ".mcp.json": {"env": {"A": SECRET}}}, "oops")
    twin.record()
    folder.ledger.recording(change.id)
    twin.recording(1)
    later = folder.settings({"n": 1, "note": "private words"})
    folder.change({"CLAUDE.md": f"a copy: {SECRET}\n"})
    removal = folder.change({SETTINGS: {"n": 1}, ".mcp.json": None, "CLAUDE.md": None})
    assert all(text in all_that_is_stored() for text in (SECRET, "private words", "oops"))

    purged = folder.ledger.purge(change.id)
    assert (purged.recordings, purged.still_in) == (2, [])
    assert not any(text in all_that_is_stored() for text in (SECRET, "private words", "oops"))
    for gone in (change, removal):
        with pytest.raises(Conflict, match="purged"):
            folder.ledger.undo(gone.id)
    folder.ledger.undo(later.id)
    assert folder.json() == {"n": 0}


def test_another_change_that_wrote_purged_text_is_refused_rather_than_half_undone(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"allow": [], "deny": []}})
    folder.settings({"allow": ["Bash(secret)"], "deny": []})
    folder.settings({"allow": ["Bash(secret)"], "deny": ["Bash(secret)"], "n": 1})
    folder.ledger.purge(1)
    with pytest.raises(Conflict, match="What it wrote"):
        folder.ledger.undo(2)


@pytest.mark.parametrize("content", [f"a line with {SECRET}\n", b"\xff" + SECRET.encode()])
def test_a_purge_leaves_the_harness_alone_and_says_what_is_still_there(tmp_path, content):
    folder = Folder(tmp_path)
    change = folder.change({"CLAUDE.md": content})
    before = folder.snapshot()
    assert folder.ledger.purge(change.id).still_in == ["CLAUDE.md"]
    assert folder.ledger.record() is None
    assert SECRET not in all_that_is_stored()
    assert folder.snapshot() == before


def test_a_purge_names_a_ledger_that_it_cannot_open_and_does_the_rest(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {}})
    folder.settings({"password": SECRET})
    folder.settings({})
    (damaged := home() / "ledgers" / "other-0123456789ab.sqlite3").write_bytes(b"not a database" * 100)
    (warning,) = folder.ledger.purge(1).warnings
    assert warning.startswith(f"Not purged: {damaged}")
    damaged.unlink()
    assert SECRET not in all_that_is_stored()
