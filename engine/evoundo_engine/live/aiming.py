"""Counterfactual states: the user's own, with the places that `apply` touches varied."""

from collections.abc import Hashable, Iterator
from itertools import islice, zip_longest
from random import Random
from typing import Final

from evoundo_engine.harness.diff import Difference, diff
from evoundo_engine.harness.equivalence import equivalent, fingerprint
from evoundo_engine.harness.tree import ABSENT, Path, Value, lookup, updated
from evoundo_engine.live.grafting import is_open, is_required, kind_of
from evoundo_engine.live.leaves import Kind
from evoundo_engine.live.shapes import is_model
from evoundo_engine.live.variants import NAMES, another, edited, emptied
from evoundo_engine.live.view import View

_MAX_SINGLES: Final = 150  # states that vary one place; those that vary all places at once cover the rest
_MAX_NULLS: Final = 30
_MIXTURES: Final = 6
_SAMPLES: Final = 3  # of the values seen at one place


class Aims:
    def __init__(self, own: Value) -> None:
        self._own = own
        self._entries: dict[Path, list[Value]] = {}  # each touched entry of a map, with the values seen there
        self._items: dict[Path, list[Value]] = {}  # each touched list, with the items that were touched
        self._assigned: dict[Path, None] = {}  # the places that were written whole, in order

    def __bool__(self) -> bool:
        return bool(self._entries or self._items)

    def learn(self, before: View, applied: View, *, scouted: bool = False) -> None:
        for difference in diff(before.whole, applied.whole):
            path = difference.path
            if any(self._is_derived(path[:depth]) for depth in range(1, len(path) + 1)):
                continue
            if type(difference.old) is not Kind and type(difference.new) is not Kind:
                self._note(path, self._seen(difference, scouted))
                if not scouted or type(lookup(self._own, path)) not in (dict, list):
                    self._assigned[path] = None
            for depth in range(1, len(path)):
                old, new = lookup(before.whole, path[:depth]), lookup(applied.whole, path[:depth])
                in_list = type(lookup(self._own, path[: depth - 1])) is list
                if not scouted and (in_list or before.origin(old) is not applied.origin(new)):
                    self._note(path[:depth], [old if in_list else new])

    def states(self) -> Iterator[Value]:
        """Each option alone, then one for every place at once, and then mixtures."""
        places = [list(self._entry_options(path, seen)) for path, seen in self._entries.items()]
        places += [list(self._list_options(path, seen)) for path, seen in self._items.items()]
        places = [options for options in map(self._distinct, places) if options]
        rounds = [[option for option in row if option] for row in zip_longest(*places)]
        singles = [[option] for row in rounds for option in row]
        random = Random(0)
        picks = singles if len(singles) <= _MAX_SINGLES else random.sample(singles, _MAX_SINGLES)
        if len(places) > 1:
            picks += [row for row in rounds if len(row) > 1]
            picks += [[random.choice(options) for options in places] for _ in range(_MIXTURES)]
        # Deeper places go first, so that an option for one above them wins.
        return (updated(self._own, sorted(writes, key=lambda write: -len(write[0]))) for writes in picks)

    def nulls(self) -> Iterator[tuple[Value, Value]]:
        """States where an entry holds `None`, each with its twin that lacks the entry: `.get` confuses the two."""
        for path in islice(filter(self._may_be_null, self._assigned), _MAX_NULLS):
            twin = updated(self._own, [(path, ABSENT)]) if is_open(lookup(self._own, path[:-1])) else self._own
            yield updated(self._own, [(path, None)]), twin

    def _may_be_null(self, path: Path) -> bool:
        parent, own = lookup(self._own, path[:-1]), lookup(self._own, path)
        if type(parent) is not dict or own is None or _is_part(path, own) or path[-1] in NAMES:
            return False
        return is_open(parent) or is_model(type(kind_of(parent)[0]))  # a model's annotation has the last word

    def _is_derived(self, path: Path) -> bool:
        parent = lookup(self._own, path[:-1])
        return type(parent) is dict and path[-1] in kind_of(parent)[1].derived

    def _seen(self, difference: Difference, scouted: bool) -> list[Value]:
        if difference.kind == "removed":
            return [difference.old]
        # What a scout's made-up value turned into says nothing that the run on the user's own has not.
        return [] if scouted and difference.path in self._entries else [difference.new]

    def _note(self, path: Path, values: list[Value]) -> None:
        parent = lookup(self._own, path[:-1])
        if type(parent) in (dict, list):
            seen = self._entries.setdefault(path, []) if type(parent) is dict else self._items.setdefault(path[:-1], [])
            for value in values:
                if value is not ABSENT and len(seen) < _SAMPLES and not any(equivalent(value, each) for each in seen):
                    seen.append(value)

    def _entry_options(self, path: Path, seen: list[Value]) -> Iterator[tuple[Path, Value]]:
        parent, own = lookup(self._own, path[:-1]), lookup(self._own, path)
        shape = kind_of(parent)[1]
        required = is_required(parent, path[:-1]) or _is_part(path, own)
        if not required:
            yield path, ABSENT
        like = seen[0] if seen else own
        values = list(seen)
        if shape.keyed:
            values = [edited(like), *seen, edited(own), emptied(like)]
            if type(like) is list and type(own) is not list and not kind_of(like)[1].fixed:
                values += _arrangements(emptied(like), [item for item in like if type(item) is not Kind][:_SAMPLES])
        yield from ((path, value) for value in values if value is not ABSENT)
        neighbour: Hashable = another(path[-1])
        if not required and neighbour is not ABSENT and neighbour not in parent and len(path) > 1:
            yield (*path[:-1], neighbour), like if not is_open(parent) or another(like) is ABSENT else another(like)

    def _list_options(self, path: Path, touched: list[Value]) -> Iterator[tuple[Path, Value]]:
        own = lookup(self._own, path)
        if is_required(own, path):
            for index, item in enumerate(own):
                values = [edited(item), *(each for each in touched if type(each) is type(item))]
                yield from (((*path, index), value) for value in values if value is not ABSENT)
        else:
            yield from ((path, items) for items in _arrangements(own, touched))

    def _distinct(self, options: list[tuple[Path, Value]]) -> list[tuple[Path, Value]]:
        by_print = {(path, fingerprint(value)): (path, value) for path, value in options}
        return [(path, value) for path, value in by_print.values() if not equivalent(value, lookup(self._own, path))]


def _is_part(path: Path, own: Value) -> bool:
    """A whole part of the harness, such as its tools, is always there."""
    return len(path) == 1 and type(own) in (dict, list)


def _arrangements(own: list[Value], touched: list[Value]) -> Iterator[list[Value]]:
    """Lists in which each touched item is missing, present, repeated or different, among other items."""
    items, mark = [item for item in own if type(item) is not Kind], emptied(own)
    first, last = (
        next(([other] for item in (*items[:1], *touched) if (other := another(item, number)) is not ABSENT), [])
        for number in (1, 2)
    )
    lists = [[*first, *items, *last], [*items, *last], [*first, *items], items[::-1], []]
    for item in touched:
        rest = [each for each in items if not _is_same_one(each, item)]
        lists += [[item, *rest, *last], [*first, *rest, item], rest]
        if type(item) is not dict or item.keys().isdisjoint(NAMES):  # no two may have one name
            lists.append([item, *rest, *last, item])
        if (different := edited(item)) is not ABSENT:
            lists.append([*first, different, *rest, *last])
    return ([*each, *mark] for each in lists)


def _is_same_one(first: Value, second: Value) -> bool:
    if type(first) is dict and type(second) is dict and "id" in first:
        return equivalent(first["id"], second.get("id", ABSENT))
    return equivalent(first, second)
