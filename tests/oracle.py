"""A second, naive reading of the language, on whole states as plain data. The engine is held against it."""

import json
import random
from copy import deepcopy
from itertools import chain, permutations, product

NOUNS = {"config": "config", "prompt": "prompts", "routing": "routing", "tool": "tools", "file": "files"}
NOUNS |= {"socket": "resources", "resource": "resources", "middleware": "middleware"}
NOUNS |= {"listener": "listeners", "listeners": "listeners"}
L0 = {"config", "prompts", "routing", "tools"}
NOTHING = object()


def cells(op):
    surface = NOUNS[op["op"].split("_")[1]]
    if surface == "middleware":
        return [(surface,)]
    if surface == "listeners":
        return [(surface, op["event"])]
    return [(surface, op[field]) for field in ("key", "to") if field in op]


def read(state, cell):
    return state.get(cell[0], NOTHING) if len(cell) == 1 else state.get(cell[0], {}).get(cell[1], NOTHING)


def write(state, cell, value):
    holder = state if len(cell) == 1 else state.setdefault(cell[0], {})
    holder.pop(cell[-1], None)
    if value is not NOTHING:
        holder[cell[-1]] = value


def execute(op, state, slots):
    verb, cell = op["op"].split("_")[0], cells(op)[0]
    old = read(state, cell)
    if verb == "capture":
        slots[op["slot"]] = old
    elif verb == "restore":
        write(state, cell, slots[op["slot"]])
    elif cell[0] in ("middleware", "listeners"):
        items = [] if old is NOTHING or verb == "clear" else list(old)
        found = [item for item in items if item["id"] == op["key"]]
        items = [item for item in items if item not in found]
        placed = {"move": found, "insert": None, "register": None}.get(verb, [])
        at = op.get("index", len(items))
        items[at:at] = [{**op.get("value", {}), "id": op["key"]}] if placed is None else placed
        write(state, cell, items)
    elif verb in ("set", "register", "write", "open"):
        write(state, cell, op["value"])
    elif verb == "append":
        write(state, cell, ("" if old is NOTHING else old) + op["value"])
    elif verb == "increment":
        write(state, cell, (old if type(old) in (int, float) else 0) + op["by"])
    else:
        write(state, cell, NOTHING)
        if verb in ("rename", "move") and old is not NOTHING:
            write(state, cells(op)[1], old)


def canonical(state):
    state = {name: content for name, content in state.items() if content}
    state["listeners"] = {event: items for event, items in state.get("listeners", {}).items() if items}
    state["resources"] = {key: {**value, "handle": 0} for key, value in state.get("resources", {}).items()}
    return json.dumps(state, sort_keys=True)


def comes_back(case, state):
    now, slots = deepcopy(state), {}
    for op in chain(case["witness"], case["mutation"], case["recovery"]):
        execute(op, now, slots)
    return canonical(now) == canonical(state)


def every_state(case):
    """Surfaces do not affect one another, so each is varied alone, through every filling of its named cells."""
    named = {cell for op in chain(case["witness"], case["mutation"], case["recovery"]) for cell in cells(op)}
    for surface in sorted({cell[0] for cell in named}):
        own = sorted(cell for cell in named if cell[0] == surface)
        for values in product(*map(fillings, own)):
            state = {}
            for cell, value in zip(own, values, strict=True):
                write(state, cell, value)
            yield state


def fillings(cell):
    if cell[0] in ("middleware", "listeners"):
        orders = [ids for length in range(4) for ids in permutations("abz", length)]
        return [[{"id": name, "from": cell[-1]} for name in ids] for ids in orders]
    return [NOTHING, {"from": cell[1]} if cell[0] in ("tools", "resources") else f"from {cell[1]}", *VALUES[cell[0]]]


def smaller_states(state):
    for surface, content in state.items():
        for cell in [(surface,)] if surface == "middleware" else [(surface, key) for key in content]:
            value = read(state, cell)
            is_sequence = surface in ("middleware", "listeners")
            for rest in [value[:i] + value[i + 1 :] for i in range(len(value))] if is_sequence else [NOTHING]:
                smaller = deepcopy(state)
                write(smaller, cell, rest)
                yield smaller


def breaks_order(case):
    def times(program):
        found = {}
        for time, op in enumerate(case[program]):
            for cell in cells(op):
                found.setdefault(cell, []).append(time)
        return found

    done, undone = times("mutation"), times("recovery")
    return any(
        a[0] != b[0] and not {a[0], b[0]} <= L0 and max(done[a]) < min(done[b]) and max(undone[b]) > min(undone[a])
        for a, b in permutations(done.keys() & undone.keys(), 2)
    )


VALUES = {
    "config": [0, 1, 1.0, True, None, 10**30],
    "routing": ["x", None],
    "prompts": ["", "x"],
    "files": ["", "x"],
    "tools": [{}, {"impl": "x"}],
    "resources": [{"handle": 1}, {"handle": 2}, {"port": 1}],
}
CHANGES = {
    "config": ["set_config value", "delete_config", "increment_config by"],
    "prompts": ["set_prompt value", "append_prompt value", "delete_prompt"],
    "routing": ["set_routing value", "delete_routing"],
    "tools": ["register_tool value", "unregister_tool", "rename_tool to", "rename_tool to"],
    "files": ["write_file value", "append_file value", "delete_file", "move_file to", "move_file to"],
    "resources": ["open_socket value", "release_socket"],
    "middleware": ["insert_middleware", "insert_middleware index", "remove_middleware", "move_middleware index"],
    "listeners": ["register_listener event", "unregister_listener event", "clear_listeners event"],
}


def random_change(rng, surface):
    name, *fields = rng.choice(CHANGES[surface]).split()
    choices = {"value": VALUES.get(surface), "by": [0, 1, -1, 0.5, 10**30], "to": "abc", "event": "ef"}
    choices["index"] = [0, 1, 2, 10**30]
    key = {} if name == "clear_listeners" else {"key": rng.choice("ab")}
    return {"op": name, **key, **{field: rng.choice(choices[field]) for field in fields}}


def on_cell(verb, cell, slot):
    noun = cell[0] if cell[0] == "listeners" else cell[0].removesuffix("s")
    place = {"event" if cell[0] == "listeners" else "key": cell[1]} if len(cell) > 1 else {}
    return {"op": f"{verb}_{noun}", **place, "slot": slot}


def random_case(seed):
    """A sound case, or a near miss of one. Its witness and contract are always well formed."""
    rng = random.Random(seed)
    surfaces = rng.sample(sorted(CHANGES), rng.choice([1, 1, 2, 3]))
    mutation = [random_change(rng, rng.choice(surfaces)) for _ in range(rng.randint(1, 4))]
    touched = list(dict.fromkeys(cell for op in reversed(mutation) for cell in cells(op)))
    recovery = [on_cell("restore", cell, str(cell)) for cell in touched]
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        at, cell = rng.randint(0, len(recovery)), rng.choice(touched)
        kin = rng.choice([other for other in touched if other[0] == cell[0]])
        step = rng.choice([[], [random_change(rng, cell[0])], [on_cell("restore", cell, str(kin))]])
        recovery[at : at + rng.randint(0, 1)] = step
    witness = [on_cell("capture", cell, str(cell)) for cell in touched]
    case = {"mutation": mutation, "witness": witness, "recovery": recovery, "contract": surfaces}
    return {"state": rng.choice(list(every_state(case))), **case}
