"""Which item of one list became which item of another."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Hashable

from evoundo_engine.harness.equivalence import fingerprint
from evoundo_engine.harness.tree import Value, item_id


def align(old: list[Value], new: list[Value]) -> dict[int, int]:
    """Maps positions in `old` to positions in `new`: by id where items have one, else by content and occurrence."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, item in enumerate(new):
        waiting[_identity(item)].append(index)
    return {index: queue.popleft() for index, item in enumerate(old) if (queue := waiting.get(_identity(item)))}


def moved(pairs: dict[int, int]) -> set[int]:
    """The fewest old positions whose items must move, for all the others to keep their order."""
    tails: list[int] = []
    previous: dict[int, int | None] = {}
    for index in sorted(pairs):
        length = bisect_left(tails, pairs[index], key=pairs.__getitem__)
        previous[index] = tails[length - 1] if length else None
        tails[length : length + 1] = [index]
    result = set(pairs)
    steady = tails[-1] if tails else None
    while steady is not None:
        result.remove(steady)
        steady = previous[steady]
    return result


def _identity(item: Value) -> Hashable:
    name = item_id(item)
    return fingerprint(item) if name is None else ("id", name)
