import shutil

import pytest

from evoundo_tui.screens.home import HomeScreen
from tests.examples import example_path
from tests.tui.driving import SIZES, driving
from tests.tui.recordings import record, replaying

TOUR = {
    "cases": [],
    "debugger": ["enter"],
    "diff": ["d"],
    "help": ["escape", "?"],
    "editor": ["escape", "e"],
    "value": ["escape", "7", "v"],
    "palette": ["escape", ":"],
    "debugger-transcript": ["escape", "]", "4"],
}


@pytest.mark.parametrize("size", SIZES)
def test_each_screen_of_a_replay(tmp_path, size):
    with replaying(record(tmp_path / "r", "swap-search", "announce-model", "throttle"), size) as app:
        for name, keys in TOUR.items():
            app.press(*keys).assert_snapshot(name)


@pytest.mark.parametrize("size", SIZES)
def test_home(tmp_path, monkeypatch, size):
    for name in ("swap-search", "announce-model", "throttle"):
        shutil.copy(example_path(name), tmp_path)
    record(tmp_path / "run.jsonl", "cache-first")
    monkeypatch.setattr("evoundo_tui.screens.home.bundled", lambda _: tmp_path)
    with driving(HomeScreen, size) as app:
        app.wait_for("cache-first").assert_snapshot("home")
