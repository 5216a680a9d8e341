"""Cuts a container's text into pieces that can be kept, dropped or swapped one by one."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from msgspec import Struct

from evoundo_engine.documents.dialects import Dialect
from evoundo_engine.documents.nodes import Entry, Node, Style, line_end

BREAKS = ("\n", "\r\n")
_ENDS_IN_COMMENT = re.compile(r"(?://|\s#).*\n\s*\Z")
_BLOCK_HEADER = re.compile(r"[|>][-+\d]*([^\r\n]*)")
_KEY_AND_COMMENT = re.compile(r"(.*?(?::|^-|^---)(?: +&\S+)?)([ \t]+#[^\n]*|[ \t]*)")


class Shape(NamedTuple):
    style: Style
    multiline: bool
    hangs: bool  # whether the first entry is on the opening line


_TABLE = Shape("table", multiline=True, hangs=False)


class Spot(Struct, eq=False):
    """A value, in one version's text."""

    text: str
    node: Node
    space: str = " "  # between its key and itself
    indent: str = ""  # of the entries that it is among
    inline: bool = False  # whether it stands between brackets
    note: str = ""  # a comment inside its span that belongs to its entry, as on the first line of a block of text

    @property
    def source(self) -> str:
        return self.text[self.node.start : self.node.end].replace(self.note, "", 1)


class Member(Struct, eq=False):
    """An entry, with the text that belongs to it."""

    entry: Entry
    spot: Spot
    key: str = ""  # with its colon, or an item's dash
    lead: str = ""  # from the end of the line before: blank lines, comments and indentation
    gap: str = ""  # before its comma
    trail: str = ""  # the rest of its line
    shape: Shape = _TABLE  # of its container


class Layout(Struct, eq=False):
    spot: Spot
    members: list[Member]
    inner: str  # the members' indentation
    separator: str  # the lead of a member with no comments
    opening: str = ""
    closing: str = ""
    hangs: bool = False
    last_comma: bool = False

    @property
    def shape(self) -> Shape:
        return Shape(self.spot.node.style, "\n" in self.separator, self.hangs)

    @property
    def step(self) -> str:
        return self.inner.removeprefix(self.spot.indent)

    def by_name(self) -> dict[Hashable, Member]:
        return {member.entry.name: member for member in self.members}


def layout_of(spot: Spot, dialect: Dialect) -> Layout:
    if spot.node.style == "table":
        return Layout(spot, [_statement(spot.text, entry) for entry in spot.node.entries], "", "\n")
    layout = _between_brackets(spot, dialect) if spot.node.style == "flow" else _by_indentation(spot)
    shape = layout.shape
    for member in layout.members:
        member.shape, member.spot.indent = shape, layout.inner
    return layout


def shifted(text: str, old: str, new: str) -> str:
    """Moves each line after the first from one indentation to another."""
    return text if old == new else re.sub(rf"\n{old}(?!\r?\n)", "\n" + new, text)


def indent_unit(text: str) -> str:
    found = re.search(r"\n([ \t]+)[\"'\w{\[]", text)
    return found[1] if found else ""


def _member(text: str, entry: Entry, inline: bool) -> Member:
    before = text[entry.start : entry.node.start]
    key = before if entry.node.style != "block" and _ENDS_IN_COMMENT.search(before) else before.rstrip()
    return Member(entry, Spot(text, entry.node, before[len(key) :], inline=inline), key)


def _statement(text: str, entry: Entry) -> Member:
    node = entry.node
    if node.style == "table":
        member = Member(entry, Spot(text, node), text[node.start : node.end])
    else:
        member = _member(text, entry, inline=True)
    if member.key:
        member.lead, member.trail = text[entry.lead : entry.start], text[node.end : line_end(text, node.end)]
    return member


def _by_indentation(spot: Spot) -> Layout:
    text, node = spot.text, spot.node
    first = node.entries[0].start
    inner = " " * (first - text.rfind("\n", 0, first) - 1) if node.style == "block" else ""
    layout = Layout(spot, [], inner, "\n" + inner, hangs=node.style == "block" and first == node.start)
    position = node.start
    for entry in node.entries:
        member = _member(text, entry, inline=False)
        member.lead = text[position : entry.start]
        position = line_end(text, entry.node.end) if entry.node.end > entry.start else entry.start
        member.trail = text[entry.node.end : position]
        below_key = entry.node.style == "block" and text.startswith(BREAKS, entry.node.start)
        if below_key and (parts := _KEY_AND_COMMENT.fullmatch(member.key + member.spot.space)):
            member.key, member.trail, member.spot.space = parts[1], parts[2], ""
        elif header := _BLOCK_HEADER.match(text, entry.node.start, entry.node.end):
            member.trail = member.spot.note = header[1]
        layout.members.append(member)
    if layout.hangs:
        layout.members[0].lead = layout.separator
    return layout


def _between_brackets(spot: Spot, dialect: Dialect) -> Layout:
    text, node = spot.text, spot.node
    starts = [*(entry.start for entry in node.entries), node.end - 1]
    _, _, rest_of_line, lead = _cut(text[node.start + 1 : starts[0]], dialect)
    layout = Layout(spot, [], spot.indent, " ", text[node.start] + rest_of_line)
    for entry, following in zip(node.entries, starts[1:], strict=True):
        member = _member(text, entry, inline=True)
        member.lead = lead
        member.gap, layout.last_comma, member.trail, lead = _cut(text[entry.node.end : following], dialect)
        layout.members.append(member)
    layout.closing = lead + text[node.end - 1]
    members = layout.members
    if below := next((member.lead for member in members if "\n" in member.lead), None):
        last_line = below.rpartition("\n")[2]
        layout.inner = last_line[: len(last_line) - len(last_line.lstrip(" \t"))]
        layout.separator = "\r" * ("\r\n" in below) + "\n" + layout.inner
    elif (members[1:] and not members[1].lead) or (dialect.syntax == "json" and _is_minified(text)):
        layout.separator = ""
    if members and not members[0].lead.strip(" \t"):
        layout.hangs, layout.opening, members[0].lead = True, layout.opening + members[0].lead, layout.separator
    return layout


def _is_minified(text: str) -> bool:
    colon = text.find('":', 0, 200)
    return colon > 0 and not text[colon + 2].isspace()


def _cut(between: str, dialect: Dialect) -> tuple[str, bool, str, str]:
    """Splits what lies between two entries: before the comma, whether there is one, the line's rest, the next lead."""
    masked = dialect.comment.sub(lambda comment: "x" * len(comment[0]), between)
    comma = masked.find(",")
    end = line_end(masked, comma + 1)
    if end == len(masked):  # on one line, a comment after a comma is about the next entry
        end = comma + 1 if comma >= 0 else 0
    return between[: max(comma, 0)], comma >= 0, between[comma + 1 : end], between[end:]
