"""The undo that first comes to mind: opposite operations, with values copied from the one state at hand."""

from typing import Any, Final

from evoundo_engine.harness.tree import ABSENT, Value, item_keys, lookup
from evoundo_engine.language.behaviours import Change, Delete, ElementChange, Increment, Insert, Remove, Rename, Set
from evoundo_engine.language.operations import MoveMiddleware, operations_of
from evoundo_engine.language.surfaces import State

_WRITERS: Final[dict[str, Any]] = {kind.surface: kind for kind in operations_of(Set, Insert)}
_REMOVERS: Final[dict[str, Any]] = {kind.surface: kind for kind in operations_of(Delete, Remove)}


def inverse(change: Change, before: State) -> list[Change]:
    """Takes `change` back where it ran on `before`, and maybe nowhere else."""
    old = lookup(before, change.path)
    if isinstance(change, Rename):
        return [type(change)(change.to, change.key)]
    if isinstance(change, Increment):
        return [type(change)(change.key, -change.by)]
    if isinstance(change, ElementChange):
        return [_element_inverse(change, old, lookup(before, change.cell))]
    if change.surface == "listeners":
        return [_insertion(change, element) for element in old or []]
    key = change.cell[1]
    return [_REMOVERS[change.surface](key) if old is ABSENT else _WRITERS[change.surface](key, old)]


def _element_inverse(change: ElementChange, old: Value, sequence: Value) -> Change:
    if old is ABSENT:
        removal: Change = _REMOVERS[change.surface](*change.cell[1:], key=change.key)
        return removal
    if change.surface == "listeners":
        return _insertion(change, old)
    index = item_keys(sequence).index(change.key)
    if isinstance(change, MoveMiddleware):
        return MoveMiddleware(key=change.key, index=index)
    return _insertion(change, old, index=index)


def _insertion(change: Change, element: dict[str, Value], **place: int) -> Change:
    value = {field: content for field, content in element.items() if field != "id"}
    insertion: Change = _WRITERS[change.surface](*change.cell[1:], key=element["id"], value=value, **place)
    return insertion
