"""Recordings to open in tests."""

from contextlib import contextmanager

from evoundo_engine import case_from_data
from evoundo_engine.recording.writer import Writer
from evoundo_engine.synthesis.loop import RepairLoop
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_engine.verifier.verdict import Settings
from evoundo_tui.screens.opening import recording_screen
from tests.examples import example
from tests.tui.driving import driving

SECRET = "sk-live0123456789abcdefXYZ"

# Its undo also copies a password to an innocent name, and its text is all that a terminal could take for commands.
AWKWARD = case_from_data(
    {
        "name": "awkward [bold]name[/]",
        "state": {
            "config": {"db_password": "hunter2-swordfish", "[red]\x1b[2J": "漢字\x9b31m", "note": "plain"},
            "routing": {"password": "untouched-horse-7"},
            "tools": {"mcp": {"args": ["--token", "abc1"], "env": {"API_KEY": SECRET}}},
        },
        "mutation": [
            {"op": "set_config", "key": "db_password", "value": "new-password-123"},
            {"op": "set_config", "key": "[red]\x1b[2J", "value": "[/]\x07 untouched-horse-7"},
            {
                "op": "register_tool",
                "key": "mcp",
                "value": {"args": ["--token", "abc2"], "env": {"API_KEY": SECRET + "2"}},
            },
        ],
        "witness": [{"op": "capture_config", "key": "db_password", "slot": "[b]"}],
        "recovery": [
            {"op": "restore_config", "key": "note", "slot": "[b]"},
            {"op": "set_config", "key": "db_password", "value": "hunter2-swordfish"},
        ],
        "contract": ["config", "tools"],
    }
)
AWKWARD_SECRETS = ("hunter2", "new-password", "sk-live", "abc1", "abc2", "untouched")


def record(path, *cases):
    """Repairs cases, or the examples of those names, into one recording."""
    with Writer.create(path, "a run") as writer:
        for case in cases:
            case = example(case) if isinstance(case, str) else case
            RepairLoop.start(case, Settings(), Strategy(), writer).run(Strategy())
    return path


@contextmanager
def replaying(path, size=(120, 40), **options):
    with driving(lambda: recording_screen(path, **options), size) as app:
        yield app
