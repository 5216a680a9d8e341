"""Whether an undo took back the mutation and kept the later change. It shares no code with the merge that it judges."""

from collections.abc import Iterable, Iterator

from evoundo_engine.harness.address import Region
from evoundo_engine.harness.diagnosis import Culprit, Defect, Residual
from evoundo_engine.harness.tree import ABSENT, Path, Value, children, item_keys, lookup
from evoundo_engine.language.behaviours import Change
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import apply
from evoundo_engine.language.operations import MoveMiddleware
from evoundo_engine.language.surfaces import SEQUENCE_SURFACES, State, is_entry, same

_BY_THE_UNDO = Culprit("recovery")


def faults(task: Case, later: Change, today: State, result: State) -> list[Residual]:
    entries = list(_entries([task.state, today, result], ()))
    sequences = dict.fromkeys(path[:-1] for path in entries if path[0] in SEQUENCE_SURFACES)
    return [*_wrong_values(task, later, today, result, entries), *_wrong_orders(task, later, today, result, sequences)]


def _wrong_values(task: Case, later: Change, today: State, result: State, entries: list[Path]) -> Iterator[Residual]:
    """What the later change names must be as it is today, or as that change alone makes it. The rest, as at first."""
    by_later = Region(later.effects)
    later_alone = apply([later], task.state)
    for path in entries:
        before, now, replayed, value = (lookup(state, path) for state in (task.state, today, later_alone, result))
        if not by_later.covers(path):
            wanted, sentence = [before], "The undo does not put this back."
        else:
            # A change that does nothing without the mutation is not kept by its replay. A move sets no value at all.
            replays = isinstance(later, MoveMiddleware) or not same(path, before, replayed)
            wanted, sentence = [now, replayed] if replays else [now], "The undo loses the later change."
        if not any(same(path, value, each) for each in wanted):
            defect = Defect.LOST_ENTRY if value is ABSENT else Defect.STALE_VALUE
            yield Residual(defect, path, _BY_THE_UNDO, sentence, wanted[0], value)


def _wrong_orders(task: Case, later: Change, today: State, result: State, cells: Iterable[Path]) -> Iterator[Residual]:
    """Today's order holds but for what the mutation alone names, and the first order but for what was moved later."""
    by_mutation, by_later = Region(path for step in task.mutation for path in step.effects), Region(later.effects)
    after = apply(task.program("mutation"), task.state)
    for cell in cells:
        first, then, now, final = (item_keys(lookup(state, cell) or []) for state in (task.state, after, today, result))
        named_later = {key for key in first + now if by_later.covers((*cell, key))}
        named_first = {key for key in now if by_mutation.covers((*cell, key))} - named_later
        # Where two neighbours swapped, no undo can know which of them moved.
        swapped = [old for old, new in zip(then, now, strict=False) if old != new] if set(then) == set(now) else []
        suspects = [{key} for key in swapped] if len(swapped) == 2 else [named_later]
        if not _agree(now, final, named_first):
            wanted, sentence = today, "The undo loses the order that the later change gave these."
        elif not any(_agree(first, final, moved) for moved in suspects):
            wanted, sentence = task.state, "The undo does not put these back in order."
        else:
            continue
        yield Residual(Defect.CHANGED_ORDER, cell, _BY_THE_UNDO, sentence, lookup(wanted, cell), lookup(result, cell))


def _agree(first: list[str | int], second: list[str | int], ignored: set[str | int]) -> bool:
    shared = set(first).intersection(second) - ignored
    return [key for key in first if key in shared] == [key for key in second if key in shared]


def _entries(versions: list[Value], path: Path) -> Iterator[Path]:
    """Those of any version, but for the parts that all versions share."""
    if is_entry(path):
        yield path
        return
    held = [dict(children(version)) for version in versions]
    for key in dict.fromkeys(key for each in held for key in each):
        first, *others = (each.get(key, ABSENT) for each in held)
        if isinstance(versions[0], list) or any(other is not first for other in others):
            yield from _entries([first, *others], (*path, key))
