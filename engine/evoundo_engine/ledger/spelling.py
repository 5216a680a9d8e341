"""How a value may stand in a file's text, which is where a secret must be found to mask or erase it."""

import json
import re
from collections.abc import Iterator
from typing import Final

from evoundo_engine.documents.nodes import Node
from evoundo_engine.documents.syntax import Syntax
from evoundo_engine.documents.versions import document_of
from evoundo_engine.harness.tree import Value

_SHORTEST: Final = 4  # anything shorter would match ordinary text
_UNUSUAL_ESCAPE: Final = re.compile(r'\\[^"\\nt]')
_WORD: Final = re.compile(r"""[^\s"',:=]{16,}""")
_OPENING: Final = re.compile(r"""^(?:[&!]\S+\s+)*(?:[>|].*|["']*)""")  # an anchor or tag, then a quote or block header
_PAIR: Final = r"""(?x) (?<![\w-]) (?= ( --[\w-]++(?=["']?\s*[,\n]) | [\w-]++(?=["']?\s*[:=]) ) ["']?\s*+[:=,]?\s*+
    (?:-\ +)? (?:[&!]\S++\s++)*+
    (?: (?:\"{3}|'{3}) ((?s:.{1,8192}?)) (?:\"{3}|'{3}) | "((?:[^"\\\n]|\\.)++) | '([^'\n]++)
      | [>|].*+\n ((?P<indent>\ +).*+(?:\n(?P=indent).*+)*+) | ([^\s{\["'][^\s,:]*+)(?!:) ) )"""


def spellings(value: str) -> set[str]:
    """The usual ways in which a value, or a line of it, stands in a file."""
    escaped = (json.dumps(value, ensure_ascii=flag)[1:-1] for flag in (True, False))
    pieces = {*escaped, *(line.strip() for line in value.splitlines()), value.replace("'", "''")}
    return {piece for piece in pieces if len(piece) >= _SHORTEST and "\n" not in piece}


def unusual_spellings(text: str, syntax: Syntax) -> Iterator[tuple[str, str]]:
    """Each string of a file that parses, with its source, where folds or escapes hide it from `spellings`."""
    if syntax != "json" or _UNUSUAL_ESCAPE.search(text):
        document = document_of(text, syntax)
        for node in _leaves(document.root):
            source = document.text[node.start : node.end]
            if isinstance(node.value, str) and node.value not in source:
                usual = [piece for piece in spellings(node.value) if piece in source]
                if sum(map(len, usual)) < len("".join(node.value.split())):
                    yield node.value, _OPENING.sub("", source).rstrip("\"'")


def guessed_tree(text: str) -> Value:
    """For a file that does not parse: each value under the name before it, and each long word as a variable."""
    pairs = ({name: "".join(values[:4] + values[5:])} for name, *values in re.findall(_PAIR, text))
    return [*pairs, {"env": _WORD.findall(text)}]


def _leaves(node: Node) -> Iterator[Node]:
    if not node.entries:
        yield node
    for entry in node.entries:
        yield from _leaves(entry.node)
