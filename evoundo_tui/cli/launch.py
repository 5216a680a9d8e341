"""The one way that a command opens a screen."""

import gc
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from evoundo_engine.errors import BadInput, SystemFault
from evoundo_tui.cli.output import Status

if TYPE_CHECKING:
    from textual.screen import Screen


def has_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def launch(first: Callable[[], Screen[Any]], instead: str) -> Status:
    """Runs the app on the screen that `first` makes. With no terminal, the message ends with what to do `instead`."""
    if not has_terminal():
        raise BadInput(f"This opens a screen, and so needs a terminal. {instead}")
    if not sys.stdout.encoding.lower().startswith("utf"):
        raise BadInput(f"The screen needs a UTF-8 locale, not {sys.stdout.encoding}. Set LC_ALL=C.UTF-8, for one.")
    # Textual draws on standard error, which may have been sent to a log.
    vars(sys)["__stderr__"] = sys.__stdout__
    # Imports and recordings make many objects and few cycles, which Python would sweep again and again for nothing.
    gc.set_threshold(50_000)
    from evoundo_tui.app import EvoUndoApp

    app = EvoUndoApp(first)
    gc.freeze()
    app.run()
    if app.fault:
        raise SystemFault(app.fault)
    return Status.FAULT if app.return_code else Status.OK


def open_home() -> Status:
    def home() -> Screen[Any]:
        from evoundo_tui.screens.home import HomeScreen

        return HomeScreen()

    return launch(home, "`evoundo-tui --help` lists the commands that print plain text.")
