"""The `evoundo-tui` command. Each subcommand is the `command` of the module of its name, loaded only when used."""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from typing import Any, Final

import click

from evoundo_engine.errors import BadInput, Conflict, SystemFault, did_you_mean
from evoundo_tui.cli.output import Status, complain

_SECTIONS: Final = {
    "Cases": {
        "verify": "Judge whether each case's undo always works",
        "repair": "Repair the undo, with the solver or a model",
        "diff": "Show what an undo fails to bring back",
        "debug": "Step through the repair of a case",
        "propose": "Have a model write a change and its undo",
        "schema": "Print the JSON Schema of a case, for editors",
    },
    "Recordings": {
        "replay": "Step through a recording, or check it",
        "export": "Copy a recording with its secrets masked",
    },
    "An agent's folders": {
        "record": "Record what changed since the last time",
        "watch": "Record changes as they happen",
        "log": "List the changes, and whether each can be undone",
        "show": "Show one change, or open it in the debugger",
        "undo": "Take back one change, and keep the later ones",
        "guard": "Run a command, and keep its change only if a check passes",
        "import": "Take git history or an older copy as the past",
        "purge": "Erase a change's content from all that is stored",
    },
    "Models and research": {
        "serve": "Start a vLLM server on this machine",
        "study": "Run the paper's experiments",
    },
}
_COMMANDS: Final = [name for section in _SECTIONS.values() for name in section]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            hint = f" To open it, use: evoundo-tui debug {cmd_name}" if "." in cmd_name else ""
            ctx.fail(f'There is no command "{cmd_name}".{did_you_mean(cmd_name, _COMMANDS) or hint}')
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(7), summary) for name, summary in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """Turns each expected fault into a message, and each outcome into an exit status."""
        try:
            status = super().invoke(ctx) or Status.OK
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
            status = 128 + signal.SIGPIPE
        except KeyboardInterrupt:
            status = _failed("Interrupted.", 128 + signal.SIGINT)
        except Conflict as error:
            status = _failed(str(error), Status.REJECTED)
        except BadInput as error:
            status = _failed(str(error), Status.BAD_INPUT)
        except SystemFault as error:
            status = _failed(str(error), Status.FAULT)
        except OSError as error:
            status = _system_failed(error)
        except MemoryError:
            status = _failed("Out of memory.", Status.FAULT)
        ctx.exit(status)


def _system_failed(error: OSError) -> int:
    place = f"{error.filename}: " if error.filename else ""
    return _failed(f"{place}{error.strerror or error}.", Status.FAULT)


def _failed(message: str, status: int) -> int:
    with suppress(OSError):  # standard error may be what failed
        complain(message)
    return status


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evoundo-tui", prog_name="evoundo-tui")
@click.pass_context
def cli(context: click.Context) -> int | None:
    """Check, explain and repair the undo of an agent's changes to its own harness.

    With no command, opens the app on its examples and your recent recordings.

    Exit status: 0 all is well; 1 a rejection, conflict or mismatch; 2 bad input or usage; 3 a fault of the model
    server or the system.
    """
    if context.invoked_subcommand:
        return None
    from evoundo_tui.cli.launch import open_home

    return open_home()


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale that lacks a character still gets the rest
    # Imports and trees make many objects and few cycles. Looking for cycles took a sixth of a short command's time.
    gc.set_threshold(50_000)
    try:
        cli()
    except OSError as error:  # in printing help, before any command runs
        sys.exit(_system_failed(error))
    finally:
        gc.freeze()  # spares the collection at exit
