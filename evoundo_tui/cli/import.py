# ruff: noqa: N999
# The module has the name of its command, and is only ever loaded by that.

import click

from evoundo_engine.harness.preview import counted
from evoundo_engine.ledger.ledger import Ledger
from evoundo_tui.cli import changes
from evoundo_tui.cli.output import Status, say


@click.command("import")
@changes.folder
@click.option("--copy", metavar="FILE", help="An older copy of a tracked file, to use rather than git.")
@click.option("--of", "name", metavar="NAME", help="Which file it is a copy of, where its name does not tell.")
@changes.include
def command(folder: str | None, copy: str | None, name: str | None, include: tuple[str, ...] | None) -> Status:
    """Take the folder's git history, or an older copy of one file, as the past. What differs can then be undone."""
    if name and not copy:
        raise click.UsageError("--of goes with --copy.")
    ledger = Ledger(folder, include)
    imported = ledger.import_copy(copy, name) if copy else ledger.import_git()
    if not imported:
        say("Nothing to import: no tracked file had an older version there.")
        return Status.OK
    say(f"Imported {counted(len(imported), 'change')}. The last is:")
    changes.say_change(imported[-1])
    say(("To take it back: ", "dim"), changes.command_line("undo", imported[-1].id, folder))
    return Status.OK
