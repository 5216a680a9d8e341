import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evoundo_engine.errors import BadInput
from evoundo_engine.language.case import Case
from evoundo_engine.language.files import LINES_SUFFIXES, load_case
from evoundo_engine.recording.reader import Recording
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_engine.verifier.verdict import Settings
from evoundo_tui.cli import options
from evoundo_tui.cli.launch import launch
from evoundo_tui.cli.output import Status, say
from evoundo_tui.cli.repair_options import repairing
from evoundo_tui.session import Session

if TYPE_CHECKING:
    from evoundo_tui.screens.page import Page


@click.command("debug")
@click.argument("file", metavar="CASE", type=click.Path(readable=False))
@options.case_name
@options.judging
@repairing
@click.option("--record", type=click.Path(path_type=Path), help="Record the run here, rather than with the others.")
def command(file: str, name: str | None, settings: Settings, strategy: Strategy, record: Path | None) -> Status:
    """Repair a case in the debugger, and step through each attempt. Press ? there for help."""
    case = _load(file, name)
    sessions: list[Session] = []

    def debugger() -> Page:
        sessions.append(Session.repairing(case, settings, strategy, record))
        from evoundo_tui.screens.debugger import DebuggerScreen

        return DebuggerScreen(sessions[0])

    try:
        return launch(debugger, "`evoundo-tui repair` does the same work, and prints plain text.")
    finally:
        for session in sessions:
            session.close()
            say((f"To come back to it: evoundo-tui replay {shlex.quote(str(session.recording.path))}", "dim"), err=True)


def _load(file: str, name: str | None) -> Case:
    try:
        return load_case(file, name)
    except BadInput as error:
        try:
            Recording(file).close()
        except BadInput:
            several = name is None and file.lower().endswith(LINES_SUFFIXES) and Path(file).is_file()
            raise BadInput(f"{error}{' --case NAME picks one of the cases.' * several}") from None
        raise BadInput(f"{file}: it is a recording. To open it, use `evoundo-tui replay`.") from None
