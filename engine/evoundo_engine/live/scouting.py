"""States that are never judged, and only show more of what `apply` touches.

On the user's own state, it can write the value that is there already, or remove what is not there.
"""

from collections.abc import Iterator
from inspect import unwrap
from itertools import islice
from typing import Any, Final

from evoundo_engine.harness.tree import ABSENT, Value
from evoundo_engine.live.grafting import is_open
from evoundo_engine.live.leaves import KIND, SCALARS
from evoundo_engine.live.variants import NAMES, another, emptied

_DEPTH: Final = 3  # a surface, its entries, and their settings
_WIDTH: Final = 50  # the entries of a container that are descended into


def scouts(own: Value, apply: Any) -> Iterator[Value]:
    names = _names_in(apply)
    states = [_scrambled(own, names), *(_emptied_at(own, depth) for depth in range(1, _DEPTH))]
    if names:
        states.append(_seeded(own, names, _DEPTH - 1))
    return (state for state in states if state != own)


def _scrambled(node: Value, names: list[str]) -> Value:
    """With each setting changed. A list's plain items stay, as they are what it holds rather than its settings."""
    if type(node) is list:
        return [_scrambled(item, names) if type(item) is dict else item for item in node]
    if type(node) is dict:
        keys = [key for at, key in enumerate(node) if at < _WIDTH or type(node[key]) in SCALARS or key in names]
        return node | {key: _scrambled(node[key], names) for key in keys if key not in NAMES}
    return node if (other := another(node)) is ABSENT else other


def _emptied_at(node: Value, depth: int) -> Value:
    if type(node) not in (dict, list):
        return node
    if not depth:
        return node if (empty := emptied(node)) is ABSENT else empty
    if type(node) is list:
        return node
    return node | {key: _emptied_at(child, depth - 1) for key, child in islice(node.items(), _WIDTH)}


def _seeded(node: Value, names: list[str], depth: int) -> Value:
    """With an entry for each name in each map, like one that is there."""
    if type(node) is not dict or not depth:
        return node
    seeded = node | {key: _seeded(child, names, depth - 1) for key, child in islice(node.items(), _WIDTH)}
    like = next((child for key, child in node.items() if key is not KIND), "other")
    return dict.fromkeys(names, like) | seeded if is_open(node) else seeded


def _names_in(function: Any) -> list[str]:
    """The words that a function's code spells out, since any of them could be a key."""
    constants = getattr(getattr(unwrap(function), "__code__", None), "co_consts", ())
    words = [word for constant in constants for word in (constant if type(constant) is tuple else [constant])]
    return [word for word in words if type(word) is str and word and " " not in word][:_WIDTH]
