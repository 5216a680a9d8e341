"""What differs between the syntaxes when text is written."""

import re
from collections.abc import Hashable
from json import dumps
from math import isfinite

from msgspec import Struct

from evoundo_engine.documents.nodes import Node
from evoundo_engine.documents.syntax import Syntax
from evoundo_engine.harness.tree import Opaque, Value

_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_NEEDS_BLOCK = re.compile(r"[|>].*|[^\"'].*[,\[\]{}?\n].*|.*\n.*", re.DOTALL)


class Dialect(Struct, frozen=True):
    syntax: Syntax
    comment: re.Pattern[str]
    colon: str
    bare_key: re.Pattern[str] | None
    rigid: tuple[str, ...]  # marks of strings over several lines, whose value changes with their indentation
    nan: str
    infinity: str

    def key(self, *names: Hashable) -> str:
        """A key, dotted if it has several names, and its separator."""
        return self.dotted(*names) + self.colon

    def dotted(self, *names: Hashable) -> str:
        bare = self.bare_key
        return ".".join(name if bare and bare.fullmatch(name) else _quoted(name) for name in map(str, names))

    def spell(self, value: Value, node: Node | None = None, text: str = "") -> str:
        """`value` on one line. Its leaves keep the spelling that they have under `node` in `text`, where they can."""
        if isinstance(value, dict):
            nodes = {entry.name: entry.node for entry in node.entries} if node else {}
            pairs = ", ".join(
                f"{self.key(key)} {self.spell(item, nodes.get(key), text)}" for key, item in value.items()
            )
            return f"{{ {pairs} }}" if pairs and self.syntax == "toml" else f"{{{pairs}}}"
        if isinstance(value, list):
            items = [entry.node for entry in node.entries] if node else [None] * len(value)
            return f"[{', '.join(self.spell(item, at, text) for item, at in zip(value, items, strict=True))}]"
        source = text[node.start : node.end] if node else ""
        if source and not (self.syntax == "yaml" and _NEEDS_BLOCK.fullmatch(source)):
            return source
        if isinstance(value, Opaque):
            return value.text
        if isinstance(value, float) and not isfinite(value):
            return self.nan if value != value else "-" * (value < 0) + self.infinity
        return _quoted(value)


def _quoted(value: Value) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", dumps(value, ensure_ascii=False))


_HASH_COMMENT = re.compile(r"#[^\r\n]*")
DIALECTS = {
    "json": Dialect("json", re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL), ":", None, ("\\\n",), "NaN", "Infinity"),
    "toml": Dialect("toml", _HASH_COMMENT, " =", re.compile(r"[A-Za-z0-9_-]+"), ('"""', "'''"), "nan", "inf"),
    # The words left out are text to us, but booleans to readers of YAML 1.1.
    "yaml": Dialect(
        "yaml",
        _HASH_COMMENT,
        ":",
        re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z_][\w./-]*"),
        (),
        ".nan",
        ".inf",
    ),
}
