from typing import Final

import click

from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.standing import entries_of
from evoundo_tui.cli import changes
from evoundo_tui.cli.output import Status, say, say_json

_PAGE: Final = 200  # changes for which the lock is held, so that hooks can record meanwhile


@click.command("log")
@changes.folder
@click.option("-n", "count", type=click.IntRange(min=1), default=20, show_default=True, help="How many changes.")
@click.option("--all", "everything", is_flag=True, help="List every change.")
@click.option("--tracked", is_flag=True, help="List the tracked files instead.")
@changes.include
@changes.as_json
def command(
    folder: str | None, count: int, everything: bool, tracked: bool, include: tuple[str, ...] | None, as_json: bool
) -> Status:
    """List the changes, newest first, and whether each can still be undone. Edits not yet recorded are recorded."""
    ledger = Ledger(folder, include)
    if tracked:
        say_json(ledger.survey()._asdict()) if as_json else changes.say_survey(ledger, whole=True)
        return Status.OK
    listed, total = [], 0
    if ledger.exists:
        with ledger.current() as session:
            total = len(session.history)
            listed = session.history.newest(total if everything else min(count, total))
    for start in range(0, len(listed), _PAGE):
        with ledger.session() as session:
            entries = entries_of(session, listed[start : start + _PAGE])
        for entry in entries:
            say_json(changes.entry_data(entry)) if as_json else changes.say_change(entry.change, entry)
    if len(listed) < total:
        say((f"{total - len(listed):,} older changes are not shown; use -n or --all.", "dim"), err=as_json)
    if not total:
        _say_no_history(ledger, folder, err=as_json)
    return Status.OK


def _say_no_history(ledger: Ledger, folder: str | None, *, err: bool) -> None:
    why = "nothing has changed since the baseline" if ledger.exists else "it was never recorded"
    say(f"{shown(str(ledger.folder))} has no history yet: {why}.", err=err)
    changes.say_survey(ledger, err=err)
    ways = [("To record changes from now on", ["record"])] * (not ledger.exists) + [
        ("To take its git history as the past", ["import"]),
        ("To take an older copy of a file as the past", ["import", "--copy", "FILE"]),
    ]
    for purpose, words in ways:
        say((f"{purpose}: ", "dim"), changes.command_line(*words, folder), err=err)
