"""Text as a tree. Each parser is imported only when its syntax comes up."""

from msgspec import DecodeError, json

from evoundo_engine.documents.nesting import nests_deeper
from evoundo_engine.documents.nodes import MAX_DEPTH, Document, ParseError, line_at
from evoundo_engine.documents.syntax import Syntax
from evoundo_engine.harness.tree import ABSENT, Path, Value, item_id

__all__ = ["MAX_DEPTH", "ParseError", "line_of", "parse", "plain_json", "read_value"]


def read_value(text: str, syntax: Syntax, *, expand_aliases: bool = False, allow_repeats: bool = False) -> Value:
    """Plain dicts, lists and leaves. Dates, tags and aliases are `Opaque`, and several YAML documents are a list."""
    if syntax == "text":
        return text
    if syntax == "json" and (value := plain_json(text)) is not ABSENT:
        return value
    root = parse(text, syntax, expand_aliases=expand_aliases, allow_repeats=allow_repeats).root
    if syntax == "json" and root.style == "empty":
        raise ParseError(1, "there is no value")
    return root.value


def parse(text: str, syntax: Syntax, *, expand_aliases: bool = False, allow_repeats: bool = False) -> Document:
    text = "\n" + text.removeprefix("\ufeff")
    if syntax == "yaml":
        from evoundo_engine.documents import yaml_parser

        return Document(text, yaml_parser.parse(text, expand_aliases, allow_repeats))
    if syntax == "toml":
        from evoundo_engine.documents import toml_parser

        return Document(text, toml_parser.parse(text))
    from evoundo_engine.documents import json_parser

    return Document(text, json_parser.parse(text, allow_repeats))


def line_of(text: str, syntax: Syntax, path: Path) -> int:
    """The line of the value at `path`, or of its nearest ancestor that is there."""
    if syntax == "text":
        return 1
    document = parse(text, syntax, allow_repeats=True)
    node = document.root
    position = node.entries[0].start if node.style == "block" else node.start
    for key in path:
        for index, entry in enumerate(node.entries):
            if key in ((index, item_id(entry.node.value)) if entry.name is None else (entry.name,)):
                node, position = entry.node, entry.start
                break
        else:
            break
    return line_at(document.text, position)


def plain_json(text: str) -> Value:
    """The value, read in C, or `ABSENT` where the full parser must have a look."""
    try:
        value = json.decode(text.removeprefix("\ufeff"))
        compact = json.encode(value)
    except DecodeError, RecursionError, UnicodeError:
        return ABSENT
    # A repeated key takes a colon with it when it is dropped. Only an escaped colon could make up the count.
    if compact.count(b":") != text.count(":") or "\\u003a" in text or "\\u003A" in text:
        return ABSENT
    return ABSENT if nests_deeper(compact, MAX_DEPTH) else value
