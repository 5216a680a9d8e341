import pytest

from evoundo_tui.screens.ledger.screen import LedgerScreen
from tests.ledger.folder import SECRET, SETTINGS, Folder, all_that_is_stored, hooks
from tests.tui.driving import SIZES, driving


@pytest.fixture
def folder(scratch_home):
    folder = Folder(scratch_home / "project", {SETTINGS: {"model": "a"}})
    folder.change({SETTINGS: {"model": "b", "env": {"A": SECRET}} | hooks("[bold]x")}, "add a hook")
    folder.change({SETTINGS: {"model": "c", "env": {"A": SECRET}} | hooks("[bold]x")}, "another model")
    return folder


@pytest.mark.parametrize("size", SIZES)
def test_it_lists_changes_and_undoes_one_only_after_its_diff(folder, size):
    with driving(lambda: LedgerScreen(folder.path), size) as app:
        app.wait_for("✗ blocked by 2").press("u").wait_for("not written yet")
        assert '+   "model": "b"' in app.text
        assert SECRET not in app.press("*").text
        app.press("escape")
        assert folder.json()["model"] == "c"
        app.press("u").wait_for("not written yet").press("y").wait_for("undone by 3")
    assert folder.json()["model"] == "b"


@pytest.mark.parametrize(("choice", "keys"), [("together", ["model"]), ("Put back", ["model", "env", "hooks"])])
def test_a_conflict_offers_the_chain_or_one_address(folder, choice, keys):
    with driving(lambda: LedgerScreen(folder.path)) as app:
        app.wait_for("blocked by 2").press("j").wait_for("was changed again by change 2")
        assert "[bold]x" in app.press("tab", "G", "tab").text
        app.press("u").wait_for("Later work overlaps").type(choice).press("enter")
        app.wait_for("not written yet").press("y").wait_for("3 changes")
    assert (list(folder.json()), folder.json()["model"]) == (keys, "a")


def test_it_records_while_open_and_imports_a_past(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: "{\n?", "settings.json.bak": {"a": 1}})
    with driving(lambda: LedgerScreen(tmp_path)) as app:
        app.wait_for("No history yet").wait_for("Does not parse: .claude/settings.json, line 2").press("u", "d")
        folder.write({"CLAUDE.md": "Be brief.\n"})
        app.wait_for("+ Be brief.")
        app.press("i", "enter").wait_for("git has no history")
        app.press("i", "down", "enter").call(lambda: app.app.screen.field.insert_text_at_cursor(f"{tmp_path}/"))
        app.type("settings.json.bak").press("enter").wait_for("edits since settings.json.bak")


def test_a_change_opens_in_the_debugger_and_can_be_purged(folder):
    with driving(lambda: LedgerScreen(folder.path)) as app:
        app.wait_for("blocked by 2").press("j", "enter").wait_for("restore_listeners")
        assert "proved" in app.text
        app.press("escape").wait_for("recording").press("X", "y").wait_for("· purged")
    assert SECRET not in all_that_is_stored()
