import shlex
import signal
import subprocess

import click

from evoundo_engine.errors import BadInput
from evoundo_engine.ledger.gate import guarded
from evoundo_engine.ledger.ledger import Ledger
from evoundo_tui.cli import changes
from evoundo_tui.cli.output import Status, say

_ENDINGS = (signal.SIGTERM, signal.SIGHUP)


@click.command("guard", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="[--] COMMAND...", nargs=-1, required=True)
@click.option("--check", metavar="SHELL_COMMAND", help="Must exit with 0 for the change to be kept.")
@click.option("--dir", "folder", metavar="DIR", help="The harness. By default, this project and your agent folders.")
@click.option("-m", "--message", default="", help="What the change is for. By default, the command.")
@changes.include
def command(
    words: tuple[str, ...], check: str | None, folder: str | None, message: str, include: tuple[str, ...] | None
) -> Status:
    """Run COMMAND, and keep what it changes in the harness only if it succeeds, the change can be undone, and the
    check passes. Otherwise take the change back, and exit with 1.

    \b
    evoundo-tui guard --check 'make eval' -- claude -p 'Tighten your hooks'
    """
    ledger = Ledger(folder, include)
    if not ledger.exists:
        changes.say_survey(ledger, err=True)

    def act() -> str | None:
        try:
            return _failure("command", subprocess.call(words))
        except (FileNotFoundError, PermissionError) as error:
            raise BadInput(f"{words[0]}: {error.strerror}.") from None

    def judge() -> str | None:
        return _failure("check", subprocess.call(check, shell=True)) if check else None

    # A timeout or a closed terminal must not leave an unchecked change either.
    handlers = {
        each: signal.signal(each, signal.default_int_handler) for each in _ENDINGS if not signal.getsignal(each)
    }
    try:
        gate = guarded(ledger, message or shlex.join(words), act, judge)
    except KeyboardInterrupt:
        say("An interrupted change is taken back. `log` shows what there was of it.", err=True)
        raise
    finally:
        for ending, handler in handlers.items():
            signal.signal(ending, handler)
    # Standard output is the command's own.
    for change in gate.changes:
        changes.say_change(change, err=True)
    for objection in gate.objections:
        say(("✗ ", "bad"), objection, err=True)
    if not gate.changes:
        say("The command changed nothing that is tracked.", err=True)
    elif not gate.objections:
        say(("✓ ", "good"), f"Kept: {'the check passed, and ' if check else ''}its undo is proved.", err=True)
    if gate.undo:
        again = changes.command_line("undo", gate.undo.id, folder)
        say(f"Taken back, as change {gate.undo.id}. To have it after all: {again}", err=True)
    return Status.REJECTED if gate.objections else Status.OK


def _failure(what: str, status: int) -> str | None:
    ending = f"was ended by signal {-status}" if status < 0 else f"failed, with status {status}"
    return f"The {what} {ending}." if status else None
