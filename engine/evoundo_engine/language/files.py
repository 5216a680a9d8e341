"""Case files: JSON, JSON Lines, YAML and TOML."""

import errno
import re
import sys
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Final

from msgspec import structs

from evoundo_engine.documents.reading import ParseError, line_of, read_value
from evoundo_engine.documents.syntax import Syntax, syntax_of
from evoundo_engine.errors import BadInput
from evoundo_engine.harness.preview import storable
from evoundo_engine.language.case import Case
from evoundo_engine.language.validation import BadField, case_from_data

MAX_CASE_BYTES: Final = 32 * 2**20  # a harness of 100,000 addresses takes about 5 MiB
LINES_SUFFIXES: Final = (".jsonl", ".ndjson")
STANDARD_INPUT: Final = "-"
RECORDING_START: Final = b'{"type":"evoundo-recording"'
_OPENINGS: Final = (b"{", b"[")
_NOT_UTF8: Final = "it is not UTF-8 text. Save the file as UTF-8."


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
    try:
        if piped and not sys.stdin:
            raise OSError(errno.EBADF, "it is closed")
        with nullcontext(sys.stdin.buffer) if piped else file.open("rb") as stream:
            yield from _cases(stream, file, piped or (file.is_fifo() and not file.suffix), needs_mutation)
    except OSError as error:
        yield BadInput(f"{file}: {error.strerror}.")


def _cases(stream: BinaryIO, file: Path, piped: bool, needs_mutation: bool) -> Iterator[Case | BadInput]:
    first = stream.readline(MAX_CASE_BYTES + 1).removeprefix(BOM_UTF8)
    if first.startswith(RECORDING_START):
        yield BadInput(f"{file}: it is a recording, not a case. To open it, use `evoundo-tui replay`.")
        return
    if first.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        yield BadInput(f"{file}:1: {_NOT_UTF8}")
        return
    # A pipe has no extension to go by. A brace alone on its line opens one case, as `jq` prints it.
    one_a_line = first.strip() not in _OPENINGS if piped else file.suffix.lower() in LINES_SUFFIXES
    empty = True
    for line, data in _lines(first, stream) if one_a_line else [(1, first + stream.read(MAX_CASE_BYTES + 1))]:
        if data.removeprefix(BOM_UTF8).strip():
            empty = False
            yield _case(data, file, line, one_a_line, needs_mutation)
    if empty:
        yield BadInput(f"{file}: it is empty.")


def _lines(first: bytes, stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    spread_out = False  # over several lines, which is one mistake and not one for each
    for number, data in enumerate(chain([first], iter(lambda: stream.readline(MAX_CASE_BYTES + 1), b"")), 1):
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
        return fault(data.count(b"\n", 0, error.start) + 1, _NOT_UTF8)
    syntax = "json" if one_a_line else _syntax(file, text)
    try:
        case = case_from_data(read_value(text, syntax, expand_aliases=True), needs_mutation=needs_mutation)
    except ParseError as error:
        return fault(error.line, f"it is not valid {syntax.upper()}: {error.problem}.{_hint(error, text, syntax)}")
    except BadField as error:
        return fault(1 if one_a_line else line_of(text, syntax, error.path), error)
    default_name = f"{file.stem}:{first_line}" if one_a_line else file.stem
    return case if case.name else structs.replace(case, name=storable(default_name))


def _hint(error: ParseError, text: str, syntax: Syntax) -> str:
    """For the mistakes that are particular to cases."""
    line = "".join(text.split("\n")[error.line - 1 : error.line])
    if syntax == "yaml" and re.search(r'\w\["', line):
        return """ Put an address in single quotes, as in 'config["timeout_sec"]'."""
    if syntax == "json" and re.search(r'\w\["', line):
        return r""" Escape the quotes in an address, as in "config[\"timeout_sec\"]"."""
    if syntax == "json" and error.line > 1 and line.startswith("{"):
        return " Several cases go in a .jsonl file, one on each line."
    return ""


def _syntax(file: Path, text: str) -> Syntax:
    syntax = syntax_of(file.name, text)
    return "json" if syntax == "text" else syntax
