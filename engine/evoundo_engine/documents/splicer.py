"""Writes a value as text, from the pieces of three versions of a file.

The merge has already decided the value. Each piece of text is today's, unless the change to undo altered it and
nothing has altered it since. Only what no version holds in a usable form is spelled anew.
"""

from collections.abc import Hashable

from evoundo_engine.documents.comments import Line, settle_comments
from evoundo_engine.documents.layout import BREAKS, Layout, Member, Spot, shifted
from evoundo_engine.documents.nodes import line_end
from evoundo_engine.documents.pairing import Versions, layouts_like, paired
from evoundo_engine.documents.pieces import Pieces, Written
from evoundo_engine.harness.merge import identical
from evoundo_engine.harness.tree import Value


def splice(pieces: Pieces, spots: Versions[Spot], target: Value, indent: str, inline: bool) -> Written:
    after, now, before = spots
    texts = spots.each(lambda spot: pieces.placed(spot, indent, inline))
    as_now = texts.now if now and identical(target, now.node.value) else None
    if as_now and (texts.after is None or texts.before in (None, texts.after)):
        return as_now
    as_before = texts.before if before and identical(target, before.node.value) else None
    if as_before and texts.now in (None, texts.after):
        return as_before
    layouts = layouts_like(target, spots, pieces.dialect)
    own = layouts.now or (None if as_before else layouts.before)
    if own and (own.shape.style == "flow" or not inline):
        return _Container(pieces, layouts, _model(pieces, layouts, own, inline), indent).write(target)
    if as_before and not as_now and now and after and now.space != after.space and not as_before.owns_line:
        return Written(now.space + as_before.text.lstrip())  # the space after the key has changed since
    return as_now or as_before or pieces.blended(texts, target, indent)


def _model(pieces: Pieces, layouts: Versions[Layout], own: Layout, inline: bool) -> Layout:
    """The version whose shape a container takes: on one line or several, with brackets or without."""
    after, now, before = layouts
    if not (now and before and before.members) or pieces.dialect.comment.search(now.opening + now.closing):
        return own
    if not now.members and (before.shape.style == "flow" or not inline):
        return before
    reshaped = after and after.shape == now.shape != before.shape
    return before if reshaped and before.shape.style == now.shape.style == "flow" else own


class _Container:
    def __init__(self, pieces: Pieces, layouts: Versions[Layout], model: Layout, indent: str) -> None:
        self._pieces, self._layouts, self._model, self._indent = pieces, layouts, model, indent
        self._shape = model.shape
        self._alike = layouts.each(lambda layout: layout if layout.shape == model.shape else None)
        step = model.step if model.hangs else pieces.pick(self._alike.each(lambda layout: layout.step))
        self._inner = indent + step
        self._separator = shifted(model.separator, model.inner, self._inner)

    def write(self, target: Value) -> Written:
        dialect, spot = self._pieces.dialect, self._model.spot
        lines = [self._line(*found) for found in paired(self._layouts, target)]
        comments = settle_comments(lines, [layout.members if layout else [] for layout in self._layouts], dialect)
        left_over = "".join(f"\n{self._inner}{comment}" for comment in comments)
        if lines and self._shape.hangs:
            lines[0].lead = lines[0].lead.lstrip()
        space = shifted(spot.space, spot.indent, self._indent)
        if self._shape.style == "flow":
            return Written(space + self._between_brackets(lines, left_over))
        if not lines:
            return Written(" " + dialect.spell(target) + left_over, owns_line=True)
        for line in lines[1:]:
            if self._shape.style == "stream" and not line.body.startswith("---"):
                line.body = "\n---" + " " * bool(line.body[:1].strip()) + line.body
        return Written(space + "".join(line.lead + line.body + line.trail for line in lines) + left_over, True)

    def _between_brackets(self, lines: list[Line], left_over: str) -> str:
        pick, alike = self._pieces.pick, self._alike
        opening = pick(alike.each(lambda layout: layout.opening))
        closing = pick(alike.each(lambda layout: shifted(layout.closing, layout.spot.indent, self._indent)))
        last_comma = pick(alike.each(lambda layout: "," * layout.last_comma))
        if not lines and not (opening[1:] + left_over + closing[:-1]).strip():
            return opening[0] + closing[-1]
        parts = [opening]
        for line in lines:
            comma = last_comma if line is lines[-1] else ","
            gap = line.gap if comma or line.gap.strip() else ""
            parts += [self._below(parts[-1], line.lead, self._inner), line.body, gap + comma, line.trail]
        return "".join(parts) + left_over + self._below(left_over or parts[-1], closing, self._indent)

    def _line(self, name: Hashable, target: Value, members: Versions[Member]) -> Line:
        pick, style = self._pieces.pick, self._shape.style
        native = members.each(lambda member: member if member.shape.style == style else None)
        names = name if isinstance(name, tuple) else (name,)
        spelled = "-" * (style == "block") if name is None else self._pieces.dialect.key(*names)
        key = pick(native.each(lambda member: member.key), spelled)
        spots = members.each(lambda member: member.spot)
        body, owns_line = splice(self._pieces, spots, target, self._inner, inline=style == "flow")
        lead = pick(members.each(self._lead), self._separator)
        trail = pick(members.each(lambda member: member.trail))
        if style == "flow":
            body = body if key[-1:].strip() else body.lstrip()
        elif key[-1:].strip() and body[:1].strip():
            body = " " + body
        if style == "block" and not lead.startswith(BREAKS):
            lead = self._separator + lead.lstrip()
        if owns_line:
            first = line_end(body, 0)
            body, trail = body[:first] + trail + body[first:], ""
        return Line(members.now, lead, key + body, trail, pick(native.each(lambda member: member.gap)))

    def _lead(self, member: Member) -> str:
        if member.lead.strip() or member.shape.multiline == self._shape.multiline:
            return shifted(member.lead, member.spot.indent, self._inner)
        return self._separator

    def _below(self, above: str, text: str, indent: str) -> str:
        """`text`, put on a new line if what is `above` ends in a comment."""
        comments = self._pieces.dialect.comment.findall(above)
        if not comments or comments[-1].startswith("/*") or text.startswith(BREAKS):
            return text
        return "\n" + indent + text.lstrip(" \t")
