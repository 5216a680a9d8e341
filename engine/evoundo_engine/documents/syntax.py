"""Which syntax a file is in."""

import re
from typing import Literal

type Syntax = Literal["json", "toml", "yaml", "text"]

_BY_EXTENSION: dict[str, Syntax] = {
    "json": "json",
    "jsonc": "json",
    "json5": "json",
    "toml": "toml",
    "yaml": "yaml",
    "yml": "yaml",
}
_OPENS_LIKE_JSON = re.compile(r"\ufeff?\s*(?:[{\[]|/[/*])")


def syntax_of(name: str, text: str) -> Syntax:
    """Goes by the extension. Under any other, a text is JSON if it parses as an object or an array."""
    if syntax := _BY_EXTENSION.get(name.rpartition(".")[2].lower()):
        return syntax
    # JSON Lines of one line would parse, and stop parsing at the second.
    if name.lower().endswith((".jsonl", ".ndjson")) or not _OPENS_LIKE_JSON.match(text):
        return "text"
    from evoundo_engine.documents.reading import ParseError, read_value

    try:
        return "json" if isinstance(read_value(text, "json", allow_repeats=True), dict | list) else "text"
    except ParseError:
        return "text"
