"""Takes pieces of text from the three versions of a file, and makes them fit the new one."""

import re
from contextlib import suppress
from typing import NamedTuple

from evoundo_engine.documents.dialects import Dialect
from evoundo_engine.documents.layout import Spot, indent_unit, shifted
from evoundo_engine.documents.nodes import ParseError
from evoundo_engine.documents.pairing import Versions
from evoundo_engine.documents.reading import read_value
from evoundo_engine.harness.merge_runs import merge_lines, merge_runs
from evoundo_engine.harness.tree import Value

_SPACE_OUTSIDE_STRINGS = re.compile(r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')| """)


class Written(NamedTuple):
    text: str  # with the space that follows the key
    owns_line: bool = False  # so that a comment must go on its first line, and not after it


class Pieces:
    def __init__(self, dialect: Dialect, after: str, now: str, before: str) -> None:
        self.dialect = dialect
        self.clashed = False  # whether a comment stayed as it is today, because later work altered it too
        self._now = now
        # Where JSON was reformatted since the change, what returns to it takes today's form.
        reformatted = dialect.syntax == "json" and indent_unit(after) != indent_unit(now)
        self._units = (indent_unit(before), indent_unit(now)) if reformatted else ("", "")
        self._one_line = reformatted and "\n" not in now.strip() and ":" in now

    def pick(self, pieces: Versions[str], default: str = "") -> str:
        """Merges one piece of layout or comment. Where the sides overlap, today's stays."""
        after, now, before = pieces
        if now is None:
            return default if before is None else before
        if after is None or before is None:
            return now
        if (merged := _merged(after, now, before)) is not None:
            return merged
        comments = pieces.each(self.dialect.comment.findall)
        if comments.after == comments.now != comments.before:
            return before
        self.clashed |= comments.before not in (comments.after, comments.now)
        return now

    def placed(self, spot: Spot, indent: str, inline: bool) -> Written:
        """A version's text for a value, made fit to stand at `indent`, and between brackets if `inline`."""
        node, text = spot.node, spot.space + spot.source
        returns = spot.text is not self._now
        if node.style == "table" or (inline and not spot.inline and node.style != "flow"):
            return Written(" " + self.dialect.spell(node.value, node, spot.text))
        if returns and self._one_line and inline and not self.dialect.comment.search(_outside_strings(text)):
            text = spot.space + self.dialect.spell(node.value, node, spot.text)
            return Written(
                text if ": " in _outside_strings(self._now[:200]) else _SPACE_OUTSIDE_STRINGS.sub(r"\1", text)
            )
        if "\n" in text and not any(mark in text for mark in self.dialect.rigid):
            text = shifted(text, spot.indent, indent)
            old, new = self._units
            if returns and old and new:
                text = re.sub(rf"(?<=\n{indent})(?:{old})+", lambda found: new * (len(found[0]) // len(old)), text)
        return Written(text, node.style in ("block", "stream") or spot.text.startswith(("|", ">"), node.start))

    def blended(self, texts: Versions[Written], target: Value, indent: str) -> Written:
        """A value that no version holds: most often text over several lines, which both sides edited."""
        after, now, before = texts
        if after and now and before and (text := merge_lines(after.text, now.text, before.text)):
            with suppress(ParseError):
                if read_value(f"{indent}{self.dialect.key('k')}{text}\n", self.dialect.syntax) == {"k": target}:
                    return now._replace(text=text)
        return Written(("" if now and not now.text[:1].isspace() else " ") + self.dialect.spell(target))


def _merged(after: str, now: str, before: str) -> str | None:
    """A piece starts and ends in the middle of a line, so only the lines between may come and go."""
    if after in (now, before) or not all("\n" in piece for piece in (after, now, before)):
        return before if after == now else now if before in (after, now) else None
    versions = [piece.split("\n") for piece in (after, now, before)]
    middle = merge_runs(*(lines[1:-1] for lines in versions))
    first, last = (_merged(*(lines[end] for lines in versions)) for end in (0, -1))
    return None if first is None or middle is None or last is None else "\n".join([first, *middle, last])


def _outside_strings(text: str) -> str:
    return _SPACE_OUTSIDE_STRINGS.sub(lambda found: " " * (not found[1]), text)
