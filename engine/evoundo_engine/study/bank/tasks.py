"""Seeded tasks. Each is a case with a state, an instruction, a goal, a reference mutation and the oracle's undo."""

from collections.abc import Iterator
from random import Random
from typing import Final

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.tree import ABSENT, Value, lookup, overlaps
from evoundo_engine.language.behaviours import Change, Insert, Rename, Set
from evoundo_engine.language.case import Case, Check
from evoundo_engine.language.interpreter import apply
from evoundo_engine.language.operations import ClearListeners, MoveMiddleware
from evoundo_engine.language.surfaces import SEQUENCE_SURFACES, SURFACES, State
from evoundo_engine.study.bank.changes import changes, sentence
from evoundo_engine.study.bank.vocabulary import EVENTS, VALUES
from evoundo_engine.synthesis.solver import solve
from evoundo_engine.verifier.checks import holds

FAMILIES: Final = {
    "Configuration": ["config", "config", "prompts", "routing"],
    "Tools": ["tools"],
    "Middleware": ["middleware"],
    "Listeners": ["listeners"],
    "Resources": ["resources", "files"],
    "Multi-Surface": list(SURFACES),
}
_ENTRIES: Final = {"config": (5, 9), "tools": (3, 5), "middleware": (3, 6), "listeners": (1, 3)}  # otherwise 2 or 3


def chance(seed: int, *labels: object) -> Random:
    """A generator for one purpose, so that what a task draws depends on no other task, and on no process."""
    return Random(repr((seed, *labels)))


def generate(seed: int, each_family: int, prefix: str = "") -> list[Case]:
    """The families take turns. Another `prefix` gives other tasks."""
    return [
        _task(seed, f"{prefix}{family.lower()}-{number:03}", family)
        for number in range(1, each_family + 1)
        for family in FAMILIES
    ]


def _task(seed: int, name: str, family: str) -> Case:
    random = chance(seed, name)
    while True:
        state = {surface: _surface(random, surface) for surface in SURFACES}
        mutation, after = _mutation(random, state, family)
        goal = list({check.address: check for check in _checks(mutation, after)}.values())
        if not any(holds(check, state) for check in goal):  # as when two moves put a chain back in its order
            break
    instruction = " ".join(map(sentence, mutation))
    task = Case(name=name, instruction=instruction, family=family, state=state, mutation=[*mutation], goal=goal)
    return task.with_programs(solve(task))


def _surface(random: Random, surface: str) -> Value:
    if surface == "listeners":
        return {event: _entries(random, surface) for event in random.sample(EVENTS, random.randint(2, 3))}
    return _entries(random, surface)


def _entries(random: Random, surface: str) -> Value:
    known = VALUES[surface]
    keys = random.sample(list(known), random.randint(*_ENTRIES.get(surface, (2, 3))))
    entries = {key: random.choice(known[key]) for key in keys}
    return [{"id": key, **value} for key, value in entries.items()] if surface in SEQUENCE_SURFACES else entries


def _mutation(random: Random, state: State, family: str) -> tuple[list[Change], State]:
    if family == "Multi-Surface":
        surfaces = random.sample(FAMILIES[family], random.randint(2, 4))
    else:
        surfaces = random.choices(FAMILIES[family], k=random.choice([1, 1, 2, 2, 2, 3, 3]))
    mutation: list[Change] = []
    for surface in surfaces:
        fitting = (new for new in changes(random, state, surface) if all(_may_follow(old, new) for old in mutation))
        if change := next(fitting, None):
            mutation.append(change)
            state = apply([change], state)
    return mutation, state


def _may_follow(earlier: Change, later: Change) -> bool:
    """Nobody changes one thing twice, except to fill a place that they have just cleared."""
    refills = isinstance(earlier, Rename | ClearListeners) and isinstance(later, Set | Insert)
    return refills or not any(overlaps(first, second) for first in earlier.effects for second in later.effects)


def _checks(mutation: list[Change], after: State) -> Iterator[Check]:
    for step in mutation:
        for path in step.cells if isinstance(step, MoveMiddleware) else step.effects:  # only a chain has an order
            value = lookup(after, path)
            address = format_address(path)
            yield Check(address, present=False) if value is ABSENT else Check(address, equals=value)
