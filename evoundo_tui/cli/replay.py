import time
from pathlib import Path
from typing import TYPE_CHECKING, Final

import click

from evoundo_engine.errors import BadInput, did_you_mean
from evoundo_engine.recording.reader import Recording
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_tui.cli import options
from evoundo_tui.cli.launch import has_terminal, launch
from evoundo_tui.cli.output import Status, say
from evoundo_tui.cli.repair_options import repairing

if TYPE_CHECKING:
    from evoundo_tui.screens.page import Page

_POLL_SECONDS: Final = 0.1
_SLICE: Final = 10_000  # events


@click.command("replay")
@click.argument("file", metavar="RECORDING", type=click.Path(readable=False, path_type=Path))
@options.case_name
@click.option("--follow", is_flag=True, help="Keep up with a run that another process is recording.")
@click.option("--check", is_flag=True, help="Run each case again, with no screen and no model, and compare.")
@repairing
def command(file: Path, name: str | None, follow: bool, check: bool, strategy: Strategy) -> Status:
    """Step through a recording. Into a pipe, it prints the run as plain text.

    Viewing runs nothing again. The options of a repair apply only if you ask for one in the debugger, and that goes
    on in a copy.
    """
    if check and follow:
        raise click.UsageError("--check reads a recording once, so it cannot --follow it.")
    if follow:
        _wait_for(file)
    with Recording(file) as recording:
        case = None if name is None else _find(recording, name, follow)
        if check:
            from evoundo_tui.cli.rechecking import check_recording

            return check_recording(recording, case)
        if not has_terminal():
            from evoundo_tui.cli.retelling import retell

            return retell(recording, case, _POLL_SECONDS if follow else None)

        def first() -> Page:
            from evoundo_tui.screens.opening import recording_screen

            return recording_screen(recording, case, strategy, follow=follow)

        return launch(first, "")


def _wait_for(file: Path) -> None:
    """The run may be about to start."""
    told = False
    while file.parent.is_dir() and not (file.exists() and file.stat().st_size):
        if not told:
            say((f"Waiting for {file}. Ctrl-C stops.", "dim"), err=True)
        told = True
        time.sleep(_POLL_SECONDS)


def _find(recording: Recording, name: str, follow: bool) -> int:
    checked = 0
    while (more := recording.scan(_SLICE)) or follow:
        for number in list(recording.cases)[checked:]:
            if recording.cases[number].name == name:
                return number
        checked = len(recording.cases)
        time.sleep(0 if more else _POLL_SECONDS)
    hint = did_you_mean(name, (entry.name for entry in recording.cases.values()))
    raise BadInput(f'{recording.path}: it has no case called "{name}".{hint}')
