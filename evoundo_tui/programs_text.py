"""The witness, the recovery and the contract as text for a user to edit."""

import json

from msgspec import to_builtins

from evoundo_engine.documents.nodes import ParseError
from evoundo_engine.documents.reading import line_of, read_value
from evoundo_engine.language.case import Programs
from evoundo_engine.language.validation import BadField, programs_from_data
from evoundo_tui.printable import printable


def programs_text(programs: Programs) -> str:
    """JSON, with a line for each step."""
    parts = [
        f'  "{part}": [' + ",".join(f"\n    {_one_line(item)}" for item in items) + "\n  ]"
        for part, items in to_builtins(programs).items()
    ]
    return "{\n" + ",\n".join(parts) + "\n}\n"


def read_programs(text: str) -> Programs:
    """Any mistake is a `ParseError`, with its line."""
    try:
        return programs_from_data(read_value(text, "json"))
    except BadField as error:
        raise ParseError(line_of(text, "json", error.path), str(error)) from None


def _one_line(item: object) -> str:
    line = json.dumps(item, ensure_ascii=False)
    return line if printable(line) == line else json.dumps(item)
