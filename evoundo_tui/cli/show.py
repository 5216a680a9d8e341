from typing import TYPE_CHECKING, Any

import click

from evoundo_engine.ledger.cases import case_of
from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.patches import patch_of_change
from evoundo_engine.ledger.standing import entries_of
from evoundo_engine.verifier.judging import verify
from evoundo_tui.cli import changes
from evoundo_tui.cli.launch import launch
from evoundo_tui.cli.output import Status, say, say_json

if TYPE_CHECKING:
    from textual.screen import Screen


@click.command("show")
@changes.change_id
@changes.folder
@click.option("--debug", is_flag=True, help="Step through its undo in the debugger.")
@changes.as_json
def command(change_id: str, folder: str | None, debug: bool, as_json: bool) -> Status:
    """Show one change: its addresses, its diff, and the verdict on its witness, recovery and contract."""
    ledger = Ledger(folder)
    if debug:
        return launch(lambda: _debugger(ledger, change_id), "Without --debug, it prints plain text.")
    with ledger.current() as session:
        change = session.history.get(change_id)
        (entry,) = entries_of(session, [change])
        lines, case = patch_of_change(session, change), case_of(session, change, masked=True)
    verdict = verify(case)
    if as_json:
        judged = {"admitted": verdict.admitted, "evidence": verdict.evidence, "case": case.to_data()}
        say_json(changes.entry_data(entry) | {"diff": changes.patch_text(lines)} | judged)
        return Status.OK
    changes.say_change(change, entry, whole=True)
    for line in entry.reason.splitlines():
        say("      ", (line, "bad"))
    say()
    changes.say_patch(lines)
    say()
    say("As a case: ", (verdict.label, "good" if verdict.admitted else "bad"), f". {verdict.message}")
    parts: dict[str, list[Any]] = {"witness": case.witness, "recovery": case.recovery, "contract": case.contract}
    for part, steps in parts.items():
        for step in steps:
            say((f"  {part:<9}", "dim"), str(step))
    return Status.OK


def _debugger(ledger: Ledger, change_id: str) -> Screen[Any]:
    from evoundo_tui.screens.opening import recording_screen

    return recording_screen(ledger.recording(change_id), 0)
