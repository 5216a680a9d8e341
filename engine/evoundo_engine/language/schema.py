"""The JSON Schema of a case, for editors."""

from typing import Any

import msgspec

from evoundo_engine.language.case import Case
from evoundo_engine.language.surfaces import SURFACES

_CELLS: dict[str, dict[str, Any]] = {
    "any": {},
    "text": {"type": "string"},
    "object": {"type": "object"},
    "sequence": {
        "type": "array",
        "items": {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]},
    },
}


def case_schema() -> dict[str, Any]:
    definitions = msgspec.json.schema(Case)["$defs"]
    case = definitions.pop("Case")
    surfaces = {name: {"type": "object", "additionalProperties": _CELLS[each.holds]} for name, each in SURFACES.items()}
    surfaces["middleware"] = _CELLS["sequence"]
    address = {"type": "string", "pattern": rf"^({'|'.join(SURFACES)})(\[.+\])?$"}
    case["properties"]["state"] = {"type": "object", "properties": surfaces, "additionalProperties": False}
    case["properties"]["contract"]["items"] = definitions["Check"]["properties"]["address"] = address
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **case, "$defs": definitions}
