"""format-1.sqlite3 was written by the first release. It is never written again: every release must open it whole."""

import shutil
from pathlib import Path

from evoundo_engine import Ledger, verify

SETTINGS = '{\n  "model": "%s",\n  "n": %d%s\n}\n'


def test_format_1_opens_whole(tmp_path):
    (tmp_path / ".claude").mkdir()
    settings, script = tmp_path / ".claude/settings.json", tmp_path / "run.sh"
    settings.write_text(SETTINGS % ("b", 18, ',\n  "note": "private words"'))
    settings.chmod(0o600)
    (tmp_path / "AGENTS.md").symlink_to("missing.md")
    ledger = Ledger(tmp_path)
    ledger.path.parent.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("format-1.sqlite3"), ledger.path)

    assert ledger.record() is None
    entries = {entry.change.id: entry for entry in ledger.log(100)}
    assert list(entries) == [*range(23, 0, -1), 24]
    assert [(entries[number].change.message, entries[number].label) for number in (24, 1, 2, 19, 20, 21, 22, 23)] == [
        ("edits since settings.json.bak", "blocked by 20"),
        ("step 1", "blocked by 2"),
        ("step 2", "blocked by 3"),
        ("delete a script, add a link", "can be undone"),
        ("another model", "can be undone"),
        ("undo 20", "nothing left to undo"),
        ("", "can be undone"),
        ("", "purged"),
    ]
    assert entries[20].came_back_in == 22
    assert entries[20].change.addresses == ['routing["model"]']
    assert {verify(ledger.case(number)).evidence for number in entries} == {"proved"}

    ledger.undo(19)
    ledger.undo(1, chain=True)
    ledger.undo(24, chain=True)
    assert settings.read_text() == SETTINGS % ("older", 0, ',\n  "note": "private words"')
    assert (script.read_text(), script.stat().st_mode & 0o777) == ("echo hi\n", 0o755)
    assert not (tmp_path / "AGENTS.md").is_symlink()
