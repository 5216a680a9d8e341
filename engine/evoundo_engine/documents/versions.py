"""Versions of one file, brought to a form in which they can be compared."""

from collections.abc import Callable
from functools import lru_cache

from evoundo_engine.documents.nodes import Document, Entry, Node, ParseError, line_end
from evoundo_engine.documents.reading import parse, plain_json
from evoundo_engine.documents.syntax import Syntax
from evoundo_engine.harness.tree import ABSENT, Value

_BOM = "\ufeff"
_RECENT = 8  # parses kept: a walk through a file's history meets today's text at each step, and each version twice


@lru_cache(_RECENT)
def document_of(text: str, syntax: Syntax) -> Document:
    return parse(text, syntax, allow_repeats=True)


@lru_cache(_RECENT)
def value_of(text: str, syntax: Syntax) -> Value:
    """`ABSENT` where the text has no tree, and `None` where it is empty."""
    try:
        if syntax == "json" and (value := plain_json(text)) is not ABSENT:
            return value
        return ABSENT if syntax == "text" else document_of(text, syntax).root.value
    except ParseError:
        return ABSENT


def values_of(syntax: Syntax, *texts: str) -> list[Value] | None:
    """`None` unless each has a tree. An empty file counts as an empty container."""
    values = [value_of(text, syntax) for text in texts]
    if any(value is ABSENT for value in values):
        return None
    if syntax == "yaml":
        values = [document.root.value for document in as_streams(syntax, *texts)]
    kind = next((type(value) for value in values if isinstance(value, dict | list)), type(None))
    return [kind() if value is None else value for value in values]


def as_streams(syntax: Syntax, *texts: str) -> list[Document]:
    """Where any version has several YAML documents, each version becomes a list of its documents."""
    documents = [document_of(text, syntax) for text in texts]
    if all(document.root.style != "stream" for document in documents):
        return documents
    return [document if document.root.style == "stream" else _as_stream(document) for document in documents]


def undressed(after: str, now: str, before: str) -> tuple[list[str], Callable[[str], str]]:
    """The texts with no byte-order mark and plain line ends, and how to give a result the right ones."""
    texts = [after, now, before]
    marked = _chosen(*(text.startswith(_BOM) for text in texts))
    texts = [text.removeprefix(_BOM) for text in texts]
    windows = False
    if all(text.count("\r\n") in (0, text.count("\n")) for text in texts):  # mixed line ends stay as they are
        usual = any("\r\n" in text for text in texts)
        windows = _chosen(*("\r\n" in text if "\n" in text else usual for text in texts))
        texts = [text.replace("\r\n", "\n") for text in texts]
    return texts, lambda text: _BOM * marked + (text.replace("\n", "\r\n") if windows else text)


def _as_stream(document: Document) -> Document:
    text, root = document.text, document.root
    marker = text.rfind("\n---", 0, root.start)
    entry = Entry(None, marker + 1 if marker >= 0 else root.start, root)
    return Document(text, Node([root.value], 0, line_end(text, root.end), "stream", [entry]))


def _chosen(after: bool, now: bool, before: bool) -> bool:
    return before if now == after else now
