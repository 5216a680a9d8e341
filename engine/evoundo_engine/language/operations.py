"""Every operation. Its name, fields, JSON Schema, language, effects and execution all follow from its class here."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Final

from msgspec import Meta

from evoundo_engine.harness.tree import ABSENT, Value, lookup
from evoundo_engine.language.behaviours import (
    Append,
    ByEvent,
    Capture,
    Change,
    Columns,
    Delete,
    ElementChange,
    EntryCapture,
    EntryRestore,
    Increment,
    Insert,
    Operation,
    Remove,
    Rename,
    Restore,
    Set,
    Slots,
)
from evoundo_engine.language.surfaces import Cell

type Index = Annotated[int, Meta(ge=0)]
type Object = dict[str, Any]


class SetConfig(Set):
    surface = "config"


class DeleteConfig(Delete):
    surface = "config"


class IncrementConfig(Increment):
    surface = "config"


class CaptureConfig(EntryCapture):
    surface = "config"


class RestoreConfig(EntryRestore):
    surface = "config"


class SetPrompt(Set):
    surface = "prompts"
    value: str


class AppendPrompt(Append):
    surface = "prompts"


class DeletePrompt(Delete):
    surface = "prompts"


class CapturePrompt(EntryCapture):
    surface = "prompts"


class RestorePrompt(EntryRestore):
    surface = "prompts"


class SetRouting(Set):
    surface = "routing"


class DeleteRouting(Delete):
    surface = "routing"


class CaptureRouting(EntryCapture):
    surface = "routing"


class RestoreRouting(EntryRestore):
    surface = "routing"


class RegisterTool(Set):
    surface = "tools"
    value: Object


class UnregisterTool(Delete):
    surface = "tools"


class RenameTool(Rename):
    surface = "tools"


class CaptureTool(EntryCapture):
    surface = "tools"


class RestoreTool(EntryRestore):
    surface = "tools"


class WriteFile(Set):
    surface = "files"
    value: str


class AppendFile(Append):
    surface = "files"


class DeleteFile(Delete):
    surface = "files"


class MoveFile(Rename):
    surface = "files"


class CaptureFile(EntryCapture):
    surface = "files"


class RestoreFile(EntryRestore):
    surface = "files"


class OpenSocket(Set):
    surface = "resources"
    value: Object


class ReleaseSocket(Delete):
    surface = "resources"


class CaptureResource(EntryCapture):
    surface = "resources"


class RestoreResource(EntryRestore):
    surface = "resources"


class InsertMiddleware(Insert, kw_only=True):
    surface = "middleware"
    index: Index | None = None

    def edit(self, old: Value) -> Value:
        return self.placed(old, self.element, self.index)


class RemoveMiddleware(Remove):
    surface = "middleware"


class MoveMiddleware(ElementChange, kw_only=True):
    surface = "middleware"
    index: Index

    def edit(self, old: Value) -> Value:
        element = lookup(old, (self.key,))
        return old if element is ABSENT else self.placed(old, element, self.index)


class CaptureMiddleware(Capture):
    surface = "middleware"


class RestoreMiddleware(Restore):
    surface = "middleware"


class RegisterListener(ByEvent, Insert):
    event: str

    def edit(self, old: Value) -> Value:
        return self.placed(old, self.element, None)


class UnregisterListener(ByEvent, Remove):
    event: str


class ClearListeners(ByEvent, Change):
    event: str

    def edit(self, old: Value) -> Value:
        return ABSENT


class CaptureListeners(ByEvent, Capture):
    event: str


class RestoreListeners(ByEvent, Restore):
    event: str


class CallExternal(Operation):
    """Something outside the harness, such as a sent email. It writes no cell, and nothing takes it back."""

    surface = "outside"
    key: str

    @property
    def cells(self) -> tuple[Cell, ...]:
        return ()

    def run(self, columns: Columns, slots: Slots) -> None:
        pass


OPERATIONS: Final[dict[str, type[Operation]]] = {
    str(kind.__struct_config__.tag): kind
    for kind in list(globals().values())
    if isinstance(kind, type) and issubclass(kind, Operation) and kind.__module__ == __name__
}


def operations_of(*bases: type[Operation]) -> list[type[Operation]]:
    return [kind for kind in OPERATIONS.values() if issubclass(kind, bases)]


# What each program may hold. msgspec needs the union of the concrete classes; a type checker, only their bases.
if TYPE_CHECKING:
    type MutationStep = Change | CallExternal
    type WitnessStep = Capture
    type RecoveryStep = Change | Restore
else:
    MutationStep = reduce(or_, operations_of(Change, CallExternal))
    WitnessStep = reduce(or_, operations_of(Capture))
    RecoveryStep = reduce(or_, operations_of(Change, Restore))
