"""Writes a value as text, from the pieces of three versions of a file.

The merge has already decided the value. Each piece of text is today's, unless the change to undo altered it and
nothing has altered it since. Only what no version holds in a usable form is spelled anew.
"""

import re
from collections.abc import Hashable
from typing import NamedTuple

from evoundo_engine.documents.comments import Line, settle_comments
from evoundo_engine.documents.dialects import Dialect
from evoundo_engine.documents.layout import BREAKS, Layout, Member, Spot, layout_of, shifted
from evoundo_engine.documents.nodes import Document, ParseError
from evoundo_engine.documents.pairing import Versions, paired
from evoundo_engine.documents.reading import read_value
from evoundo_engine.harness.merge import identical
from evoundo_engine.harness.merge_runs import merge_lines
from evoundo_engine.harness.tree import Value


class Written(NamedTuple):
    text: str  # with the space that follows the key
    owns_line: bool = False  # so that a comment must go on its first line, and not after it


class Splicer:
    def __init__(self, dialect: Dialect, after: Document, now: Document, before: Document) -> None:
        self.dialect = dialect
        self.clashed = False  # whether a comment stayed as it is today, because later work altered it too
        self._now = now.text
        # When JSON was reformatted since, what returns to it takes today's indentation.
        units = [_indent_unit(document.text) if dialect.syntax == "json" else "" for document in (after, now, before)]
        self._units = (units[2], units[1]) if units[0] != units[1] else ("", "")

    def value(self, spots: Versions[Spot], target: Value, indent: str, inline: bool) -> Written:
        after, now, before = spots
        texts = spots.each(lambda spot: self._placed(spot, indent, inline))
        as_now = texts.now if now and identical(target, now.node.value) else None
        if as_now and (texts.after is None or texts.before in (None, texts.after)):
            return as_now
        as_before = texts.before if before and identical(target, before.node.value) else None
        if as_before and texts.now in (None, texts.after):
            return as_before
        layouts = self.layouts(spots, target)
        own = layouts.now or (None if now else layouts.before)
        if own and own.spot.node.style != "table" and (own.spot.node.style == "flow" or not inline):
            return self._container(layouts, own, target, indent, inline)
        if as_before and not as_now and now and after and now.space != after.space and not as_before.owns_line:
            return as_before._replace(text=now.space + as_before.text.lstrip())  # reformatted since
        return as_now or as_before or self._blended(texts, target, indent)

    def layouts(self, spots: Versions[Spot], target: Value) -> Versions[Layout]:
        """The versions in which the value is the same kind of container as `target`."""
        return spots.each(
            lambda spot: (
                layout_of(spot, self.dialect)
                if spot.node.style not in ("leaf", "empty") and type(spot.node.value) is type(target)
                else None
            )
        )

    def pick(self, pieces: Versions[str], default: str = "") -> str:
        """Merges one piece of layout or comment. Where the sides overlap, today's stays."""
        after, now, before = pieces
        if now is None:
            return default if before is None else before
        if after is None or before is None:
            return now
        if (merged := merge_lines(after, now, before)) is not None:
            return merged
        comments = pieces.each(self.dialect.comment.findall)
        if comments.after == comments.now != comments.before:
            return before
        self.clashed |= comments.before not in (comments.after, comments.now)
        return now

    def _placed(self, spot: Spot, indent: str, inline: bool) -> Written:
        """A version's text for a value, made fit to stand at `indent`."""
        node, text = spot.node, spot.space + spot.source
        if node.style == "table" or (inline and not spot.inline and node.style != "flow"):
            return Written(" " + self.dialect.spell(node.value, node, spot.text))
        if "\n" in text and not any(mark in text for mark in self.dialect.rigid):
            text = shifted(text, spot.indent, indent)
            old, new = self._units
            if old and new and spot.text is not self._now:
                text = re.sub(rf"(?<=\n{indent})(?:{old})+", lambda found: new * (len(found[0]) // len(old)), text)
        return Written(text, node.style in ("block", "stream") or spot.text.startswith(("|", ">"), node.start))

    def _blended(self, texts: Versions[Written], target: Value, indent: str) -> Written:
        """A value that no version holds: most often text over several lines, which both sides edited."""
        after, now, before = texts
        if after and now and before and (text := merge_lines(after.text, now.text, before.text)):
            try:
                if read_value(f"{indent}{self.dialect.key('k')}{text}\n", self.dialect.syntax) == {"k": target}:
                    return now._replace(text=text)
            except ParseError:
                pass
        return Written(("" if now and not now.text[:1].isspace() else " ") + self.dialect.spell(target))

    def _container(self, layouts: Versions[Layout], own: Layout, target: Value, indent: str, inline: bool) -> Written:
        model = self._model(layouts, own, inline)
        alike = layouts.each(lambda layout: layout if layout.shape == model.shape else None)
        inner = indent + (model.step if model.hangs else self.pick(alike.each(lambda layout: layout.step)))
        separator = shifted(model.separator, model.inner, inner)
        lines = [
            self._line(members, model, name, value, inner, separator)
            for name, value, members in paired(layouts, target)
        ]
        versions = [layout.members if layout else [] for layout in layouts]
        left_over = "".join(f"\n{inner}{comment}" for comment in settle_comments(lines, versions, self.dialect))
        if lines and model.hangs:
            lines[0].lead = lines[0].lead.lstrip()
        space = shifted(model.spot.space, model.spot.indent, indent)
        if model.spot.node.style != "flow":
            if not lines:
                return Written(" " + self.dialect.spell(target) + left_over, owns_line=True)
            for line in lines[1:] if model.spot.node.style == "stream" else []:
                line.body = line.body if line.body.startswith("---") else "\n---" + line.body
            return Written(space + "".join(line.lead + line.body + line.trail for line in lines) + left_over, True)

        opening = self.pick(alike.each(lambda layout: layout.opening))
        closing = self.pick(alike.each(lambda layout: shifted(layout.closing, layout.spot.indent, indent)))
        last_comma = self.pick(alike.each(lambda layout: "," * layout.last_comma))
        if not lines and not left_over and not (opening[1:] + closing[:-1]).strip():
            return Written(space + opening[0] + closing[-1])
        pieces = [opening]
        for line in lines:
            comma = last_comma if line is lines[-1] else ","
            gap = line.gap if comma or line.gap.strip() else ""
            pieces += [self._below(pieces[-1], line.lead, inner), line.body, gap + comma, line.trail]
        pieces += [left_over] * bool(left_over)
        return Written(space + "".join(pieces) + self._below(pieces[-1], closing, indent))

    def _model(self, layouts: Versions[Layout], own: Layout, inline: bool) -> Layout:
        """The version whose shape the container takes: on one line or several, with brackets or without."""
        after, now, before = layouts
        if not (now and before and before.members) or self.dialect.comment.search(now.opening + now.closing):
            return own
        style = before.spot.node.style
        if not now.members and style != "table" and (style == "flow" or not inline):
            return before
        return (
            before if after and after.shape == now.shape != before.shape and style == now.shape.style == "flow" else own
        )

    def _line(
        self, members: Versions[Member], model: Layout, name: Hashable, target: Value, inner: str, separator: str
    ) -> Line:
        style, inline = model.spot.node.style, model.spot.node.style == "flow"
        leads = members.each(
            lambda member: (
                shifted(member.lead, member.spot.indent, inner)
                if member.lead.strip() or ("\n" in member.lead) == ("\n" in separator) or member.shape == model.shape
                else separator
            )
        )
        native = members.each(lambda member: member if member.shape.style == style else None)
        names = name if isinstance(name, tuple) else (name,)
        spelled = "-" * (style == "block") if name is None else self.dialect.key(*names)
        key = self.pick(native.each(lambda member: member.key), spelled)
        body, owns_line = self.value(members.each(lambda member: member.spot), target, inner, inline)
        lead, trail = self.pick(leads, separator), self.pick(members.each(lambda member: member.trail))
        if inline:
            body = body if key else body.lstrip()
        else:
            lead = self._below("#", lead, inner) if style == "block" else lead
            body = " " + body if key and body[:1].strip() else body
            if owns_line:
                first = re.match(r"[^\r\n]*", body)
                body, trail = (first[0] + trail + body[first.end() :] if first else body), ""
        return Line(members.now, lead, key + body, trail, self.pick(native.each(lambda member: member.gap)))

    def _below(self, above: str, text: str, indent: str) -> str:
        """`text`, put on a new line if what is `above` ends in a comment."""
        comments = self.dialect.comment.findall(above)
        if not comments or comments[-1].startswith("/*") or text.startswith(BREAKS):
            return text
        return "\n" + indent + text.lstrip(" \t")


def _indent_unit(text: str) -> str:
    found = re.search(r"\n([ \t]+)[\"'\w{\[]", text)
    return found[1] if found else ""
