"""TOML's tables. Their entries are statements that may lie anywhere in the file, so the text is not nested."""

from collections.abc import Hashable, Iterator
from itertools import count

from msgspec import Struct

from evoundo_engine.documents.comments import Line, settle_comments
from evoundo_engine.documents.layout import Member, Spot, layout_of
from evoundo_engine.documents.nodes import MAX_DEPTH
from evoundo_engine.documents.pairing import Versions, paired
from evoundo_engine.documents.splicer import Splicer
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
    def __init__(self, splicer: Splicer) -> None:
        self._splicer = splicer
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
        today = {member.entry.start: member for member in versions[1]}
        for line in lines:
            line.now = line.now and today.get(line.now.entry.start)
        left_over = settle_comments(lines, versions, self._splicer.dialect)
        return "\n".join(["".join(line.lead + line.body + line.trail for line in lines), *left_over])

    def _entries(self, spots: Versions[Spot], target: Value, path: Path, section: _Section) -> list[_Section]:
        """Writes a table's entries, and gives the sections that they opened."""
        opened = []
        for name, value, members in paired(self._splicer.layouts(spots, target), target):
            names = (*path, *name) if isinstance(name, tuple) else (*path, name)
            if not _stays_a_table(_spots(members), value):
                self._pair(members, value, names[section.depth :], section)
            elif isinstance(value, dict):
                opened += self._table(members, value, names, section, _has_header(members, value))
            else:
                layouts = self._splicer.layouts(_spots(members), value)
                items = [self._table(found, item, names, section, 2) for _, item, found in paired(layouts, value)]
                self._arrays.append(items)
                opened += [section for item in items for section in item]
        return opened

    def _table(
        self, members: Versions[Member], target: Value, path: Path, section: _Section, brackets: int
    ) -> list[_Section]:
        if not brackets:
            return self._entries(_spots(members), target, path, section)
        headers = members.each(lambda member: member if _is_header(member) else None)
        spelled = "[" * brackets + self._splicer.dialect.dotted(*path) + "]" * brackets
        section = _Section([self._line(headers, spelled, "", "\n\n")], len(path))
        self._sections[self._trio(headers if headers.now or headers.before else members, len(path))] = section
        return [section, *self._entries(_spots(members), target, path, section)]

    def _pair(self, members: Versions[Member], target: Value, names: Path, section: _Section) -> None:
        pairs = members.each(lambda member: None if _is_table(member.spot) else member)
        body = self._splicer.value(_spots(members), target, "", inline=True).text
        line = self._line(pairs, self._splicer.dialect.key(*names), body, "\n", names)
        section.pairs[self._trio(pairs if pairs.now or pairs.before else members, len(names))] = line

    def _line(self, members: Versions[Member], key: str, body: str, lead: str, names: Path = ()) -> Line:
        pick = self._splicer.pick
        # A key is written relative to its section, so it is of use only under the same header.
        keys = members.each(lambda member: member.key if not names or _names(member) == names else None)
        leads = members.each(lambda member: member.lead if member.shape.style == "table" else None)
        trail = pick(members.each(lambda member: member.trail))
        return Line(members.now, pick(leads, lead), pick(keys, key) + body, trail)

    def _trio(self, members: Versions[Member], depth: int) -> Trio:
        """A table with no header starts where its first entry does, so the depth tells the two apart."""
        if not members.now and not members.before:
            return Trio(None, next(self._past_the_end), None)
        return Trio(*members.each(lambda member: member.entry.start * 2 * MAX_DEPTH + depth))

    def _statements(self, table: Spot | None) -> Iterator[Member]:
        for member in layout_of(table, self._splicer.dialect).members if table else []:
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
    after, now, before = members
    if not target:
        return True
    if not now or not _is_table(now.spot):
        return _is_header(before)
    pairs = {
        entry.name
        for entry in now.spot.node.entries
        if entry.node.style != "table" or entry.node.start == entry.node.end
    } & target.keys()
    if not _is_header(now):
        return _is_header(before) and (not _is_header(after) or not pairs)
    if _is_header(after) and before and _is_table(before.spot) and not _is_header(before):
        return not pairs <= set[Hashable](before.spot.node.value)  # the change added it, but later keys may rely on it
    return True


def _is_table(spot: Spot | None) -> bool:
    return spot is not None and spot.node.style == "table"


def _is_header(member: Member | None) -> bool:
    return (
        member is not None and _is_table(member.spot) and bool(member.key) and isinstance(member.spot.node.value, dict)
    )


def _spots(members: Versions[Member]) -> Versions[Spot]:
    return members.each(lambda member: member.spot)


def _names(member: Member) -> Path:
    return tuple(key_parts(member.key))


def _rank(section: _Section) -> int:
    return section.rank
