import pytest

from evoundo_tui.screens.home import HomeScreen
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
def test_home(size):
    with driving(HomeScreen, size) as app:
        app.wait_for(lambda: app.app.screen._list.items[-1].name == "Ledgers" and "…  " not in app.text)
        app.assert_snapshot("home")
