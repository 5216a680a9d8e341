"""Case files: JSON, JSON Lines, YAML and TOML."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Final

from msgspec import structs

from evoundo_engine.documents.reading import ParseError, line_of, read_value
from evoundo_engine.documents.syntax import Syntax, syntax_of
from evoundo_engine.errors import BadInput
from evoundo_engine.language.case import Case
from evoundo_engine.language.validation import BadField, case_from_data

MAX_CASE_BYTES: Final = 32 * 2**20  # a harness of 100,000 addresses takes about 5 MiB
LINES_SUFFIXES: Final = (".jsonl", ".ndjson")
STANDARD_INPUT: Final = "-"
_OPENINGS: Final = (b"{", b"[")


def load_case(path: str | PathLike[str], name: str | None = None) -> Case:
    """The one case in a file, or the one called `name` in a file of several."""
    cases, faults = [], []
    for case in read_cases(path):
        if isinstance(case, BadInput):
            faults.append(case)
        elif name in (None, case.name):
            cases.append(case)
    if faults and (name is None or not cases):
        raise faults[0]
    if not cases:
        raise BadInput(f'{path}: it has no case called "{name}".')
    if name is None and len(cases) > 1:
        raise BadInput(f'{path}: it holds {len(cases):,} cases. Name the one to use, such as "{cases[0].name}".')
    return cases[0]


def read_cases(path: str | PathLike[str], *, needs_mutation: bool = True) -> Iterator[Case | BadInput]:
    """Streams a file's cases. A broken one comes as the error that describes it, so that the rest are still read."""
    piped = path == STANDARD_INPUT
    file = Path("stdin" if piped else path)
    one_a_line = piped or file.suffix.lower() in LINES_SUFFIXES
    empty = True
    try:
        with nullcontext(sys.stdin.buffer) if piped else file.open("rb") as stream:
            for line, data in _lines(stream) if one_a_line else [(1, stream.read(MAX_CASE_BYTES + 1))]:
                if data.removeprefix(b"\xef\xbb\xbf").strip():
                    empty = False
                    yield _case(data, file, line, one_a_line, needs_mutation)
    except OSError as error:
        yield BadInput(f"{file}: {error.strerror}.")
    else:
        if empty:
            yield BadInput(f"{file}: it is empty.")


def _lines(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    spread_out = False  # over several lines, which is one mistake and not one for each
    for number, data in enumerate(iter(lambda: stream.readline(MAX_CASE_BYTES + 1), b""), 1):
        if not spread_out or data.startswith(b"{"):
            spread_out = data.strip() in _OPENINGS
            yield number, data
        while len(data) > MAX_CASE_BYTES and not data.endswith(b"\n"):  # skips the rest of a refused line
            data = stream.readline(MAX_CASE_BYTES + 1)


def _case(data: bytes, file: Path, first_line: int, one_a_line: bool, needs_mutation: bool) -> Case | BadInput:
    def fault(line: int, problem: object) -> BadInput:
        return BadInput(f"{file}:{first_line if one_a_line else line}: {problem}")

    if len(data) > MAX_CASE_BYTES:
        return fault(1, f"the case is larger than the limit of {MAX_CASE_BYTES >> 20} MiB.")
    if one_a_line and data.strip() in _OPENINGS:
        return fault(1, "in JSON Lines, each case is one object on one line. `jq -c` writes them so.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        return fault(data.count(b"\n", 0, error.start) + 1, "it is not UTF-8 text. Save the file as UTF-8.")
    syntax = "json" if one_a_line else _syntax(file, text)
    try:
        case = case_from_data(read_value(text, syntax, expand_aliases=True), needs_mutation=needs_mutation)
    except ParseError as error:
        return fault(error.line, f"it is not valid {syntax.upper()}: {error.problem}.")
    except BadField as error:
        return fault(1 if one_a_line else line_of(text, syntax, error.path), error)
    default_name = f"{file.stem}:{first_line}" if one_a_line else file.stem
    return case if case.name else structs.replace(case, name=default_name)


def _syntax(file: Path, text: str) -> Syntax:
    syntax = syntax_of(file.name, text)
    return "json" if syntax == "text" else syntax
