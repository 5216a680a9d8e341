"""A copy of all that a snapshot sees. It shares each other object with the original."""

from types import BuiltinMethodType, MethodType
from typing import Any

from evoundo_engine.live.shapes import Immutable, Record, same_objects
from evoundo_engine.live.snapshot import Sight, Snapshot, write


def copied(original: Snapshot) -> Snapshot:
    entries = original.entries
    twins: dict[int, Any] = {}
    for key, (item, shape, contents) in entries.items():
        if isinstance(shape, Record):
            twins[key] = shape.make(item, contents)  # filled at once, so that it can be hashed
        elif not isinstance(shape, Immutable):
            twins[key] = shape.blank(item)

    def twin_of(item: Any) -> Any:
        if type(item) is MethodType and id(item.__self__) in twins:
            return MethodType(item.__func__, twins[id(item.__self__)])
        if type(item) is BuiltinMethodType and id(item.__self__) in twins:
            return getattr(twins[id(item.__self__)], item.__name__)
        return twins.get(id(item), item)

    pending = [key for key in entries if key not in twins]  # tuples, which are made after what they hold
    while pending:
        item, shape, contents = entries[pending[-1]]
        if inside := [key for key in map(id, contents) if key in entries and key not in twins]:
            pending += inside
        elif (key := pending.pop()) not in twins:
            new = tuple(map(twin_of, contents))
            twins[key] = item if same_objects(new, contents) else shape.make(item, new)

    # A subclass's copy may have made itself new attributes, such as an index. The rest must not stay shared.
    for key, (item, shape, _) in entries.items():
        if shape.has_attributes and twins[key] is not item:
            own = vars(twins[key])
            own.update({name: twin_of(value) for name, value in vars(item).items() if own.get(name, own) is value})

    write((twins[key], shape, tuple(map(twin_of, contents))) for key, (_, shape, contents) in entries.items())
    sight = Sight([*original.sight.classes, *(twins[key] for key in original.sight.objects)])
    return Snapshot(twins[id(original.root)], sight)
