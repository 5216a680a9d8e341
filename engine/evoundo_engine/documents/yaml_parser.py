"""YAML, from libyaml's events. Scalars follow YAML 1.2, so `on` and `no` are text."""

import re
from typing import Any

import yaml

from evoundo_engine.documents.nodes import (
    MAX_DEPTH,
    TOO_DEEP,
    TOO_LONG,
    Entry,
    Node,
    as_map,
    error_at,
    line_end,
)
from evoundo_engine.harness.tree import Opaque, Value

MAX_EXPANSION = 1_000_000  # values that aliases may add to a file, of which a bomb adds billions

_PLAIN = re.compile(
    r"""(?P<null>~|null|Null|NULL|)|(?P<true>true|True|TRUE)|(?P<false>false|False|FALSE)
    |(?P<decimal>[-+]?\d+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)
    |(?P<float>[-+]?(?:\.\d+|\d++(?:\.\d*)?)(?:[eE][-+]?\d+)?)|(?P<named>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))
    |(?P<date>\d{4}-\d\d-\d\d(?:[Tt ]\d\d?:\d\d:\d\d(?:\.\d*)?\ ?(?:Z|[-+]\d\d?(?::\d\d)?)?)?)""",
    re.VERBOSE | re.ASCII,
)
_READ: dict[str | None, Any] = {
    "null": lambda _: None,
    "true": lambda _: True,
    "false": lambda _: False,
    "decimal": int,
    "based": lambda text: int(text, 0),
    "float": float,
    "named": lambda text: float(text.replace(".", "")),
    "date": lambda text: Opaque("date", text),
}
_BEFORE_ENTRY = re.compile(r"(?:\s++|#[^\n]*+)*+")
_BEFORE_DASH = re.compile(r"(?:\s++|#[^\n]*+|[&!]\S*+)*+")
_ANCHOR = re.compile(r"(?:&[\w-]++\s*+)?")
_KEEPS_BLANK_LINES = re.compile(r"[^|>]*[|>]\d?\+")


def parse(text: str, expand_aliases: bool, allow_repeats: bool) -> Node:
    try:
        return _Builder(text, expand_aliases, allow_repeats).stream()
    except yaml.MarkedYAMLError as error:
        if "nesting" in (error.problem or ""):  # libyaml looks ahead, and so meets its own limit first
            error.problem = TOO_DEEP
        # A key with no colon, or a quote left open, shows only further on.
        began = (error.context or "").startswith("while scanning a") and "tab" not in (error.problem or "")
        mark = error.context_mark if began else error.problem_mark
        position, problem = mark.index if mark else 0, error.problem or "not YAML"
        if text.startswith("\t", position):
            problem = "a tab indents this line, and YAML allows only spaces"
        raise error_at(text, position, problem) from None
    except yaml.reader.ReaderError as error:
        raise error_at(text, len(text.encode()[: error.position].decode(errors="ignore")), error.reason) from None
    except UnicodeEncodeError as error:
        raise error_at(text, error.start, "the text is not UTF-8") from None


class _Builder:
    def __init__(self, text: str, expand_aliases: bool, allow_repeats: bool) -> None:
        self._text = text
        self._next: Any = yaml.CBaseLoader(text).get_event
        self._expand = expand_aliases
        self._allow_repeats = allow_repeats
        self._anchors: dict[str, tuple[Value, int, int]] = {}  # each one's value, size and height
        self._count = self._expanded = self._deepest = 0

    def stream(self) -> Node:
        self._next()
        documents = []
        while not _closes(opening := self._next()):
            self._anchors.clear()
            floor = opening.end_mark.index if opening.explicit else 0
            node = self._node(self._next(), 0, floor)
            documents.append(Entry(None, min(opening.start_mark.index, node.start), node))
            self._next()
        if len(documents) > 1:
            end = line_end(self._text, documents[-1].node.end)
            return Node([entry.node.value for entry in documents], 0, end, "stream", documents)
        return documents[0].node if documents else Node(None, 0, 0, "empty")

    def _node(self, event: Any, depth: int, floor: int) -> Node:
        """`floor` is where the key or dash before the value ends."""
        start, end = event.start_mark.index, event.end_mark.index
        if type(event) is yaml.AliasEvent:
            return Node(self._alias(event, depth), start, end)
        count, deepest = self._count, self._deepest
        self._count, self._deepest = count + 1, depth
        node = self._scalar(event, floor) if type(event) is yaml.ScalarEvent else self._collection(event, depth, floor)
        if event.tag:
            node = Node(Opaque("tagged", self._text[start : node.end].replace("\r\n", "\n")), start, node.end)
        elif event.anchor and node.style in ("leaf", "flow"):
            node.start = self._after(_ANCHOR, start)
        if event.anchor:
            self._anchors[event.anchor] = node.value, self._count - count, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return node

    def _scalar(self, event: Any, floor: int) -> Node:
        start, end, value = event.start_mark.index, event.end_mark.index, event.value
        if event.style in ("|", ">"):
            source = self._text[start:end]
            if _KEEPS_BLANK_LINES.match(source):
                end = start + len(re.sub(r"\r?\n *\Z", "", source))
            else:
                end = line_end(self._text, start + len(source.rstrip()))
        elif not event.style and not value:
            end = end if end > start else floor
            return Node(None, end, end, "empty")
        elif not event.style and (plain := _PLAIN.fullmatch(value)):
            try:
                value = _READ[plain.lastgroup](value)
            except ValueError:
                raise error_at(self._text, start, TOO_LONG) from None
        return Node(value, start, end)

    def _collection(self, event: Any, depth: int, floor: int) -> Node:
        text, start = self._text, event.start_mark.index
        if depth >= MAX_DEPTH:
            raise error_at(text, start, TOO_DEEP)
        self._deepest = depth + 1
        is_map = type(event) is yaml.MappingStartEvent
        entries: list[Entry] = []
        end = start
        while not _closes(child := self._next()):
            name, at = None, child.start_mark.index
            if is_map:
                name, end = self._key(child)
                child = self._next()
            elif not event.flow_style:
                at = self._after(_BEFORE_DASH, end)
                end = at + 1
            entries.append(Entry(name, at, self._node(child, depth + 1, end)))
            end = entries[-1].node.end
        value = self._mapping(entries) if is_map else [entry.node.value for entry in entries]
        if event.flow_style:
            if text[self._after(_BEFORE_DASH, start)] != "{" and is_map:
                return Node(value, start, end)  # the pair in `[a: 1]` has no brackets to hold more
            return Node(value, start, child.end_mark.index, "flow", entries)
        start = min(line_end(text, floor), entries[0].start)
        return Node(value, start, line_end(text, end), "block", entries)

    def _key(self, event: Any) -> tuple[str, int]:
        """A key is the text that was written, as in JSON. Also gives the position after its colon."""
        if type(event) not in (yaml.ScalarEvent, yaml.AliasEvent):
            raise error_at(self._text, event.start_mark.index, "a key is a list or a map")
        is_alias = type(event) is yaml.AliasEvent
        if is_alias or event.anchor:
            self._node(event, 0, 0)
        colon = self._after(_BEFORE_ENTRY, event.end_mark.index)
        end = colon + 1 if self._text.startswith(":", colon) else event.end_mark.index
        if is_alias:
            return str(self._anchors[event.anchor][0]) if self._expand else f"*{event.anchor}", end
        return event.value, end

    def _mapping(self, entries: list[Entry]) -> Value:
        value = as_map(self._text, entries, self._allow_repeats)
        if self._expand and any(entry.name == "<<" and self._text[entry.start] == "<" for entry in entries):
            sources = value["<<"] if isinstance(value["<<"], list) else [value["<<"]]
            if all(isinstance(source, dict) for source in sources):
                del value["<<"]
                value = {key: item for source in [*reversed(sources), value] for key, item in source.items()}
        return value

    def _alias(self, event: Any, depth: int) -> Value:
        start = event.start_mark.index
        if event.anchor not in self._anchors:
            raise error_at(self._text, start, "an alias names no anchor that ends before it")
        if not self._expand:
            return Opaque("alias", f"*{event.anchor}")
        value, size, height = self._anchors[event.anchor]
        self._count += size
        self._expanded += size
        self._deepest = max(self._deepest, depth + height)
        if self._expanded > MAX_EXPANSION:
            raise error_at(self._text, start, f"aliases expand to more than {MAX_EXPANSION:,} values")
        if depth + height > MAX_DEPTH:
            raise error_at(self._text, start, TOO_DEEP)
        return value

    def _after(self, pattern: re.Pattern[str], position: int) -> int:
        found = pattern.match(self._text, position)
        return found.end() if found else position


def _closes(event: Any) -> bool:
    return isinstance(event, (yaml.CollectionEndEvent, yaml.StreamEndEvent))
