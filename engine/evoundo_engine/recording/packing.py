"""Stores each large value of a case once, however many trials and steps carry it."""

from collections.abc import Callable
from hashlib import blake2b
from typing import Final

import msgspec
from msgspec import structs

from evoundo_engine.harness.tree import ABSENT, Value
from evoundo_engine.language.interpreter import Edit
from evoundo_engine.recording.events import Event, Stepped, Stored, TrialRan

_REFERENCE: Final = "$value"
_LARGE: Final = 120  # bytes of JSON; below that, a line of its own saves nothing


class Packer:
    """Replaces one case's large values with references, and says which to store first."""

    def __init__(self, case: int, first_number: int = 0) -> None:
        self._case = case
        self._first_number = first_number
        self._numbers: dict[bytes, int] = {}

    def pack(self, events: list[Event]) -> list[Event]:
        stored: list[Event] = []
        packed: dict[int, Value] = {}  # by identity, since steps pass the same objects along

        def pack_value(value: Value) -> Value:
            if id(value) not in packed:
                packed[id(value)] = self._reference(value, stored)
            return packed[id(value)]

        events = [_with_values(event, pack_value) for event in events]
        return stored + events

    def _reference(self, value: Value, stored: list[Event]) -> Value:
        if not isinstance(value, str | dict | list):
            return value
        encoded = msgspec.json.encode(value)
        # A user's value that looks like a reference is stored too, so it is never taken for one.
        if len(encoded) < _LARGE and not _is_reference(value):
            return value
        digest = blake2b(encoded).digest()
        if digest not in self._numbers:
            self._numbers[digest] = self._first_number + len(self._numbers)
            stored.append(Stored(self._case, value))
        return {_REFERENCE: self._numbers[digest]}


def unpack[E: Event](event: E, load: Callable[[int], Value]) -> E:
    return _with_values(event, lambda value: load(value[_REFERENCE]) if _is_reference(value) else value)


def _is_reference(value: Value) -> bool:
    return type(value) is dict and _REFERENCE in value


def _with_values[E: Event](event: E, convert: Callable[[Value], Value]) -> E:
    def edits(items: list[Edit]) -> list[Edit]:
        return [Edit(edit.path, convert(edit.old), convert(edit.new)) for edit in items]

    if isinstance(event, Stepped):
        slot = event.step.captured
        if slot and slot.value is not ABSENT:
            slot = structs.replace(slot, value=convert(slot.value))
        return structs.replace(event, step=structs.replace(event.step, edits=edits(event.step.edits), captured=slot))
    if isinstance(event, TrialRan):
        residuals = [
            structs.replace(each, before=convert(each.before), recovered=convert(each.recovered))
            for each in event.residuals
        ]
        return structs.replace(event, setup=edits(event.setup), residuals=residuals)
    return event
