import time
from typing import TYPE_CHECKING, Any

import click

from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.watching import POLL_SECONDS, Watcher
from evoundo_tui.cli import changes
from evoundo_tui.cli.launch import has_terminal, launch
from evoundo_tui.cli.output import Status, say, say_json

if TYPE_CHECKING:
    from textual.screen import Screen


@click.command("watch")
@changes.folder
@changes.include
@click.option("--plain", is_flag=True, help="Print each change rather than open a screen, as it does off a terminal.")
@changes.as_json
def command(folder: str | None, include: tuple[str, ...] | None, plain: bool, as_json: bool) -> Status:
    """Record changes as they happen, on a screen from which you can undo them."""
    ledger = Ledger(folder, include)
    watcher = Watcher(ledger)
    if has_terminal() and not (plain or as_json):
        return launch(lambda: _screen(ledger), "")
    say(f"Watching {shown(str(ledger.folder))}. Ctrl-C stops.", err=as_json)
    changes.say_survey(ledger, err=as_json)
    stopped = False
    while not stopped:
        try:
            time.sleep(POLL_SECONDS)
        except KeyboardInterrupt:
            ledger.record()
            stopped = True
        for change in watcher.poll():
            say_json(changes.change_data(change)) if as_json else changes.say_change(change)
    return Status.OK


def _screen(ledger: Ledger) -> Screen[Any]:
    from evoundo_tui.screens.ledger.screen import LedgerScreen

    return LedgerScreen(ledger)
