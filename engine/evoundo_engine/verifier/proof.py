"""Decides whether a round trip holds on every state, without trying any. docs/verification.md has the argument."""

from collections.abc import Iterable

from evoundo_engine.harness.tree import Value, lookup, updated
from evoundo_engine.language.behaviours import Capture, Change, Delete, ElementChange, Operation, Rename, Restore
from evoundo_engine.language.surfaces import SEQUENCE_SURFACES, SURFACES, Cell, State

# What a cell holds, whatever the state. Either the first present of some original cells, where none means absent; or
# the change that, since the cell's last restore, first made it forget something about the original.
type Content = tuple[Cell, ...] | Change

_PLACEHOLDERS: dict[str, Value] = {"any": "earlier value", "text": "earlier text", "object": {"earlier": True}}


def unrestored_cells(operations: Iterable[Operation]) -> dict[Cell, Content]:
    """The cells that fail to end as themselves on some state, with what they end as."""
    contents: dict[Cell, Content] = {}
    slots: dict[str, Cell] = {}
    for operation in operations:
        if isinstance(operation, Capture):
            slots[operation.slot] = operation.cell
        elif isinstance(operation, Restore):
            contents[operation.cell] = (slots[operation.slot],)
        elif isinstance(operation, Delete):
            contents[operation.cell] = ()
        elif isinstance(operation, Rename):
            source, target = operation.cells
            if source != target:
                contents[target] = _first_of(contents.get(source, (source,)), contents.get(target, (target,)))
                contents[source] = ()
        elif isinstance(operation, Change) and not isinstance(contents.get(operation.cell), Change):
            contents[operation.cell] = operation
    return {cell: content for cell, content in contents.items() if content != (cell,)}


def suspect_states(cell: Cell, content: Content, own: State) -> list[State]:
    """States of which at least one fails. Each comes after all of its parts, so the first that fails is minimal."""
    fillings: list[tuple[Cell, Value]]
    if cell[0] not in SEQUENCE_SURFACES:
        origins = content if isinstance(content, tuple) else ()
        fillings = [(each, _placeholder(each, own)) for each in (cell, *origins)]
    elif isinstance(content, ElementChange):
        named, other = {"id": content.key}, {"id": "another" if content.key == "other" else "other"}
        fillings = [(cell, sequence) for sequence in ([named], [other], [named, other], [other, named])]
    else:
        fillings = [(cell, [{"id": "other"}])]
    return [{}, *(updated({}, [filling]) for filling in fillings)]


def _first_of(preferred: Content, fallback: Content) -> Content:
    if isinstance(preferred, Change):
        return preferred
    if isinstance(fallback, Change):
        return fallback
    # Two distinct origins already show that the cell is not just itself, so more need not be kept.
    return tuple(dict.fromkeys(preferred + fallback))[:2]


def _placeholder(cell: Cell, own: State) -> Value:
    """Any value will do. It is made up, so that a counterexample holds no secret, but of the kind that is there."""
    value = lookup(own, cell)
    if type(value) in (bool, int, float):
        return type(value)(1)
    return _PLACEHOLDERS[SURFACES[cell[0]].holds]
