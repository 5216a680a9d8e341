"""TOML's tables. Their entries are statements that may lie anywhere in the file, so the text is not nested."""

from collections.abc import Hashable, Iterator
from itertools import count

from msgspec import Struct

from evoundo_engine.documents.comments import Line, settle_comments
from evoundo_engine.documents.layout import Member, Spot, layout_of
from evoundo_engine.documents.nodes import MAX_DEPTH, Node
from evoundo_engine.documents.pairing import Versions, layouts_like, paired
from evoundo_engine.documents.pieces import Pieces
from evoundo_engine.documents.splicer import splice
from evoundo_engine.documents.toml_parser import key_parts
from evoundo_engine.harness.merge import identical
from evoundo_engine.harness.merge_order import Trio, arrange
from evoundo_engine.harness.tree import Path, Value


class _Section(Struct, eq=False):
    header: list[Line]  # the root has none
    depth: int
    pairs: dict[Trio, Line] = {}
    rank: int = -1


class TableWriter:
    def __init__(self, pieces: Pieces) -> None:
        self._pieces = pieces
        self._sections: dict[Trio, _Section] = {}
        self._arrays: list[list[list[_Section]]] = []  # for each array of tables, the sections of each item
        self._past_the_end = count(1 << 60)

    def write(self, roots: Versions[Spot], target: Value) -> str:
        root = _Section([], 0)
        self._entries(roots, target, (), root)
        for rank, trio in enumerate(arrange(list(self._sections))[0]):
            self._sections[trio].rank = rank
        for items in self._arrays:
            # Under an array, position is meaning: each item's header comes first, and its subtables follow it.
            in_order = [section for first, *rest in items for section in [first, *sorted(rest, key=_rank)]]
            for section, rank in zip(in_order, sorted(map(_rank, in_order)), strict=True):
                section.rank = rank
        lines = []
        for section in [root, *sorted(self._sections.values(), key=_rank)]:
            lines += section.header + [section.pairs[trio] for trio in arrange(list(section.pairs))[0]]
        versions = [sorted(self._statements(spot), key=lambda member: member.entry.start) for spot in roots]
        left_over = settle_comments(lines, versions, self._pieces.dialect)
        return "\n".join(["".join(line.lead + line.body + line.trail for line in lines), *left_over])

    def _entries(self, spots: Versions[Spot], target: Value, path: Path, section: _Section) -> list[_Section]:
        """Writes a table's entries, and gives the sections that they opened."""
        opened = []
        for name, value, members in paired(layouts_like(target, spots, self._pieces.dialect), target):
            names = (*path, *name) if isinstance(name, tuple) else (*path, name)
            if not _stays_a_table(_spots(members), value):
                self._pair(members, value, names[section.depth :], section)
            elif isinstance(value, dict):
                opened += self._table(members, value, names, section, _has_header(members, value))
            else:
                layouts = layouts_like(value, _spots(members), self._pieces.dialect)
                items = [self._table(found, item, names, section, 2) for _, item, found in paired(layouts, value)]
                self._arrays.append(items)
                opened += [section for item in items for section in item]
        return opened

    def _table(
        self, members: Versions[Member], target: Value, path: Path, section: _Section, brackets: int
    ) -> list[_Section]:
        """It has no `brackets` if it is implied, one pair as a table, and two as an item of an array."""
        if not brackets:
            return self._entries(_spots(members), target, path, section)
        headers = members.each(lambda member: member if _is_header(member) else None)
        spelled = "[" * brackets + self._pieces.dialect.dotted(*path) + "]" * brackets
        key = self._pieces.pick(headers.each(lambda header: header.key), spelled)
        section = _Section([self._line(members, key, "\n\n")], len(path))
        self._sections[self._trio(headers if headers.now or headers.before else members, len(path))] = section
        return [section, *self._entries(_spots(members), target, path, section)]

    def _pair(self, members: Versions[Member], target: Value, names: Path, section: _Section) -> None:
        pairs = members.each(lambda member: None if _is_table(member.spot) else member)
        # A key is written relative to its section, so it is of use only under the same header.
        keys = pairs.each(lambda pair: pair.key if tuple(key_parts(pair.key)) == names else None)
        key = self._pieces.pick(keys, self._pieces.dialect.key(*names))
        body = splice(self._pieces, _spots(members), target, "", inline=True).text
        trio = self._trio(pairs if pairs.now or pairs.before else members, len(names))
        section.pairs[trio] = self._line(members, key + body, "\n")

    def _line(self, members: Versions[Member], body: str, lead: str) -> Line:
        statements = members.each(lambda member: member if member.key and member.shape.style == "table" else None)
        lead = self._pieces.pick(statements.each(lambda member: member.lead), lead)
        return Line(statements.now, lead, body, self._pieces.pick(statements.each(lambda member: member.trail)))

    def _trio(self, members: Versions[Member], depth: int) -> Trio:
        """A table with no header starts where its first entry does, so the depth tells the two apart."""
        if not members.now and not members.before:
            return Trio(None, next(self._past_the_end), None)
        return Trio(*members.each(lambda member: member.entry.start * 2 * MAX_DEPTH + depth))

    def _statements(self, table: Spot | None) -> Iterator[Member]:
        for member in layout_of(table, self._pieces.dialect).members if table else []:
            if member.key:
                yield member
            if _is_table(member.spot):
                yield from self._statements(member.spot)


def _stays_a_table(spots: Versions[Spot], target: Value) -> bool:
    """Whether a value is written as statements of its own, rather than after an equals sign."""
    if not isinstance(target, dict) and not (
        isinstance(target, list) and target and all(isinstance(item, dict) for item in target)
    ):
        return False
    after, now, before = (spot if spot and type(spot.node.value) is type(target) else None for spot in spots)
    if not now:
        return _is_table(before)
    if after and before and _is_table(after) == _is_table(now) and identical(target, before.node.value):
        return _is_table(before)
    return _is_table(now) or (not now.node.value and bool(target) and _is_table(before))


def _has_header(members: Versions[Member], target: Value) -> bool:
    """Whether a table has a `[header]`, or is only implied by dotted keys and the headers of its subtables."""
    after, now, before = members
    if not target:
        return True
    if not now or not _is_table(now.spot):
        return _is_header(before)
    pairs = {entry.name for entry in now.spot.node.entries if _needs_its_parent(entry.node)} & target.keys()
    if not _is_header(now):
        return _is_header(before) and (not _is_header(after) or not pairs)
    if _is_header(after) and before and _is_table(before.spot) and not _is_header(before):
        return not pairs <= set[Hashable](before.spot.node.value)  # the change added it, but later keys may rely on it
    return True


def _needs_its_parent(node: Node) -> bool:
    """Whether any of it is written in its parent's section, as a pair or by dotted keys."""
    return node.style != "table" or (
        node.start == node.end and any(_needs_its_parent(entry.node) for entry in node.entries)
    )


def _is_table(spot: Spot | None) -> bool:
    return spot is not None and spot.node.style == "table"


def _is_header(member: Member | None) -> bool:
    return (
        member is not None and _is_table(member.spot) and bool(member.key) and isinstance(member.spot.node.value, dict)
    )


def _spots(members: Versions[Member]) -> Versions[Spot]:
    return members.each(lambda member: member.spot)


def _rank(section: _Section) -> int:
    return section.rank
