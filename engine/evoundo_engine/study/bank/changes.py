"""Draws one believable change to a harness, and says it in words."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any, Final

from msgspec import structs

from evoundo_engine.harness.tree import Value, children, lookup
from evoundo_engine.language.behaviours import Append, Change, Delete, Increment, Insert, Rename, Set
from evoundo_engine.language.interpreter import apply
from evoundo_engine.language.operations import ClearListeners, InsertMiddleware, MoveMiddleware, operations_of
from evoundo_engine.language.surfaces import SURFACES, State, same
from evoundo_engine.study.bank.vocabulary import ADDED_LINES, EVENTS, NEW_NAMES, VALUES

_MAX_DRAWS: Final = 200  # a change that is possible at all turns up in far fewer

# Agents add and overwrite more often than they do anything else.
_KINDS: Final = {
    surface: [
        kind
        for kind in operations_of(Change)
        for _ in range(2 if issubclass(kind, Set | Insert) else 1)
        if kind.surface == surface
    ]
    for surface in SURFACES
}

_SENTENCES: Final = {
    "set_config": "Set the config key {key} to {value}.",
    "delete_config": "Drop the config key {key}, so that its default applies.",
    "increment_config": "Raise the config key {key} by {by}.",
    "set_prompt": "Make the {key} prompt read {value}.",
    "append_prompt": "Add the line {value} to the end of the {key} prompt.",
    "delete_prompt": "Delete the {key} prompt.",
    "set_routing": "Route {key} requests to {value}.",
    "delete_routing": "Remove the route for {key} requests.",
    "register_tool": "Provide the tool {key} as {value}.",
    "unregister_tool": "Retire the tool {key}.",
    "rename_tool": "Rename the tool {key} to {to}.",
    "write_file": "Save {value} as the file {key}.",
    "append_file": "Note {value} at the end of the file {key}.",
    "delete_file": "Delete the file {key}.",
    "move_file": "Move the file {key} to {to}.",
    "open_socket": "Open the socket {key} as {value}.",
    "release_socket": "Release the socket {key}.",
    "insert_middleware": "Run the middleware {key} with {value}, at position {index} of the chain.",
    "remove_middleware": "Take the middleware {key} out of the chain.",
    "move_middleware": "Move the middleware {key} to position {index} of the chain.",
    "register_listener": "Have the listener {key} handle {event}, with {value}.",
    "unregister_listener": "Stop the listener {key} from handling {event}.",
    "clear_listeners": "Remove every listener of {event}.",
}


def changes(random: Random, state: State, surface: str) -> Iterator[Change]:
    """Random changes to `surface`, each of which alters `state`. The caller takes the first that suits it."""
    for _ in range(_MAX_DRAWS):
        change = _draw(random, state, random.choice(_KINDS[surface]))
        if change and not same(change.cell, lookup(state, change.cell), lookup(apply([change], state), change.cell)):
            yield change


def sentence(change: Change) -> str:
    return _SENTENCES[change.op].format(**{name: json.dumps(value) for name, value in structs.asdict(change).items()})


def _draw(random: Random, state: State, kind: Any) -> Change | None:
    known = VALUES[kind.surface]
    fields: dict[str, Any] = {}
    if kind.surface == "listeners":
        fields["event"] = random.choice([*sorted(state.get("listeners", {})), random.choice(EVENTS)])
    held: dict[Any, Value] = dict(children(lookup(state, (kind.surface, *fields.values()))))

    if issubclass(kind, Set | Insert):
        key = random.choice(list(known))
        fields |= {"key": key, "value": random.choice(known[key])}
    elif kind is not ClearListeners:
        keys = [key for key, value in held.items() if not issubclass(kind, Increment) or type(value) is int]
        if not keys or (issubclass(kind, Delete) and len(keys) == 1):
            return None
        fields["key"] = random.choice(sorted(keys))  # the order of a file's keys means nothing

    if issubclass(kind, Append):
        fields["value"] = random.choice(ADDED_LINES[kind.surface])
    elif issubclass(kind, Increment):
        fields["by"] = max(1, held[fields["key"]] // random.choice([1, 2, 4]))
    elif issubclass(kind, Rename):
        fields["to"] = random.choice(NEW_NAMES[kind.surface]).format(fields["key"])
    elif kind in (InsertMiddleware, MoveMiddleware):
        fields["index"] = random.randrange(len(held) + (fields["key"] not in held))
    change: Change = kind(**fields)
    return change
