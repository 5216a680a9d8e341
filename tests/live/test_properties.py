"""Random harnesses, with sharing and cycles, under random edits. The oracle shares no code with the engine."""

import copy
from collections import OrderedDict, deque
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import msgspec
import pytest

from evoundo_engine import Conflict, guard, probe


@dataclass
class Box:
    a: object = None
    b: object = None


class Pair(msgspec.Struct):
    a: object = None
    b: object = None


LEAVES = [0, 1, True, 1.0, None, "", "text", "one\ntwo\n", float("nan"), b"x", print, object()]
KEYS = ["a", "b", "id", 1, (1, 2), None]


def entries(item):
    if isinstance(item, Box | Pair):
        return [("a", item.a), ("b", item.b)]
    if isinstance(item, set):
        return [(member, None) for member in sorted(item, key=repr)]
    if isinstance(item, dict):
        return list(item.items())
    return list(enumerate(item)) if isinstance(item, list | tuple | deque) else None


def containers(root):
    found, queue = {}, [root]
    for item in queue:
        if id(item) not in found and entries(item) is not None:
            found[id(item)] = item
            queue += [child for _, child in entries(item)]
    return list(found.values())


def picture(root):
    """Each container's identity, with its keys and the identities of its values, in order. It keeps them alive."""
    everything = containers(root)
    lines = [(id(item), [(repr(key), id(child)) for key, child in entries(item)]) for item in everything]
    return lines, [entries(item) for item in everything]


def graph(item, numbers):
    """Its values, and which places share a container."""
    if (children := entries(item)) is None:
        return repr(item) if type(item) is not object else "object"
    if not isinstance(item, tuple):
        if id(item) in numbers:
            return numbers[id(item)]
        numbers[id(item)] = len(numbers)
    children.sort(key=lambda child: repr(child[0]))
    return type(item), [(key, graph(child, numbers)) for key, child in children]


def value(random, depth, existing=()):
    if existing and random.random() < 0.15:
        return random.choice(existing)
    if not depth or random.random() < 0.3:
        return random.choice(LEAVES)
    children = [value(random, depth - 1, existing) for _ in range(random.randrange(4))]
    kind = random.choice([dict, dict, OrderedDict, list, list, tuple, deque, set, Box, Pair])
    if kind in (Box, Pair):
        return kind(*children[:2])
    if kind is set:
        return set(random.sample(KEYS, len(children)))
    return kind(zip(random.sample(KEYS, 3), children, strict=False) if issubclass(kind, dict) else children)


def edit(random, root, count):
    for _ in range(count):
        existing = containers(root)
        item, new, key = random.choice(existing), value(random, 2, existing), random.choice(KEYS)
        remove = random.random() < 0.4
        if isinstance(item, Box | Pair):
            setattr(item, random.choice("ab"), new)
        elif isinstance(item, set):
            item ^= {key}
        elif isinstance(item, dict):
            item.pop(key, None)
            item.update({} if remove else {key: new})
        elif isinstance(item, list | deque):
            if remove and item:
                del item[random.randrange(len(item))]
            else:
                item.insert(random.randrange(len(item) + 1), new)
            if random.random() < 0.2:
                item.reverse()


def harness_from(random):
    harness = {name: value(random, 3) for name in "xyz"}
    edit(random, harness, 3)
    return harness


def test_a_rollback_restores_an_equal_tree_with_the_same_containers():
    changed = 0
    for seed in range(500):
        harness = harness_from(random := Random(seed))
        before = picture(harness)
        with guard(harness, check=lambda _: False):
            edit(random, harness, random.randrange(1, 8))
            changed += picture(harness)[0] != before[0]
        assert picture(harness)[0] == before[0], seed
    assert changed > 400


def test_undoing_a_series_in_reverse_retraces_it():
    for seed in range(200):
        harness, history = harness_from(random := Random(seed)), []
        for _ in range(3):
            before = picture(harness)
            with guard(harness) as change:
                edit(random, harness, 3)
            history.append((change, before))
        for change, before in reversed(history):
            change.undo()
            assert picture(harness)[0] == before[0], seed


def test_an_edit_elsewhere_never_conflicts_and_is_kept():
    for seed in range(300):
        random = Random(seed)
        harness = {"mine": harness_from(random), "theirs": harness_from(random)}
        before = picture(harness["mine"])
        with guard(harness) as change:
            edit(random, harness["mine"], 3)
        edit(random, harness["theirs"], 3)
        later = picture(harness["theirs"])
        change.undo()
        assert picture(harness["theirs"])[0] == later[0], seed
        assert picture(harness["mine"])[0] == before[0], seed


def test_an_undo_in_a_deep_copy_gives_back_the_same_sharing_or_conflicts():
    undone = 0
    for seed in [*range(500), 878, 1277, 1703, 2022, 2147, 2202, 2684, 2763, 8045]:
        harness = {"agent": harness_from(random := Random(seed))}
        before = graph(harness, {})
        with guard(harness) as change:
            edit(random, harness["agent"], 3)
        after = graph(harness, {})
        with suppress(RecursionError, Conflict):
            harness["agent"] = copy.deepcopy(harness["agent"], {id(LEAVES[-1]): LEAVES[-1]})
            if graph(harness, {}) == after:  # deepcopy itself unrolls a cycle through a struct
                change.undo()
                assert graph(harness, {}) == before, seed
                undone += 1
    assert undone > 300


def test_a_conflict_touches_nothing():
    conflicts = 0
    for seed in range(400):
        harness = harness_from(random := Random(seed))
        with guard(harness) as change:
            edit(random, harness, 3)
        edit(random, harness, 4)
        now = picture(harness)
        try:
            change.undo()
        except Conflict:
            conflicts += 1
            assert picture(harness)[0] == now[0], seed
    assert 40 < conflicts < 360


@pytest.mark.parametrize("correct", [True, False])
def test_a_probe_tells_a_true_undo_from_none_and_leaves_the_harness_alone(correct):
    for seed in range(40):
        harness = harness_from(Random(seed))
        before = picture(harness)

        def apply(twin, seed=seed):
            with guard(twin) as change:
                edit(Random(seed), twin, 3)
                twin["installed"] = True
            return change

        verdict = probe(harness, apply, lambda _, change: correct and change.undo())
        assert verdict.admitted is correct, seed
        assert picture(harness)[0] == before[0], seed
