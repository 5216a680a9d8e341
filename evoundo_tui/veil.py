"""Users' values on their way to a screen: masked until the user reveals them, at a cost that follows what is seen."""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from msgspec import structs

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.masking import MASK, Masker
from evoundo_engine.harness.preview import preview
from evoundo_engine.harness.tree import ABSENT, Path, Value, item_id, lookup
from evoundo_engine.language.behaviours import Operation

_WIDEST: Final = 240  # characters of a value on one row
_MARGIN: Final = 400  # more are masked, and then dropped, so that no secret is cut before it is found
_GLIMPSED_VALUES: Final = 60  # fill the widest row
_REMEMBERED: Final = 4096
_ENTRIES_A_TURN: Final = 100


class Veil:
    def __init__(self) -> None:
        self.revealed = False
        self._masker = Masker()
        self._previews: dict[tuple[int, Path], tuple[Value, str]] = {}  # holds each value, so its id is not reused

    def learn(self, value: object, path: Path = ()) -> None:
        """Notes the secrets in `value`, to know them again under an innocent name."""
        self._masker.mask(value, path)
        self._previews.clear()

    def learn_gradually(self, tree: Value, path: Path = ()) -> Iterator[None]:
        """The same, a part at each turn, so that the caller can pause."""
        if isinstance(tree, dict) and (len(path) < 2 or "value" not in tree):  # or its neighbour may name the value
            entries = iter(tree.items())
            while part := dict(islice(entries, _ENTRIES_A_TURN)):
                for key in [key for key, child in part.items() if isinstance(child, dict | list)]:
                    yield from self.learn_gradually(part.pop(key), (*path, key))
                self.learn(part, path)
                yield
        elif isinstance(tree, list):
            for start in range(0, len(tree), _ENTRIES_A_TURN):
                self.learn(tree[max(start - 1, 0) : start + _ENTRIES_A_TURN], path)  # with the flag before the first
                yield
        else:
            self.learn(tree, path)
            yield

    def mask[T](self, value: T, path: Path = ()) -> T:
        """All of a tree, a text or a struct, which is kept at `path`."""
        return value if self.revealed else self._masker.mask(value, path)

    def address(self, path: Path) -> str:
        return format_address(self.mask(path))

    def preview(self, value: Value, path: Path = ()) -> str:
        """The start of `value` on one line. A sequence shows as its ids."""
        if self.revealed:
            return _one_line(value)
        if (id(value), path) not in self._previews:
            if len(self._previews) > _REMEMBERED:
                self._previews.clear()
            self._previews[id(value), path] = value, _one_line(self._start_of(value, path))
        return self._previews[id(value), path][1]

    def arguments(self, operation: Operation) -> str:
        if hasattr(operation, "value") and not self.revealed:
            operation = structs.replace(operation, value=self._start_of(operation.value, operation.path))
        return self.mask(operation).arguments(_WIDEST)

    def preview_within(self, parent: Value, path: Path) -> str:
        value = lookup(parent, path[-1:])
        if isinstance(value, dict | list) or (isinstance(value, str) and len(value) > _WIDEST):
            return self.preview(value, path)
        return _one_line(self.within(parent, path))

    def within(self, parent: Value, path: Path) -> Value:
        """The value at `path`, masked with the help of its neighbours in `parent`, such as the flag before it."""
        key = path[-1]
        value = lookup(parent, (key,))
        if value is ABSENT or isinstance(value, dict | list):
            return value if value is ABSENT else self.mask(value, path)
        if isinstance(parent, list) and isinstance(key, int):
            return self.mask(parent[max(key - 1, 0) : key + 1], path[:-1])[-1]
        names = {name: parent[name] for name in ("key", "name") if isinstance(parent.get(name), str) and name != key}
        return list(self.mask(names | {key: value}, path[:-1]).values())[-1]

    def _start_of(self, value: Value, path: Path) -> Value:
        shown = self._masker.mask(_glimpse(value, [_GLIMPSED_VALUES]), path)
        if isinstance(value, str) and len(value) > _WIDEST + _MARGIN:
            return shown[: max(len(shown) - _MARGIN, len(MASK))] + "…"
        return shown


def _one_line(value: Value) -> str:
    if isinstance(value, list) and value and all(map(item_id, value[:_GLIMPSED_VALUES])):
        return " › ".join(item["id"] for item in value[:_GLIMPSED_VALUES])
    return preview(value, _WIDEST)


def _glimpse(value: Value, budget: list[int]) -> Value:
    """As much of `value` as one row could show."""
    budget[0] -= 1
    if isinstance(value, str):
        return value[: _WIDEST + _MARGIN]
    if isinstance(value, dict):
        return {key: _glimpse(child, budget) for key, child in _first(value, budget)}
    if isinstance(value, list):
        return [_glimpse(item, budget) for item in value[: max(budget[0], 0)]]
    return value


def _first(mapping: dict[str, Value], budget: list[int]) -> list[tuple[str, Value]]:
    """An item always keeps its id, and the name of its value."""
    names = [(name, mapping[name]) for name in ("id", "key", "name") if isinstance(mapping.get(name), str)]
    return [*islice(mapping.items(), max(budget[0], 0)), *names]
