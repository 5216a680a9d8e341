"""A ledger's changes as styled lines, which the commands print and the screens draw."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.scope import shown
from evoundo_tui.cli.output import Span, Tone

if TYPE_CHECKING:
    from evoundo_engine.ledger.patches import Line
    from evoundo_engine.ledger.standing import Entry
    from evoundo_engine.ledger.survey import Survey

_SIGNS: Final[dict[str, tuple[str, Tone]]] = {
    "added": ("+", "good"),
    "removed": ("-", "bad"),
    "changed": ("~", "warning"),
    "moved": ("↕", "warning"),
}
_STATES: Final[dict[str, tuple[str, Tone]]] = {
    "undoable": ("✓", "good"),
    "blocked": ("✗", "bad"),
    "unrecoverable": ("✗", "bad"),
}
_LONGEST_LINE: Final = 2000  # characters; a minified file is one line


def when(change: Change) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(change.time))


def state_span(entry: Entry) -> tuple[str, Tone]:
    mark, tone = _STATES.get(entry.state, ("·", "dim"))
    return f"{mark} {entry.label}", tone


def warnings(change: Change, came_back_in: int | None = None) -> Iterator[list[Span]]:
    for returned in change.brings_back:
        yield [(f"! change {returned} was undone, and came back with this one", "warning")]
    if came_back_in:
        yield [(f"! it was undone, and came back in change {came_back_in}", "warning")]


def effect_lines(change: Change, limit: int | None = None) -> Iterator[list[Span]]:
    """An address a line, with its file unless the address names that."""
    effects = [(shown(edit.name), effect) for edit in change.edits for effect in edit.effects]
    for name, effect in effects[:limit]:
        sign, tone = _SIGNS[effect.kind]
        remarks = [f"in {name}"] * (f'["{name}"]' not in effect.address) + [effect.note] * bool(effect.note)
        yield [(f"{sign} ", tone), effect.address, ("".join(f"  {remark}" for remark in remarks), "dim")]
    if limit is not None and len(effects) > limit:
        yield [(f"  and {len(effects) - limit:,} more, which `show {change.id}` lists", "dim")]


def problem_lines(survey: Survey) -> Iterator[list[Span]]:
    for problem in survey.unparsed:
        yield [("Does not parse: ", "bad"), problem]
    for problem in survey.unkept:
        yield [("No copy is kept: ", "warning"), problem]


def patch_line(line: Line) -> list[Span]:
    text = line.text[:_LONGEST_LINE].expandtabs(4) + "…" * (len(line.text) > _LONGEST_LINE)
    match line.sign:
        case "file":
            return [(text, "name")]
        case "@":
            return [(f"@ {text}", "dim")]
        case " ":
            return [f"  {text}"]
    return [(f"{line.sign} {text}", "good" if line.sign == "+" else "bad")]
