"""Turns plain data into a case, or says exactly which field is wrong."""

import math
from typing import Any, Final, get_args

import msgspec
from msgspec import Struct, structs

from evoundo_engine.documents.nodes import MAX_DEPTH
from evoundo_engine.errors import BadInput, did_you_mean
from evoundo_engine.harness.address import format_address, parse_address
from evoundo_engine.harness.preview import preview
from evoundo_engine.harness.tree import ABSENT, Opaque, Path, Value
from evoundo_engine.language.behaviours import Append, ElementChange, Operation
from evoundo_engine.language.case import Case, Check, Programs
from evoundo_engine.language.operations import OPERATIONS, MutationStep, RecoveryStep, WitnessStep
from evoundo_engine.language.surfaces import SURFACES

MAX_OPERATIONS: Final = 10_000  # in one program
MAX_REWRITES: Final = 1_000  # appends and sequence changes in one program: each copies what the others have grown
MAX_DIGITS: Final = 4_000  # Python prints no integer past 4,300 digits, and increments must stay below that
_INTEGER_BOUND: Final = 10**MAX_DIGITS

_PROGRAMS: Final = {
    "mutation": (get_args(MutationStep), "changes"),
    "witness": (get_args(WitnessStep), "captures"),
    "recovery": (get_args(RecoveryStep), "restores, and changes other than call_external"),
}
_CELL_TYPES: Final = {"any": (object, ""), "text": (str, "text"), "object": (dict, "an object")}


class BadField(BadInput):
    """A mistake at `path` in the data. Whoever read the data adds the file and the line."""

    def __init__(self, path: Path, problem: str, value: Value = ABSENT, kept_at: Path = ()) -> None:
        from evoundo_engine.harness.masking import Masker

        self.path = path
        found = "" if value is ABSENT else f" is {preview(Masker().mask(value, kept_at or path))}"
        super().__init__(f"{_field_name(path)}{found}: {problem}")


def case_from_data(data: Value, *, needs_mutation: bool = True) -> Case:
    """Checks a case that is given as dicts and lists. A task for a model to solve does not need a mutation."""
    fields = _parts(data)
    if not needs_mutation:
        fields.setdefault("mutation", [])
    if "state" in fields:
        fields["state"] = _state(fields["state"])
    if "goal" in fields:
        fields["goal"] = [_check(item, path) for path, item in _items(fields["goal"], ("goal",))]
    return _build(Case, fields, ())


def programs_from_data(data: Value) -> Programs:
    """Checks a witness, a recovery and a contract, such as a model's reply or a user's edit."""
    return _build(Programs, _parts(data), ())


def _parts(data: Value) -> dict[str, Any]:
    _require(data, dict, "one object. A .jsonl file holds several, one on each line", ())
    _require_json(data, ())
    fields = _without_nulls(data)
    for name in [name for name in fields if name in _PROGRAMS]:
        fields[name] = _program(fields[name], name)
    for path, address in _items(fields.get("contract", []), ("contract",)):
        _address(address, path)
    return fields


def _without_nulls(data: dict[str, Any]) -> dict[str, Any]:
    """A heading with nothing under it is `null` in YAML, and means that the part is missing."""
    return {name: value for name, value in data.items() if value is not None}


def _require_json(value: Value, path: Path) -> None:
    if isinstance(value, dict | list):
        if len(path) >= MAX_DEPTH:
            raise BadField(path[:3], f"it nests deeper than the limit of {MAX_DEPTH} levels.")
        if isinstance(value, dict):
            for key in value:
                _require(key, str, "text as a key. Put it in quotes", (*path, key))
                _require_json(key, path)
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if type(child) is not str or not child.isascii():
                _require_json(child, (*path, key))
    elif isinstance(value, str):
        try:
            value.encode()
        except UnicodeEncodeError:
            raise BadField(path, "it holds half of a surrogate pair, which is not text.") from None
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise BadField(path, "a number must be finite.", value)
    elif isinstance(value, int):
        if abs(value) >= _INTEGER_BOUND:
            raise BadField(path, f"it is longer than the limit of {MAX_DIGITS:,} digits.")
    elif value is not None:
        hint = " Put it in quotes to keep it as text." if isinstance(value, Opaque) else ""
        raise BadField(path, f"JSON has no such value.{hint}", value)


def _state(data: Value) -> dict[str, Any]:
    _require(data, dict, "an object of surfaces", ("state",))
    state = _without_nulls(data)
    for name, content in state.items():
        path = ("state", name)
        if name not in SURFACES:
            raise BadField(path, f"there is no such surface.{did_you_mean(name, SURFACES)}")
        if name == "middleware":
            _sequence(content, path)
            continue
        _require(content, dict, "an object", path)
        for key, value in content.items():
            if name == "listeners":
                _sequence(value, (*path, key))
            else:
                _require(value, *_CELL_TYPES[SURFACES[name].holds], (*path, key))
    return state


def _sequence(data: Value, at: Path) -> None:
    seen = set()
    for path, element in _items(data, at):
        if not isinstance(element, dict) or "id" not in element:
            raise BadField(path, 'expected an object with an "id".', element)
        _require(element["id"], str, "text", (*path, "id"))
        if element["id"] in seen:
            raise BadField((*path, "id"), "an earlier entry has the same id.", element["id"])
        seen.add(element["id"])


def _program(data: Value, name: str) -> list[Operation]:
    items = _items(data, (name,))
    if len(items) > MAX_OPERATIONS:
        raise BadField((name,), f"it has {len(items):,} operations, and the limit is {MAX_OPERATIONS:,}.")
    program = [_operation(item, path, name) for path, item in items]
    if sum(isinstance(operation, Append | ElementChange) for operation in program) > MAX_REWRITES:
        raise BadField((name,), f"it is past the limit of {MAX_REWRITES:,} appends and changes to sequences.")
    return program


def _operation(data: Value, path: Path, program: str) -> Operation:
    if not isinstance(data, dict) or "op" not in data:
        raise BadField(path, 'expected an object with an "op".', data)
    name = data["op"]
    _require(name, str, "the name of an operation", (*path, "op"))
    if name not in OPERATIONS:
        raise BadField((*path, "op"), f"there is no such operation.{did_you_mean(name, OPERATIONS)}", name)
    allowed, description = _PROGRAMS[program]
    if OPERATIONS[name] not in allowed:
        raise BadField((*path, "op"), f"a {program} holds only {description}.", name)
    return _build(OPERATIONS[name], {key: value for key, value in data.items() if key != "op"}, path)


def _check(data: Value, path: Path) -> Check:
    _require(data, dict, "an object", path)
    check = _build(Check, data, path)
    _address(check.address, (*path, "address"))
    if (check.present is None) == (check.equals is ABSENT):
        raise BadField(path, 'a check has either "present" or "equals".')
    return check


def _address(address: Value, path: Path) -> None:
    _require(address, str, "an address", path)
    try:
        surface = parse_address(address)[0]
    except BadInput as error:
        raise BadField(path, str(error), address) from None
    if surface not in SURFACES:
        raise BadField(path, f"there is no such surface.{did_you_mean(str(surface), SURFACES)}", address)


def _build[S: Struct](kind: type[S], data: dict[str, Any], path: Path) -> S:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        fields = {field.encode_name: field for field in structs.fields(kind)}
        for name, value in data.items():
            if name not in fields:
                hint = did_you_mean(name, fields) or f" The fields here are {', '.join(fields) or 'none'}."
                raise BadField((*path, name), f"there is no such field.{hint}") from None
            try:
                msgspec.convert(value, fields[name].type)
            except msgspec.ValidationError as mismatch:
                kept_at = (str(data.get("key")),) if name == "value" else ()  # the key tells whether it is a secret
                raise BadField((*path, name), f"{str(mismatch).replace('Exp', 'exp', 1)}.", value, kept_at) from None
        missing = next((name for name, field in fields.items() if field.required and name not in data), None)
        raise (BadField((*path, missing), "it is missing.") if missing else BadField(path, f"{error}.")) from None


def _items(data: Value, path: Path) -> list[tuple[Path, Value]]:
    _require(data, list, "a list", path)
    return [((*path, index), item) for index, item in enumerate(data)]


def _require(value: Value, kind: type, description: str, path: Path) -> None:
    if not isinstance(value, kind):
        raise BadField(path, f"expected {description}.", value)


def _field_name(path: Path) -> str:
    """As in `mutation[0].key`, or `state.config["a b"]`."""
    plain = [f".{key}" if isinstance(key, str) and key.isidentifier() else format_address((key,)) for key in path]
    return "".join(plain).removeprefix(".") or "the case"
