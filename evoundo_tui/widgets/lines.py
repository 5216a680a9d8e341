"""Styled text, as plain data. It is never read as markup, and it is measured in terminal cells."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich._wrap import divide_line
from rich.cells import cell_len, set_cell_size

from evoundo_tui.printable import printable

# A tone is a theme's style (dim, value, good, bad, warning, added, removed), accent or name, or several: "bad bold".
type Span = str | tuple[str, str]
type Line = Sequence[Span]
type Spans = list[tuple[str, str]]


def spans(line: Line) -> Spans:
    return [(span, "") if isinstance(span, str) else span for span in line]


def plain(line: Line) -> str:
    return "".join(text for text, _ in spans(line))


def width_of(line: Line) -> int:
    return cell_len(printable(plain(line)))


def fit(line: Line, width: int, fill: Span = " ") -> Spans:
    """Exactly `width` cells of printable text: padded, or cut with an ellipsis."""
    pieces = [(text if text.isprintable() else printable(text), tone) for text, tone in spans(line) if text]
    sizes = [cell_len(text) for text, _ in pieces]
    if (room := width - sum(sizes)) >= 0:
        padding, tone = (fill, "") if isinstance(fill, str) else fill
        return [*pieces, (padding * room, tone)] if room else pieces
    for index, size in enumerate(sizes if width > 0 else ()):
        if size >= width:
            text, tone = pieces[index]
            return [*pieces[:index], (set_cell_size(text, width - 1) + "…", tone)]
        width -= size
    return []


def spread(left: Line, right: Line, width: int, fill: Span = " ") -> Spans:
    """`left` and `right` at the two ends of a line. `left` gives way first."""
    size = min(width_of(right), width)
    return fit(left, width - size, fill) + fit(right, size)


def toned(line: Line, tone: str) -> Spans:
    """With `tone` over each span's own."""
    return [(text, f"{own} {tone}") for text, own in spans(line)]


def wrap(line: Line, width: int, indent: Line = ()) -> Iterator[Spans]:
    """Breaks at newlines, and between words. Each line after the first starts with `indent`."""
    lead: Spans = []
    for paragraph in _paragraphs(line):
        text = plain(paragraph)
        room = max(width - width_of(indent), 1)
        breaks = divide_line(text, room) if cell_len(text) > width - width_of(lead) else []
        for start, stop in pairwise([0, *breaks, len(text)]):
            # The space that a line breaks at may hang past its end.
            stop = start + len(text[start:stop].rstrip(" ")) if stop < len(text) else stop
            yield lead + _slice(paragraph, start, stop)
            lead = spans(indent)


def highlighted(line: Line, needle: str) -> Spans:
    pattern = re.compile(f"({re.escape(needle)})", re.IGNORECASE)
    pieces = ((enumerate(pattern.split(text)), tone) for text, tone in spans(line))
    return [(piece, "match" if index % 2 else tone) for parts, tone in pieces for index, piece in parts]


def _paragraphs(line: Line) -> list[Spans]:
    paragraphs: list[Spans] = [[]]
    for text, tone in spans(line):
        first, *rest = text.split("\n")
        paragraphs[-1].append((printable(first), tone))
        paragraphs += [[(printable(piece), tone)] for piece in rest]
    return paragraphs


def _slice(line: Spans, start: int, stop: int) -> Spans:
    pieces = []
    for text, tone in line:
        if start < len(text) and stop > 0:
            pieces.append((text[max(start, 0) : stop], tone))
        start, stop = start - len(text), stop - len(text)
    return pieces
