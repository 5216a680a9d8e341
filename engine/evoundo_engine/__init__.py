"""Check, explain and repair the undo of an agent's changes to its own harness."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evoundo_engine.errors import BadInput as BadInput
    from evoundo_engine.errors import Conflict as Conflict

# Names load on first use, so that a command pays only for what it runs.
_MODULES = {
    "BadInput": "errors",
    "Conflict": "errors",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return value
