"""JSON5, of which JSON and JSON with comments are parts."""

import re

from evoundo_engine.documents.brackets import BracketScanner
from evoundo_engine.documents.nodes import TOO_LONG, Node, error_at
from evoundo_engine.harness.tree import Value

_STRING = r""""(?:[^"\\\r\n]++|\\\r\n|\\.)*+"|'(?:[^'\\\r\n]++|\\\r\n|\\.)*+'"""
_KEY = re.compile(rf"{_STRING}|(?!\d)(?:[\w$]|\\u[0-9a-fA-F]{{4}})++", re.DOTALL)
_LEAF = re.compile(
    rf"""(?P<string>{_STRING})
    |(?:(?P<word>true|false|null)
      |(?P<integer>[-+]?(?:0[xX][0-9a-fA-F]++|0|[1-9][0-9]*+))
      |[-+]?(?:Infinity|NaN|(?:(?:0|[1-9][0-9]*+)(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)
    )(?![\w.])""",
    re.DOTALL | re.VERBOSE,
)
_WORDS = {"true": True, "false": False, "null": None}
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True))
_ESCAPED |= dict.fromkeys(["\n", "\r", "\r\n", "\u2028", "\u2029"], "")


def parse(text: str, allow_repeats: bool) -> Node:
    scanner = _Scanner(text, allow_repeats)
    start = scanner.skip(0)
    if start == len(text):
        return Node(None, 0, 0, "empty")
    root = scanner.node(start, 0)
    if (rest := scanner.skip(root.end)) < len(text):
        raise error_at(text, rest, "more text follows the end of the value")
    return root


class _Scanner(BracketScanner):
    blank = re.compile(r"(?:[\s\ufeff]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)

    def key(self, start: int) -> tuple[str, int]:
        key = _KEY.match(self.text, start)
        if not key:
            raise error_at(self.text, start, "expected a key in straight quotes")
        colon = self.skip(key.end())
        if not self.text.startswith(":", colon):
            raise error_at(self.text, key.end(), 'expected ":" after the key')
        return self._unescaped(key[0][1:-1] if key[0][0] in "\"'" else key[0], start), colon + 1

    def leaf(self, start: int) -> Node:
        leaf = _LEAF.match(self.text, start)
        if not leaf:
            unclosed = self.text.startswith(('"', "'"), start)
            raise error_at(self.text, start, "a string is not closed on its line" if unclosed else "expected a value")
        value: Value
        if leaf.lastgroup == "string":
            value = self._unescaped(leaf[0][1:-1], start)
        elif leaf.lastgroup == "word":
            value = _WORDS[leaf[0]]
        else:
            try:
                value = int(leaf[0], 0) if leaf.lastgroup else float(leaf[0])
            except ValueError:
                raise error_at(self.text, start, TOO_LONG) from None
        return Node(value, start, leaf.end())

    def _unescaped(self, body: str, start: int) -> str:
        def character(escape: re.Match[str]) -> str:
            if not (other := escape[3]):
                return chr(int(escape[1] or escape[2], 16))
            # JSON5 would drop the backslash of "C:\Users", and so read a path that nobody meant.
            if other.isalnum() and other not in _ESCAPED:
                raise error_at(self.text, start, r"a string has an unknown escape; write a backslash as \\")
            return _ESCAPED.get(other, other)

        if "\\" not in body:
            return body
        halves = _ESCAPE.sub(character, body)
        return halves.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # joins surrogate pairs
