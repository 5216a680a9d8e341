"""Which item of one list became which item of another."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import compress, count
from operator import is_not, ne

from evoundo_engine.harness.equivalence import equivalent, fingerprint
from evoundo_engine.harness.tree import Path, Value, item_id

_MAX_ROUNDS = 12  # of anchoring; each is linear, and real edits need two or three
_LIKENESS = 0.5  # the share of their leaves that two items must have in common, to be one item that was edited
_NEIGHBOURS = 4  # on each side: how many of the items that share a leaf are tried


def align(old: list[Value], new: list[Value]) -> dict[int, int]:
    """Maps positions in `old` to positions in `new`: by content and place, then by id, then by likeness."""
    head = _equal_run(old, new)
    tail = _equal_run(old[head:][::-1], new[head:][::-1])
    middle = _align_middle(old[head : len(old) - tail], new[head : len(new) - tail])
    pairs = dict(enumerate(range(head)))
    pairs.update((head + index, head + middle[index]) for index in sorted(middle))
    pairs.update(zip(range(len(old) - tail, len(old)), range(len(new) - tail, len(new)), strict=True))
    return pairs


def match_in_order(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """Pairs equal items so that none moves. Items that occur once anchor the rest, as in patience diff."""
    pairs: dict[int, int] = {}
    spans = [(range(len(old)), range(len(new)), 0)]
    while spans:
        left, right, rounds = spans.pop()
        first, second = old[left.start : left.stop], new[right.start : right.stop]
        head = _leading(map(ne, first, second), min(len(left), len(right)))
        tail = _leading(map(ne, first[head:][::-1], second[head:][::-1]), min(len(left), len(right)) - head)
        pairs.update(zip(left[:head], right, strict=False))
        pairs.update(zip(left[::-1][:tail], right[::-1], strict=False))
        left, right = left[head : len(left) - tail], right[head : len(right) - tail]
        if left and right and rounds < _MAX_ROUNDS and (anchors := _anchors(old, new, left, right)):
            pairs.update(anchors)
            start, other_start = left.start, right.start
            for stop, other_stop in [*anchors, (left.stop, right.stop)]:
                if start < stop and other_start < other_stop:
                    spans.append((range(start, stop), range(other_start, other_stop), rounds + 1))
                start, other_start = stop + 1, other_stop + 1
    return pairs


def moved(pairs: dict[int, int]) -> set[int]:
    """The fewest old positions whose items must move, for all the others to keep their order."""
    origins = sorted(pairs)
    if (targets := [pairs[index] for index in origins]) == sorted(targets):
        return set()
    tails: list[int] = []
    previous: dict[int, int | None] = {}
    for index in origins:
        length = bisect_left(tails, pairs[index], key=pairs.__getitem__)
        previous[index] = tails[length - 1] if length else None
        tails[length : length + 1] = [index]
    result = set(pairs)
    steady: int | None = tails[-1]
    while steady is not None:
        result.remove(steady)
        steady = previous[steady]
    return result


def pair_by(old: Iterable[tuple[int, Hashable]], new: Iterable[tuple[int, Hashable]]) -> dict[int, int]:
    """Pairs positions that have the same key, first with first. A key of `None` pairs with nothing."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, key in new:
        waiting[key].append(index)
    waiting.pop(None, None)
    return {index: queue.popleft() for index, key in old if (queue := waiting.get(key))}


def _leading(differs: Iterable[bool], length: int) -> int:
    return next(compress(count(), differs), length)


def _equal_run(old: list[Value], new: list[Value]) -> int:
    distinct = compress(count(), map(is_not, old, new))
    return next((index for index in distinct if not equivalent(old[index], new[index])), min(len(old), len(new)))


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable], left: range, right: range) -> list[tuple[int, int]]:
    in_old, in_new = Counter(old[left.start : left.stop]), Counter(new[right.start : right.stop])
    once = {new[index]: index for index in right if in_new[new[index]] == 1}
    pairs = {index: once[old[index]] for index in left if old[index] in once and in_old[old[index]] == 1}
    pairs = pairs or pair_by(((index, old[index]) for index in left), ((index, new[index]) for index in right))
    shifted = moved(pairs)
    return [pair for pair in pairs.items() if pair[0] not in shifted]


def _align_middle(old: list[Value], new: list[Value]) -> dict[int, int]:
    if not old or not new:
        return {}
    old_prints, new_prints = list(map(fingerprint, old)), list(map(fingerprint, new))
    pairs = match_in_order(old_prints, new_prints)

    def unpaired(
        old_key: Callable[[int], Value], new_key: Callable[[int], Value]
    ) -> tuple[list[tuple[int, Value]], list[tuple[int, Value]]]:
        taken = set(pairs.values())
        return (
            [(index, old_key(index)) for index in range(len(old)) if index not in pairs],
            [(index, new_key(index)) for index in range(len(new)) if index not in taken],
        )

    pairs |= pair_by(*unpaired(old_prints.__getitem__, new_prints.__getitem__))
    pairs |= pair_by(*unpaired(lambda index: item_id(old[index]), lambda index: item_id(new[index])))
    pairs |= _pair_alike(*unpaired(lambda index: _traits(old[index]), lambda index: _traits(new[index])))
    return pairs


def _pair_alike(old: list[tuple[int, set[Hashable]]], new: list[tuple[int, set[Hashable]]]) -> dict[int, int]:
    """Pairs the most alike first. Only items that share a rare leaf and lie near are tried, to keep this linear."""
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for rank, (_, traits) in enumerate(new):
        for trait in traits:
            holders[trait].append(rank)
    candidates = []
    for rank, (index, traits) in enumerate(old):
        near: set[int] = set()
        for group in sorted(filter(None, map(holders.get, traits)), key=lambda group: (len(group), group[0]))[:3]:
            middle = bisect_left(group, rank)
            near.update(group[max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS])
        for other_rank in near:
            other, other_traits = new[other_rank]
            likeness = 2 * len(traits & other_traits) / (len(traits) + len(other_traits))
            if likeness >= _LIKENESS:
                candidates.append((-likeness, abs(rank - other_rank), index, other))
    pairs: dict[int, int] = {}
    taken = set()
    for _, _, index, other in sorted(candidates):
        if index not in pairs and other not in taken:
            pairs[index] = other
            taken.add(other)
    return pairs


def _traits(item: Value) -> set[Hashable]:
    """What an item with no id is known by. Items with different names have nothing in common."""
    if not isinstance(item, dict | list) or item_id(item) is not None:
        return set()
    if isinstance(item, list):
        return set(_leaves(item, ()))
    return set(_leaves(item, (fingerprint(item.get("id", item.get("name"))),)))


def _leaves(value: Value, path: Path) -> Iterator[Hashable]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _leaves(child, (*path, key))
    elif isinstance(value, list):
        for child in value:
            yield from _leaves(child, (*path, None))
    else:
        yield path, fingerprint(value)
