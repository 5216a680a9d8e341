"""What the commands on a ledger share: their options, and how they print a change."""

import shlex
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Final

import click

from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.ledger import Ledger
from evoundo_engine.ledger.scope import shown
from evoundo_tui.change_lines import effect_lines, patch_line, problem_lines, state_span, warnings, when
from evoundo_tui.cli.output import Span, say

if TYPE_CHECKING:
    from evoundo_engine.ledger.patches import Line
    from evoundo_engine.ledger.standing import Entry

_LISTED: Final = 12  # addresses of one change

folder = click.argument("folder", metavar="[DIR]", required=False, type=click.Path(readable=False))
change_id = click.argument("change_id", metavar="ID")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line, and nothing else.")
include = click.option(
    "--include",
    multiple=True,
    metavar="PATTERN",
    callback=lambda _context, _parameter, patterns: patterns or None,
    help="Also track these files, such as 'prompts/**'; a leading ! leaves some out. The last set is remembered.",
)


def command_line(*words: object) -> str:
    """A command to suggest. A word of `None`, such as a folder that was not given, is left out."""
    return shlex.join(["evoundo-tui", *(str(word) for word in words if word is not None)])


def agrees(question: str) -> bool:
    try:
        return click.confirm(question)
    except click.Abort:
        return False


def say_change(change: Change, entry: Entry | None = None, *, whole: bool = False, err: bool = False) -> None:
    state: list[Span] = ["  ", state_span(entry)] if entry else []
    say((f"{change.id:>4}", "name"), (f"  {when(change)}", "dim"), *state, f"  {change.message}".rstrip(), err=err)
    lines = [
        *warnings(change, entry.came_back_in if entry else None),
        *effect_lines(change, None if whole else _LISTED),
    ]
    for line in lines:
        say("      ", *line, err=err)


def say_patch(lines: Iterable[Line]) -> None:
    for line in lines:
        say(*patch_line(line))


def change_data(change: Change) -> dict[str, Any]:
    return {
        "id": change.id,
        "time": datetime.fromtimestamp(change.time, UTC).isoformat(timespec="seconds"),
        "message": change.message,
        "addresses": change.addresses,
        "files": {shown(edit.name): [effect._asdict() for effect in edit.effects] for edit in change.edits},
        "undoes": change.undoes,
        "brings_back": change.brings_back,
    }


def entry_data(entry: Entry) -> dict[str, Any]:
    standing = {"state": entry.state, "blocked_by": entry.blockers, "reason": entry.reason}
    return change_data(entry.change) | standing | {"undone_by": entry.change.undone_by, "came_back": entry.came_back_in}


def patch_text(lines: Iterable[Line]) -> list[str]:
    return [line.text if line.sign == "file" else f"{line.sign} {line.text}" for line in lines]


def say_survey(ledger: Ledger, *, whole: bool = False, err: bool = False) -> None:
    survey = ledger.survey()
    for owner, names in survey.tracked.items():
        listed = names if whole else sorted(names, key=lambda name: name.count("/"))[:4]
        rest = [f"and {len(names) - len(listed):,} more"] * (len(names) > len(listed))
        say("Tracked, ", (owner, "name"), f" ({len(names):,}): ", "" if whole else ", ".join(listed + rest), err=err)
        for name in names if whole else ():
            say(f"  {name}", err=err)
    if not survey.tracked:
        say(("No known agent's files are here, so nothing is tracked yet.", "warning"), err=err)
    say((survey.left_out, "dim"), err=err)
    for line in problem_lines(survey):
        say(*line, err=err)
