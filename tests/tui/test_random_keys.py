import random

import pytest

from evoundo_engine import probe
from evoundo_tui.actions import ACTIONS
from evoundo_tui.printable import printable
from evoundo_tui.screens.debugger import DebuggerScreen
from tests.tui.recordings import AWKWARD, AWKWARD_SECRETS, record, replaying

# Not those that quit, reveal secrets or start another program.
LEFT_OUT = {"q", "*", "E", ":", "ctrl+p"}


def monkey(app, seed, presses):
    chance = random.Random(seed)
    own = [binding for name, binding in ACTIONS.items() if hasattr(DebuggerScreen, f"action_{name}")]
    keys = (
        sorted({key for binding in own for key in binding.key.split(",")} - LEFT_OUT)
        + ["escape", "enter", "up", "down"] * 4
        + ["end"]
    )
    for _ in range(presses):
        if chance.random() < 0.02:
            app.resize(chance.randint(8, 200), chance.randint(3, 60))
        text = app.press(chance.choice(keys)).text.replace("\n", "")
        assert printable(text) == text
        assert [secret for secret in AWKWARD_SECRETS if secret in text] == []


@pytest.mark.parametrize(("seed", "case"), [(0, 0), (1, 1)])
def test_random_keys_never_crash_or_leak(tmp_path, monkeypatch, seed, case):
    monkeypatch.chdir(tmp_path)
    with replaying(record(tmp_path / "r", AWKWARD, "audit-trail", "cache-first"), case=case) as app:
        monkey(app, seed, 100)


def test_random_keys_on_a_run_of_live_objects(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness = {"hooks": [print], "env": {"API_KEY": "hunter2-swordfish"}, "level": 1}
    probe(harness, lambda h: h.update(level=2, env={}), lambda h, _: h["hooks"].clear(), record=tmp_path / "r")
    with replaying(tmp_path / "r") as app:
        monkey(app, 2, 60)
