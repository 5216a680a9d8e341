import click

from evoundo_engine.errors import Conflict
from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.patches import patch
from evoundo_engine.ledger.plan import Blocked
from evoundo_engine.ledger.planning import plan_undo
from evoundo_tui.cli import changes
from evoundo_tui.cli.launch import has_terminal
from evoundo_tui.cli.output import Status, complain, say, say_json


@click.command("undo")
@changes.change_id
@changes.folder
@click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing.")
@click.option("--chain", is_flag=True, help="Also undo the later changes that are in its way.")
@click.option("--only", metavar="ADDRESS", help="Put just this address or file back to what it was before the change.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask. It only ever asks on a terminal.")
@changes.as_json
def command(
    change_id: str, folder: str | None, dry_run: bool, chain: bool, only: str | None, yes: bool, as_json: bool
) -> Status:
    """Take back one change, and keep the later ones. The undo is itself a change, and can be undone.

    Where later work overlaps, it touches nothing and exits with 1.
    """
    if chain and only is not None:
        raise click.UsageError("--chain and --only do not go together.")
    ledger = Ledger(folder)
    result: dict[str, object] = {"undo": None, "undoes": [], "diff": [], "conflict": None}
    try:
        with ledger.current() as session:
            change = session.history.get(change_id)
            plan = plan_undo(session, change, chain, only)
            lines = patch(session, plan.files)
        if not as_json:
            changes.say_patch(lines)
            if len(plan.undoes) > 1:
                say(f"Together, this is the {plan.message.replace('undo', 'undo of', 1)}.")
        asks = plan.files and not (dry_run or yes or as_json) and has_terminal()
        if asks and not changes.agrees("Write this?"):
            say("Nothing was written.")
            return Status.REJECTED
        undo = None if dry_run else ledger.apply(plan)
    except Conflict as conflict:
        blockers = conflict.blockers if isinstance(conflict, Blocked) else []
        if as_json:
            details = {"message": str(conflict), "addresses": conflict.addresses, "blocked_by": blockers}
            say_json(result | {"conflict": details})
        _offer(conflict, change_id, folder)
        return Status.REJECTED
    if as_json:
        say_json(result | {"undo": undo and undo.id, "undoes": plan.undoes, "diff": changes.patch_text(lines)})
    elif undo:
        say(("✓ ", "good"), f"Recorded as change {undo.id}: {undo.message}.")
        say(("To take this back: ", "dim"), changes.command_line("undo", undo.id, folder))
    elif plan.files:
        say(("A dry run: nothing was written.", "dim"))
    else:
        why = f"change {change.undone_by} undid it" if change.undone_by else "the files are already as they were"
        say(f"Nothing to undo of change {change.id}: {why}.")
    return Status.OK


def _offer(conflict: Conflict, change_id: str, folder: str | None) -> None:
    complain(str(conflict))
    if not isinstance(conflict, Blocked):
        return
    say("No file was touched. You can:", err=True)
    ways = [("undo it together with the changes in its way", ["--chain"])] * bool(conflict.blockers)
    ways += [("put one address back as it was before it", ["--only", each]) for each in conflict.addresses[:3]]
    for purpose, words in ways:
        say((f"  {purpose}: ", "dim"), changes.command_line("undo", change_id, folder, *words), err=True)
