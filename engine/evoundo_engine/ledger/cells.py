"""A version of a file as cells of the modelled state, in the shapes that their surfaces need."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256

from evoundo_engine.harness.tree import ABSENT, Opaque, Path, Value, item_id
from evoundo_engine.language.surfaces import SURFACES, Cell
from evoundo_engine.ledger.files import File
from evoundo_engine.ledger.scope import as_text
from evoundo_engine.ledger.trees import Addresses

_NAMING_KEYS = ("name", "import", "matcher")


def setting_cells(addresses: Addresses, tree: dict[str, Value]) -> dict[Cell, Value]:
    cells: dict[Cell, Value] = {}
    for path, value in _members(addresses, tree):
        cell = tuple(map(str, addresses.of(path)))
        if cell in cells:  # a server named "tools", beside the key of that name
            cell = ("config", ".".join(map(str, path)))
        cells[cell] = _shaped(cell[0], _plain(value))
    return cells


def whole_text(file: File) -> Value:
    """The text of the file's own cell."""
    if file.data is None:
        return f"<{file.unkept}: {file.stamp}>" if file.unkept else ABSENT
    text = file.text
    return f"<{len(file.data):,} bytes, SHA-256 {sha256(file.data).hexdigest()[:16]}>" if text is None else text


def _members(addresses: Addresses, tree: dict[str, Value]) -> Iterator[tuple[Path, Value]]:
    for key, value in tree.items():
        if key in addresses.profile.groups and isinstance(value, dict):
            yield from (((key, name), member) for name, member in value.items())
        else:
            yield (key,), value


def _shaped(surface: str, value: Value) -> Value:
    match SURFACES[surface].holds:
        case "text" if not isinstance(value, str):
            return json.dumps(value)
        case "object":
            return _as_object(value)
        case "sequence":
            return list(_identified(value if isinstance(value, list) else [value]))
    return value


def _identified(items: list[Value]) -> Iterator[dict[str, Value]]:
    """Real hooks have no ids, so each gets one from its content, which it keeps when others come and go."""
    seen: Counter[str] = Counter()
    for item in items:
        fields = _as_object(item)
        label = next((fields[key] for key in _NAMING_KEYS if isinstance(fields.get(key), str)), "") or "entry"
        name = item_id(item) or f"{label} {sha256(json.dumps(item, sort_keys=True).encode()).hexdigest()[:6]}"
        seen[name] += 1
        yield {**fields, "id": name if seen[name] == 1 else f"{name} #{seen[name]}"}


def _as_object(value: Value) -> dict[str, Value]:
    return value if isinstance(value, dict) else {"value": value}


def _plain(value: Value) -> Value:
    """What JSON can hold."""
    if isinstance(value, dict):
        return {as_text(str(key)): _plain(child) for key, child in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, str):
        return value if value.isascii() else as_text(value)
    return str(value) if isinstance(value, Opaque) or (isinstance(value, float) and not math.isfinite(value)) else value
