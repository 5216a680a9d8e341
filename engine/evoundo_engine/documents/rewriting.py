"""A whole file's new text: the root value, and what stands above and below it."""

import re

from evoundo_engine.documents.dialects import DIALECTS
from evoundo_engine.documents.layout import Spot
from evoundo_engine.documents.nodes import Document
from evoundo_engine.documents.pairing import Versions
from evoundo_engine.documents.pieces import Pieces
from evoundo_engine.documents.splicer import splice
from evoundo_engine.documents.syntax import Syntax
from evoundo_engine.documents.versions import as_streams, document_of, value_of
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.tree import Value


def rewrite(syntax: Syntax, after: str, now: str, before: str, target: Value) -> tuple[str | None, bool]:
    """Text that parses to `target`, or `None`, and whether a comment had to stay as it is now."""
    for prepared in str, _closed:
        documents = as_streams(syntax, *(prepared(text) for text in (after, now, before)))
        text, clashed = _spliced(syntax, documents[0], documents[1], documents[2], target)
        for candidate in text, text + "\n":  # a block of text that has become last needs its line break
            value = value_of(candidate, syntax)
            if equivalent(value, target) or (documents[1].root.style == "stream" and equivalent([value], target)):
                return candidate, clashed
        if syntax != "yaml":
            break
    return None, False


def _closed(text: str) -> str:
    """A YAML block of text that ends a file with no line break has none in its value. This keeps it so elsewhere."""
    document = document_of(text, "yaml")
    last = document.root
    while last.entries:
        last = last.entries[-1].node
    if last.end < len(document.text):
        return text
    return document.text[1 : last.start] + re.sub(r"\A([|>]\d?)[-+]?", r"\1-", document.text[last.start :])


def _spliced(syntax: Syntax, after: Document, now: Document, before: Document, target: Value) -> tuple[str, bool]:
    pieces = Pieces(DIALECTS[syntax], after.text, now.text, before.text)
    documents = after, now, before
    heads = [document.text[: document.root.start].rstrip() for document in documents]
    roots = Versions(
        *(
            Spot(document.text, document.root, document.text[len(head) : document.root.start])
            for document, head in zip(documents, heads, strict=True)
        )
    )
    if syntax == "toml":
        from evoundo_engine.documents.tables import TableWriter

        body = TableWriter(pieces).write(roots, target)
    else:
        body = splice(pieces, roots, target, "", inline=False).text
    head = pieces.pick(Versions(*heads))
    tail = pieces.pick(roots.each(lambda root: root.text[root.node.end :]))
    if head and "\n" not in body[:2] and not head.endswith(("---", "*/")):
        body = "\n" + body.lstrip()
    return re.sub(r"\A(?:\r?\n| )", "", head + body + tail), pieces.clashed
