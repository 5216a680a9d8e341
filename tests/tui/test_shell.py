"""What every screen shares: help, the palette, keys and themes."""

import re
from pathlib import Path

import pytest

from evoundo_engine import BadInput
from evoundo_tui.actions import ACTIONS, import_screens
from evoundo_tui.app import EvoUndoApp
from evoundo_tui.config import config_folder, config_path
from evoundo_tui.screens.debugger import DebuggerScreen
from evoundo_tui.screens.home import HomeScreen
from evoundo_tui.theming import Palette, theme_files
from tests.tui.recordings import record, replaying


@pytest.fixture
def run(tmp_path):
    (config_folder() / "themes").mkdir(parents=True)
    return record(tmp_path / "run.jsonl", "swap-search")


def test_help_is_about_the_focused_pane_and_q_quits(run):
    with replaying(run) as app:
        assert "Each slot that the witness fills" in app.press("6", "?").text
        assert re.search(r"n → +Step forward", app.text)
        assert "culprit" in app.press("?").text
        assert app.press("q").app.return_code == 0


def test_the_palette_runs_an_action_by_name(run):
    with replaying(run) as app:
        assert "attempt 1 of 1" in app.press(":").type("next attempt").press("enter").text


def test_keys_are_rebound_in_the_config_file(run):
    config_path().write_bytes(b'\xef\xbb\xbf[keys]\r\nnext_attempt = ["n", "Ctrl+N"]\r\nstep_forward = ", f9"\r\n')
    with replaying(run) as app:
        assert "Press n for the repair" in app.text
        assert "attempt 0 of 1" in app.press("]").text
        assert "attempt 1 of 1" in app.press("n").text
        assert "step 2 of 6" in app.press(",", "f9").text
        assert ", next" in app.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[keys]\nstep_foward = "j"', 'no action "step_foward". Did you mean "step_forward"?'),
        ('[keys]\nstep_forward = "rigth"', 'no key "rigth". Did you mean "right"?'),
        ('theme = "ligth"', 'Did you mean "light"?'),
        ("theme = light", "config.toml: Invalid value (at line 1"),
        ('colour = "red"', "unknown field `colour`"),
        ('theme = "mine"', 'mine.toml: there is no style "badd". Did you mean "bad"?'),
    ],
)
def test_a_mistake_in_the_settings_is_named(run, text, message):
    config_path().write_text(text)
    (config_folder() / "themes" / "mine.toml").write_text('[styles]\nbadd = "red"')
    with pytest.raises(BadInput, match=re.escape(message)):
        EvoUndoApp(HomeScreen)


def colours(app):
    async def read():
        strips = app.app.screen._compositor.render_strips()
        return {
            each.name
            for strip in strips
            for _, style, _ in strip
            if style
            for each in (style.color, style.bgcolor)
            if each
        }

    return app.run(read())


def test_a_users_theme_needs_only_what_it_changes(run):
    (config_folder() / "themes" / "mine 2.1.toml").write_text('dark = false\n[styles]\nbad = "#123456"')
    assert set(theme_files()) == {"dark", "light", "high-contrast", "terminal", "mine 2.1"}
    with replaying(run) as app:
        assert "#123456" not in colours(app)
        app.press("ctrl+t").type("mine").press("enter")
        assert {"#123456", Palette("light")[""].bgcolor.name} <= colours(app)


def test_no_color_is_honoured(run, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    with replaying(run) as app:
        assert colours(app) <= {"default"}


def test_the_manual_lists_every_action_of_the_debugger():
    import_screens()
    listed = set(re.findall(r"^\|.*\| `(\w+)` \|", (Path(__file__).parents[2] / "docs" / "keys.md").read_text(), re.M))
    assert (
        {name for name, binding in ACTIONS.items() if hasattr(DebuggerScreen, f"action_{name}")}
        <= listed
        <= set(ACTIONS)
    )
