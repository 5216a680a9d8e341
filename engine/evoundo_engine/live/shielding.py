"""Keeps a probe from changing the user's harness by a way round the copy: a closure, or an object that both share."""

import sys
from types import FunctionType, ModuleType
from typing import Any, Final

from evoundo_engine.errors import BadInput
from evoundo_engine.live.locating import Locations
from evoundo_engine.live.shapes import descends_from, record_of
from evoundo_engine.live.snapshot import Sight, Snapshot

_DEPTH: Final = 3  # enough for `app.router.routes`, and short of all that a client can reach
_INERT_MODULES: Final = frozenset({"abc", "builtins", "collections", "contextlib", "types", "typing"})


class Shield:
    def __init__(self, original: Snapshot) -> None:
        self._original = self._watched = original
        self._locations = Locations(original)
        self.unseen = self._locations.by_address(self._locations.unseen())
        self.disturbed: dict[str, Any] = {}  # by address, what was changed within the objects that are shared
        named = [*original.sight.classes, *(item for item, _ in original.sight.objects.values())]
        for depth in range(_DEPTH):
            found = [item for item in self._locations.unseen() if _is_inert(type(item))]
            found = [item for item in found if not depth or not self._is_private(item)]
            if not found:
                break
            named += found
            self._watched = Snapshot(original.root, Sight(named))
            self._locations = Locations(self._watched)
        self._shared = [key for key in self._watched.entries if key not in original.entries]

    def inspect(self, *, wholly: bool) -> bool:
        """Notes what has changed, and returns whether anything has.

        Only the shared objects can sway the next trial, so the harness itself need not be read each time.
        """
        changes = self._watched.changes(None if wholly else self._shared)
        if own := [item for key, (item, _, _) in changes.items() if key in self._original.entries]:
            address = next(iter(self._locations.by_address(own))) or "its top level"
            raise BadInput(
                f"apply or revert changed the harness itself, at {address}, and that was put back. "
                "They are given a copy, and must reach the harness only through their first argument."
            )
        self.disturbed |= self._locations.by_address(item for item, _, _ in changes.values())
        return bool(changes)

    def restore(self, *, wholly: bool = False) -> None:
        changed = True
        try:
            changed = self.inspect(wholly=wholly)
        finally:
            if changed:
                self._watched.restore()

    def _is_private(self, item: Any) -> bool:
        return any(type(key) is str and key.startswith("_") for key in self._locations.path(item)[1:])


def _is_inert(cls: type) -> bool:
    """To rewind a queue, a thread, a socket or the like would do more harm than whatever was done to it."""
    if issubclass(cls, FunctionType | ModuleType) or record_of(cls) is None:
        return False
    packages = {str(base.__module__).partition(".")[0] for base in cls.__mro__}
    return packages & sys.stdlib_module_names <= _INERT_MODULES or descends_from(cls, "logging", "Logger")
