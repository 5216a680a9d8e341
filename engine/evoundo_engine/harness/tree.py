"""The one shape of state: dicts and lists over leaves, reached by paths.

A leaf is anything else that is hashable, and equals another of its exact type. Trees are never changed in place, so
versions share all that they have in common, and `is` settles most comparisons.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Final

from msgspec import UNSET, Struct

type Value = Any

# In a list, text names the item with that `id`, and a number is a position.
type Path = tuple[Hashable, ...]

# Stands where there is no value, which is not `null`. msgspec leaves such a field out when it encodes.
ABSENT: Final[Value] = UNSET


class Opaque(Struct, frozen=True):
    """A leaf that JSON has no form for, such as a date, a tagged YAML value or a file's digest."""

    kind: str
    text: str

    def __str__(self) -> str:
        return f"<{self.kind} {self.text}>"


def item_id(item: Value) -> str | None:
    name = item.get("id") if isinstance(item, dict) else None
    return name if isinstance(name, str) else None


def item_keys(items: list[Value]) -> list[str | int]:
    """How a path names each item: by its id where no other item shares it, and otherwise by position."""
    ids = [item_id(item) for item in items]
    seen: set[str | None] = set()
    shared: set[str | None] = {None}
    for name in ids:
        (shared if name in seen else seen).add(name)
    return [index if name is None or name in shared else name for index, name in enumerate(ids)]


def children(node: Value) -> Iterator[tuple[Hashable, Value]]:
    """Each value directly beneath `node`, with the key that a path names it by."""
    if isinstance(node, dict):
        yield from node.items()
    elif isinstance(node, list):
        yield from zip(item_keys(node), node, strict=True)


def lookup(tree: Value, path: Path) -> Value:
    """The value at `path`, or `ABSENT`."""
    for key in path:
        if isinstance(tree, dict):
            tree = tree.get(key, ABSENT)
        elif isinstance(tree, list) and (index := _position(tree, key)) < len(tree):
            tree = tree[index]
        else:
            return ABSENT
    return tree


def updated(tree: Value, writes: Iterable[tuple[Path, Value]]) -> Value:
    """`tree` with each value put at its path, where `ABSENT` removes. A container is copied at most once."""
    root = {0: tree}
    copies: dict[int, Value] = {}  # holds each copy, so that its id is not reused
    for path, value in writes:
        node: Value = root
        *parents, last = (0, *path)
        for key in parents:
            child = lookup(node, (key,))
            if id(child) not in copies:
                if child is ABSENT and value is ABSENT:
                    break
                child = child.copy() if isinstance(child, dict | list) else {}
                copies[id(child)] = child
                _put(node, key, child)
            node = child
        else:
            _put(node, last, value)
    return root.get(0, ABSENT)


def overlaps(first: Path, second: Path) -> bool:
    """Whether one path is the other, or lies beneath it."""
    return first[: len(second)] == second[: len(first)]


def _position(items: list[Value], key: Hashable) -> int:
    """Where `key` is in `items`, or a position past the end."""
    if isinstance(key, int):
        return key
    return next((index for index, item in enumerate(items) if item_id(item) == key), len(items))


def _put(node: Value, key: Hashable, value: Value) -> None:
    if isinstance(node, list):
        index = _position(node, key)
        node[index : index + 1] = [] if value is ABSENT else [value]
    elif value is ABSENT:
        node.pop(key, None)
    else:
        node[key] = value
