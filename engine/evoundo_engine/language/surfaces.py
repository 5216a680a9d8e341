"""The eight surfaces of a harness, the cells that they divide into, and what equivalence ignores in them."""

from typing import Final, Literal, NamedTuple

from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.tree import ABSENT, Path, Value

type Language = Literal["L0", "L1"]
type State = dict[str, Value]

# What one capture stores: a map's entry, the middleware chain, or one event's listeners.
type Cell = tuple[str, ...]


class Surface(NamedTuple):
    language: Language
    holds: Literal["any", "text", "object", "sequence"]  # in each cell


SURFACES: Final = {
    "config": Surface("L0", "any"),
    "prompts": Surface("L0", "text"),
    "routing": Surface("L0", "any"),
    "tools": Surface("L0", "object"),
    "files": Surface("L1", "text"),
    "resources": Surface("L1", "object"),
    "middleware": Surface("L1", "sequence"),
    "listeners": Surface("L1", "sequence"),
}
L0_SURFACES: Final = frozenset(name for name, surface in SURFACES.items() if surface.language == "L0")
SEQUENCE_SURFACES: Final = frozenset(name for name, surface in SURFACES.items() if surface.holds == "sequence")


def speaks(language: Language, surface: str) -> bool:
    return language == "L1" or surface in L0_SURFACES


def is_entry(path: Path) -> bool:
    """Whether `path` is as deep as an operation can name: a map's entry, or a sequence's element."""
    return len(path) >= (3 if path[:1] == ("listeners",) else 2)


def observed(path: Path, value: Value) -> Value:
    """The value at `path` in one canonical form, without what equivalence ignores."""
    match path:
        case ():
            return {name: observed((name,), value.get(name, ABSENT)) for name in SURFACES}
        case ("middleware",) | ("listeners", _):
            return [] if value is ABSENT else value
        case (_,) if value is ABSENT:
            return {}
        case ("listeners",) if isinstance(value, dict):
            return {event: entries for event, entries in value.items() if entries != []}
        case ("resources",) if isinstance(value, dict):
            return {key: observed(("resources", key), resource) for key, resource in value.items()}
        case ("resources", _) if isinstance(value, dict):
            return {field: content for field, content in value.items() if field != "handle"}
        case ("resources", _, "handle", *_):
            return ABSENT
    return value


def same(path: Path, first: Value, second: Value) -> bool:
    """Typed observational equivalence, of two values kept at `path` in a harness."""
    return first is second or equivalent(observed(path, first), observed(path, second))
