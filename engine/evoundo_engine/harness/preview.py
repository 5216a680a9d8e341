"""Values as one line of text."""

from collections.abc import Iterator
from json.encoder import encode_basestring

from evoundo_engine.harness.tree import ABSENT, Value


def preview(value: Value, limit: int = 60) -> str:
    """`value` in JSON's syntax, cut to `limit` characters. Mask it first: a secret cut short is no longer found."""
    text = ""
    for piece in _pieces(value, limit):
        text += piece
        if len(text) > limit:
            return text[: limit - 1] + "…"
    return text


def storable(name: str) -> str:
    """A file's name without the surrogates that stand for its undecodable bytes, which UTF-8 cannot hold."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _pieces(value: Value, limit: int) -> Iterator[str]:
    """Lazy, so that the cost follows the limit and not the value."""
    if isinstance(value, str):
        yield encode_basestring(value[:limit])
    elif isinstance(value, dict):
        yield "{"
        for index, (key, child) in enumerate(value.items()):
            yield ", " * (index > 0) + preview(key, limit) + ": "
            yield from _pieces(child, limit)
        yield "}"
    elif isinstance(value, list):
        yield "["
        for index, child in enumerate(value):
            yield ", " * (index > 0)
            yield from _pieces(child, limit)
        yield "]"
    elif value is ABSENT:
        yield "absent"
    elif value is None:
        yield "null"
    else:
        yield str(value).lower() if isinstance(value, bool) else str(value)
