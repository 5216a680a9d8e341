"""Home, and the list of a recording's cases."""

import re

from evoundo_engine import Ledger
from evoundo_engine.recording.storage import automatic_path, automatic_recordings
from evoundo_tui.screens.home import HomeScreen
from tests.tui.driving import driving
from tests.tui.recordings import record, replaying


def test_an_example_opens_on_its_fault_and_leaves_no_recording():
    with driving(HomeScreen) as app:
        assert re.search(r"throttle +✓ proved +Adds a rate limit", app.text)
        app.press("enter").wait_for("Press ] for the repair")
        scratch = app.app.screen.session.recording.path
        app.press("escape").wait_for("Recent recordings  none yet")
        app.wait_for(lambda: not scratch.exists())
    assert not automatic_recordings()


def test_recent_recordings_are_listed_with_their_verdicts():
    record(automatic_path("one"), "swap-search", "announce-model")
    automatic_path("broken").write_text("{}\n")
    with driving(HomeScreen) as app:
        app.wait_for("✗ 1 of 2 admitted").wait_for("✗ unreadable")
        app.press("/").type("unreadable").press("enter", "enter")
        assert "it is not a recording" in " ".join(app.text.split()[-20:])
        assert "2 cases" in app.press("escape", "/").type("a run admitted").press("enter", "enter").text


def test_many_cases_open_as_a_list_to_sort_and_filter(tmp_path):
    def names(app):
        return re.findall(r"│.([a-z]+(?:-[a-z]+)?) +[✓✗]", app.text)

    with replaying(record(tmp_path / "r", "throttle", "swap-search", "announce-model")) as app:
        assert names(app) == ["throttle", "swap-search", "announce-model"]
        assert [names(app.press("s"))[0] for _ in range(3)] == ["announce-model", "swap-search", "announce-model"]
        assert names(app.press("/").type("residual").press("enter")) == ["swap-search"]
        assert "✗ culprit" in app.press("enter").text
        assert names(app.press("l")) == ["swap-search"]


def test_a_ledger_is_listed_and_opens(tmp_path):
    (notes := tmp_path / "agent" / "notes.md").parent.mkdir()
    ledger = Ledger(notes.parent, include=["**"])
    ledger.record()
    notes.write_text("Be brief.")
    ledger.record("add notes")
    with driving(HomeScreen) as app:
        app.wait_for("1 change").press("end", "enter").wait_for("add notes")
