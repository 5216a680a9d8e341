"""A case as a prompt shows it: masked, bounded, and with each text of the user's inside a JSON string on one line."""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from msgspec import to_builtins

from evoundo_engine.harness.address import format_address, parse_address
from evoundo_engine.harness.masking import MASK, Masker
from evoundo_engine.harness.preview import preview
from evoundo_engine.harness.tree import lookup
from evoundo_engine.language.behaviours import Operation
from evoundo_engine.language.case import Case
from evoundo_engine.language.surfaces import Cell, State
from evoundo_engine.synthesis.synthesizer import Request

MAX_STATE_CHARACTERS: Final = 4_000  # a larger state is shown in part
MAX_VALUE_CHARACTERS: Final = 200  # of a value in a program or in a large state: an undo never needs to spell one out

_WHOLE: Final = 2**31
# A server reads a chat template's control tokens, such as <|im_end|>, wherever they stand in a message.
_ACTIVE: Final = re.compile(rf"(?!{MASK})<|\[(?=/?[A-Z_]+\])|[\x85\u2028\u2029]")


def view_of(request: Request) -> dict[str, str]:
    """The text of each placeholder that depends on the case. The state's is the same in every mode."""
    masker = Masker()
    case = masker.mask(request.case)
    if masker.found_any:  # a secret can show under an innocent name before it shows under its own
        case = masker.mask(request.case)
    declared = map(parse_address, request.case.contract)
    # Small models copy JSON that they are shown, so the rejected programs are in the operation list's notation.
    fields = {
        "state": _state(case.state, _named_cells(request.case)),
        "instruction": preview(case.instruction, _WHOLE),
        "goal": preview(to_builtins(case.goal), _WHOLE),
        "mutation": f"[{', '.join(map(_as_json, case.mutation))}]",
        "witness": "; ".join(map(_as_call, case.witness)) or "none",
        "recovery": "; ".join(map(_as_call, case.recovery)) or "none",
        "contract": "; ".join(masker.mask(list(map(format_address, declared)))) or "none",
        "feedback": masker.mask(request.feedback),
    }
    return {name: _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) for name, text in fields.items()}


def _as_json(operation: Operation) -> str:
    return "{" + ", ".join(f'"{name}": {text}' for name, text in _fields(operation).items()) + "}"


def _as_call(operation: Operation) -> str:
    return f"{operation.op}({', '.join(f'{name}={text}' for name, text in _fields(operation).items() if name != 'op')})"


def _fields(operation: Operation) -> dict[str, str]:
    fields = to_builtins(operation).items()
    return {name: preview(value, MAX_VALUE_CHARACTERS if name == "value" else _WHOLE) for name, value in fields}


def _named_cells(case: Case) -> list[Cell]:
    goals = [check.path[: 1 if check.path[0] == "middleware" else 2] for check in case.goal]
    return [cell for operation in case.mutation for cell in operation.cells] + [tuple(map(str, path)) for path in goals]


def _state(state: State, named: list[Cell]) -> str:
    """All of a small state. Of a large one, the `named` cells and then others."""
    cells = dict.fromkeys(_cells(state))
    lines = _lines(state, cells, MAX_STATE_CHARACTERS)
    if len(lines) < len(cells):
        lines = _lines(state, dict.fromkeys(filter(cells.__contains__, named)) | cells, MAX_VALUE_CHARACTERS)
    if len(lines) < len(cells):
        lines.append(f"(and {len(cells) - len(lines):,} more)")
    return "\n".join(lines) or "(empty)"


def _cells(state: State) -> Iterator[Cell]:
    for surface, content in state.items():
        yield from [(surface,)] if surface == "middleware" else ((surface, key) for key in content)


def _lines(state: State, cells: Iterable[Cell], value_limit: int) -> list[str]:
    """A line for each cell, for as long as they fit."""
    lines, room = [], MAX_STATE_CHARACTERS
    for cell in cells:
        line = f"{format_address(cell)} = {preview(lookup(state, cell), value_limit)}"
        room -= len(line) + 1
        if room < 0:
            break
        lines.append(line)
    return lines
