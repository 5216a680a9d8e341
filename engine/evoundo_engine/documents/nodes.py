"""A parsed file: each value, with the place where it is written."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Literal

from msgspec import Struct

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.preview import preview
from evoundo_engine.harness.tree import Value

MAX_DEPTH = 100  # far past real files, and well inside Python's stack for every walk of a tree
TOO_DEEP = f"values are nested more than {MAX_DEPTH} levels deep"
TOO_LONG = "a number has too many digits"  # Python converts up to 4,300, as the cost is quadratic
_OVERRIDDEN = re.compile(r" \(overridden \d+\)$")
# What pasting and editors leave behind, and a parser's own words do not point to.
_CAUSES = {
    r"^\s*```": "a Markdown code fence",
    r"^(?:<{7}|={7}|>{7})": "a merge conflict's marker",
    r"\r.": "line ends of CR alone, which must be LF or CRLF",
    "\xa0": "a no-break space",
    "[“”‘’]": "curly quotes",
}

type Style = Literal[
    "leaf",
    "empty",  # YAML's null that is written as nothing
    "flow",  # between brackets
    "block",  # YAML's collections by indentation
    "stream",  # YAML's documents, when there are several
    "table",  # TOML's tables and arrays of tables, whose entries may be anywhere in the file
]


class ParseError(BadInput):
    """`problem` may name a key, but never quotes a value, which could be a secret."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line = line
        self.problem = problem


class Node(Struct):
    """A table's span is its header, and is empty where it has none. The root table spans all statements."""

    value: Value
    start: int
    end: int
    style: Style = "leaf"
    entries: list[Entry] = []


class Entry(Struct):
    """A key or an item. From `start` to its node lie the key and its colon, or the item's dash."""

    name: Hashable  # None for an item, and a tuple for a dotted key in an inline table
    start: int
    node: Node
    lead: int = 0  # for a statement of TOML, where the line of the one before it ends


class Document(Struct):
    """`text` has a line break put in front, so that the first line starts like every other."""

    text: str
    root: Node


def error_at(text: str, position: int, problem: str) -> ParseError:
    """For a position in a `Document`'s text. The end of the file counts as its last line."""
    position = min(position, len(text.rstrip()))
    line = text[text.rfind("\n", 0, position) + 1 : line_end(text, position)]
    if cause := next((cause for sign, cause in _CAUSES.items() if re.search(sign, line)), None):
        problem += f" (the line has {cause})"
    return ParseError(line_at(text, position), problem)


def line_at(text: str, position: int) -> int:
    return max(1, text.count("\n", 0, position))


def line_end(text: str, position: int) -> int:
    """Where the line's break starts."""
    end = text.find("\n", position)
    return len(text) if end < 0 else end - (end > position and text[end - 1] == "\r")


def as_map(text: str, entries: list[Entry], allow_repeats: bool) -> dict[Hashable, Value]:
    """Agents' own readers take the last of a repeated key. If that is allowed, the earlier ones are renamed."""
    values = {entry.name: entry.node.value for entry in entries}
    if len(values) == len(entries):
        return values
    seen: Counter[Hashable] = Counter()
    for entry in reversed(entries) if allow_repeats else entries:
        earlier = seen[entry.name]
        seen[entry.name] += 1
        if earlier and not allow_repeats:
            raise error_at(text, entry.start, repeated(str(entry.name)))
        if earlier:
            entry.name = f"{entry.name} (overridden {earlier})"
    return as_map(text, entries, allow_repeats=False)


def without_orphans(value: Value) -> Value:
    """A key that goes takes its overridden repeats with it, or one of them would come into force."""
    if isinstance(value, dict):
        return {key: without_orphans(item) for key, item in value.items() if _OVERRIDDEN.sub("", key) in value}
    return list(map(without_orphans, value)) if isinstance(value, list) else value


def repeated(key: str) -> str:
    return f"the key {preview(key)} appears twice"
