"""When two values are the same. Python's `==` will not do: it takes `1`, `1.0` and `True` as equal."""

from collections.abc import Hashable

from evoundo_engine.harness.tree import Value


def equivalent(first: Value, second: Value) -> bool:
    """Key order is ignored. Types, the order of lists, and `null` against absent all count."""
    if first is second:
        return True
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(map(equivalent, first.values(), map(second.get, first)))
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(equivalent, first, second))
    return type(first) is type(second) and bool(first == second or (first != first and second != second))


def fingerprint(value: Value) -> Hashable:
    """A key that two values share just when they are equivalent."""
    if type(value) is str:
        return value
    if isinstance(value, dict):
        return frozenset(zip(value, map(fingerprint, value.values()), strict=True))
    if isinstance(value, list):
        return (list, *map(fingerprint, value))
    kind: object = type(value)
    return (kind, value if value == value else "nan")
