"""TOML. tomli judges the text and reads its values, and a scan of the valid text then finds where they stand."""

import re
from collections.abc import Hashable
from datetime import date, time

import tomli

from evoundo_engine.documents.brackets import BracketScanner
from evoundo_engine.documents.nodes import (
    MAX_DEPTH,
    TOO_DEEP,
    TOO_LONG,
    Entry,
    Node,
    ParseError,
    error_at,
    line_end,
    repeated,
)
from evoundo_engine.harness.tree import Opaque, Value

_PART = re.compile(r"""[A-Za-z0-9_-]++|"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'""")
KEY = re.compile(rf"(?:{_PART.pattern})(?:[ \t]*\.[ \t]*(?:{_PART.pattern}))*+")
_LEAF = re.compile(
    r'''"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}|"(?:[^"\\]++|\\.)*+"'''
    r"""|'''(?:[^']++|'(?!''))*+'{3,5}|'[^']*+'"""
    r"|(?:\d{4}-\d\d-\d\d (?=\d))?[^\s,\]}#]++",
    re.DOTALL,
)
_REDEFINED = ("Cannot overwrite", "Cannot declare", "Cannot redefine", "Cannot mutate")


def parse(text: str) -> Node:
    try:
        value = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise _explained(error) from None
    except RecursionError:
        _Scanner(text).statements()  # finds the line
        raise ParseError(1, TOO_DEEP) from None
    except ValueError:
        digits = max(re.finditer(r"[\d_]+", text), key=lambda run: len(run[0]))
        raise error_at(text, digits.start(), TOO_LONG) from None
    root = _Scanner(text).statements()
    _fill(root, value, text)
    return root


def key_parts(key: str) -> list[str]:
    """The names in a dotted key."""
    return [
        tomli.loads(f"k={part}")["k"] if "\\" in part else part[1:-1] if part[0] in "\"'" else part
        for part in _PART.findall(key)
    ]


class _Scanner(BracketScanner):
    blank = re.compile(r"(?:\s++|#[^\n]*+)*+")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._tables: dict[tuple[int, str], Entry] = {}  # by the parent's identity, and name

    def key(self, start: int) -> tuple[Hashable, int]:
        names, end = self._names(start)
        return names[0] if len(names) == 1 else tuple(names), end + 1

    def leaf(self, start: int) -> Node:
        leaf = _LEAF.match(self.text, start)
        assert leaf is not None  # tomli has read this far
        return Node(None, start, leaf.end())

    def statements(self) -> Node:
        text = self.text
        section = root = Node({}, 0, 0, "table")
        depth = lead = 0
        while (start := self.skip(lead)) < len(text):
            brackets = 2 if text.startswith("[[", start) else int(text[start] == "[")
            names, end = self._names(self.skip(start + brackets))
            if brackets:
                end += brackets
                parent, depth = self._descend(root, names[:-1], 0, start)
                entry = self._table(parent, names[-1], start, [] if brackets == 2 else {})
                if brackets == 2:
                    entry.node.entries.append(entry := Entry(None, start, Node({}, 0, 0, "table")))
                section, depth = entry.node, depth + brackets
                entry.start, entry.lead, section.start, section.end = start, lead, start, end
            else:
                parent, below = self._descend(section, names[:-1], depth, start)
                node = self.node(self.skip(end + 1), below + 1)
                parent.entries.append(Entry(names[-1], start, node, lead))
                end = node.end
            root.end = lead = line_end(text, end)
        return root

    def _names(self, start: int) -> tuple[list[str], int]:
        key = KEY.match(self.text, start)
        assert key is not None  # tomli has read this far
        return key_parts(key[0]), self.skip(key.end())

    def _descend(self, table: Node, names: list[str], depth: int, start: int) -> tuple[Node, int]:
        for name in names:
            table, depth = self._table(table, name, start, {}).node, depth + 1
            if isinstance(table.value, list):
                table, depth = table.entries[-1].node, depth + 1
        if depth >= MAX_DEPTH:
            raise error_at(self.text, start, TOO_DEEP)
        return table, depth

    def _table(self, parent: Node, name: str, start: int, empty: Value) -> Entry:
        if (id(parent), name) not in self._tables:
            parent.entries.append(Entry(name, start, Node(empty, start, start, "table")))
            self._tables[id(parent), name] = parent.entries[-1]
        return self._tables[id(parent), name]


def _fill(node: Node, value: Value, text: str) -> None:
    """Gives each node its value, and turns dates back into what was written."""
    node.value = Opaque("date", text[node.start : node.end]) if isinstance(value, date | time) else value
    for index, entry in enumerate(node.entries):
        *outer, last = entry.name if isinstance(entry.name, tuple) else [index if entry.name is None else entry.name]
        holder = value
        for name in outer:
            holder = holder[name]
        _fill(entry.node, holder[last], text)
        holder[last] = entry.node.value


def _explained(error: tomli.TOMLDecodeError) -> ParseError:
    text, problem = error.doc, error.msg[0].lower() + error.msg[1:]
    if error.msg.startswith(_REDEFINED):
        # tomli stops at the end of the value, which may be lines below its key.
        statements = re.finditer(rf"\n[ \t]*(?:\[+[ \t]*({KEY.pattern})|({KEY.pattern})[ \t]*=)", text[: error.pos])
        if last := max(statements, key=re.Match.start, default=None):
            return error_at(text, last.end(), repeated(last[1] or last[2]))
    return error_at(text, error.pos, problem)
