import click

from evoundo_engine.harness.preview import counted
from evoundo_engine.ledger.ledger import Ledger
from evoundo_tui.cli import changes
from evoundo_tui.cli.launch import has_terminal
from evoundo_tui.cli.output import Status, say


@click.command("purge")
@changes.change_id
@changes.folder
@click.option("-y", "--yes", is_flag=True, help="Do not ask. It only ever asks on a terminal.")
def command(change_id: str, folder: str | None, yes: bool) -> Status:
    """Erase the values and lines that a change wrote or removed from every ledger and automatic recording.

    The change can then no longer be undone. The harness itself is not touched.
    """
    ledger = Ledger(folder)
    if not yes and has_terminal():
        with ledger.current() as session:
            change = session.history.get(change_id)
        changes.say_change(change)
        if not changes.agrees("Erase its content for good?"):
            return Status.REJECTED
    purged = ledger.purge(change_id)
    erased = f"{counted(purged.versions, 'stored version')} and {counted(purged.recordings, 'recording')}"
    say(("✓ ", "good"), f"Erased change {change_id} from {erased}.")
    for warning in purged.warnings:
        say((warning, "warning"))
    return Status.FAULT if purged.unreached else Status.OK
