"""A study's summary as Markdown."""

import re
from collections.abc import Iterable, Iterator

from evoundo_engine.study.results import Summary, Table

# What could start markup, a link, an entity, maths or an emoji. A dot or a colon does so only inside a word.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def markdown(summary: Summary) -> str:
    blocks = ["# Study report", _bullets(summary.scope), "## Findings", _bullets(summary.findings)]
    for table in summary.tables:
        blocks += [f"## {_text(table.title)}", _text(table.note), "\n".join(_lines(table))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {_text(sentence)}" for sentence in sentences)


def _lines(table: Table) -> Iterator[str]:
    if table.lines:
        yield _line(table.columns)
        yield "|---|" + "--:|" * (len(table.columns) - 1)
        yield from (_line(figure.text for figure in line) for line in table.lines)


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    """Names of families and models come from outside, and must stay text."""
    visible = "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
    return _MARKUP.sub(r"\\\g<0>", visible)
