"""What a model may write, from the definitions that the interpreter runs: as a JSON Schema, and as a list to read."""

from functools import cache
from typing import Any, get_args

from msgspec import json, structs

from evoundo_engine.language.behaviours import Change, Operation
from evoundo_engine.language.operations import OPERATIONS, MutationStep, RecoveryStep, WitnessStep
from evoundo_engine.language.surfaces import SURFACES, Language, speaks

_NAMES = {kind: name for name, kind in OPERATIONS.items()}


@cache
def reply_schema(language: Language, proposing: bool) -> dict[str, Any]:
    """It has no `$ref` and no rare keyword, which the engines behind constrained decoding ignore or refuse."""
    parts = {"mutation": _program(get_args(MutationStep)) | {"minItems": 1}} if proposing else {}
    for name, steps in (("witness", WitnessStep), ("recovery", RecoveryStep)):
        parts[name] = _program([kind for kind in get_args(steps) if speaks(language, kind.surface)])
    parts["contract"] = {"type": "array", "items": {"type": "string"}}
    return _object(parts, list(parts))


@cache
def operation_list(language: Language, proposing: bool) -> str:
    """A line for each surface. A proposed mutation may change a surface that the language cannot restore."""
    lines = []
    for surface in SURFACES:
        kinds = [kind for kind in OPERATIONS.values() if kind.surface == surface]
        if kinds := [kind for kind in kinds if speaks(language, surface) or (proposing and issubclass(kind, Change))]:
            lines.append(f"{surface}: {', '.join(map(_signature, kinds))}")
    return "\n".join(lines)


def _signature(kind: type[Operation]) -> str:
    return f"{_NAMES[kind]}({', '.join(field.name + '?' * (not field.required) for field in structs.fields(kind))})"


def _program(kinds: Any) -> dict[str, Any]:
    return {"type": "array", "items": {"anyOf": [_operation(kind) for kind in kinds]}}


def _operation(kind: type[Operation]) -> dict[str, Any]:
    definition = json.schema(kind)["$defs"][kind.__name__]
    fields = {
        name: {keyword: value for keyword, value in field.items() if keyword != "default"}
        for name, field in definition["properties"].items()
    }
    if "slot" in fields:
        fields["slot"]["minLength"] = 1  # or small models leave it empty
    return _object(fields, definition["required"])


def _object(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
