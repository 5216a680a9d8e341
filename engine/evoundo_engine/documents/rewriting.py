"""A whole file's new text: the root value, and what stands above and below it."""

import re
from collections.abc import Iterator

from evoundo_engine.documents.dialects import DIALECTS
from evoundo_engine.documents.layout import Spot
from evoundo_engine.documents.nodes import Document, Entry, Node, line_end
from evoundo_engine.documents.pairing import Versions
from evoundo_engine.documents.splicer import Splicer
from evoundo_engine.documents.syntax import Syntax
from evoundo_engine.harness.tree import Value


def rewrite(syntax: Syntax, after: Document, now: Document, before: Document, target: Value) -> tuple[str, bool]:
    """Text that should parse to `target`, and whether a comment had to stay as it is now. The caller checks it."""
    splicer = Splicer(DIALECTS[syntax], after, now, before)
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

        body = TableWriter(splicer).write(roots, target)
    else:
        body = splicer.value(roots, target, "", inline=False).text
    head = splicer.pick(Versions(*heads))
    tail = splicer.pick(roots.each(lambda root: root.text[root.node.end :]))
    if head and "\n" not in body[:2] and not head.endswith(("---", "*/")):
        body = "\n" + body.lstrip()
    return re.sub(r"\A(?:\r?\n| )", "", head + body + tail), splicer.clashed


def as_streams(*documents: Document) -> Iterator[Document]:
    """Where any version has several YAML documents, each version becomes a list of its documents."""
    several = any(document.root.style == "stream" for document in documents)
    for document in documents:
        text, root = document.text, document.root
        if several and root.style != "stream":
            marker = text.rfind("\n---", 0, root.start)
            entries = [Entry(None, marker + 1 if marker >= 0 else root.start, root)]
            root = Node([root.value], 0, line_end(text, root.end), "stream", entries)
        yield Document(text, root)
