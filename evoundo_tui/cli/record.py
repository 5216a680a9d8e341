import json
import os
import sys

import click

from evoundo_engine.errors import BadInput, SystemFault
from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.recorder import record
from evoundo_engine.ledger.scope import shown
from evoundo_tui.cli import changes
from evoundo_tui.cli.output import Status, say, say_json


@click.command("record")
@changes.folder
@click.option("-m", "--message", default="", help="What the change was for.")
@changes.include
@click.option("--hook", is_flag=True, help="Run as an agent's hook: read its JSON, print nothing, never exit with 2.")
@changes.as_json
def command(folder: str | None, message: str, include: tuple[str, ...] | None, hook: bool, as_json: bool) -> Status:
    """Record what changed in an agent's files since the last time. The first time takes the baseline.

    With no DIR, it covers the project that you are in, and your own agent folders such as ~/.claude.
    """
    if hook:
        _record_for_hook(folder, message, include)
        return Status.OK
    ledger = Ledger(folder, include)
    with ledger.session() as session:
        is_first = not session.earlier_scope
        change = record(session, message)
    if as_json:
        say_json((changes.change_data(change) if change else {"id": None}) | {"baseline": is_first})
    elif change:
        changes.say_change(change)
    else:
        say(f"Recorded the baseline of {shown(str(ledger.folder))}." if is_first else "Nothing changed.")
    if is_first or (include and not change):
        changes.say_survey(ledger, err=as_json)
    return Status.OK


def _record_for_hook(folder: str | None, message: str, include: tuple[str, ...] | None) -> None:
    """An agent takes a hook's output for context or a verdict, and status 2 for an order to block."""
    try:
        event = json.loads(sys.stdin.buffer.read()) if sys.stdin and not sys.stdin.isatty() else {}
        occasion = " ".join(str(event[key]) for key in ("hook_event_name", "tool_name") if key in event)
    except ValueError, TypeError, RecursionError:
        occasion = ""
    if folder is None and (project := os.environ.get("CLAUDE_PROJECT_DIR")):
        os.chdir(project)  # the agent may have moved elsewhere
    try:
        Ledger(folder, include).record(message or occasion)
    except BadInput as error:
        raise SystemFault(str(error)) from None
