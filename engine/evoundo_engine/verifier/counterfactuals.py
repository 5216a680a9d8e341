"""Counterfactual states, aimed at a mutation: the case's own state, with the cells that the programs name varied.

The development states come first, and the case's own is the first of those. Then come the hidden ones, half in
distribution and half out of it. One random byte, a draw, decides what a state holds in a cell.
"""

from random import Random
from typing import Final

from evoundo_engine.harness.tree import ABSENT, Value, lookup
from evoundo_engine.language.behaviours import Column, Columns, ElementChange, Insert, Operation, Set
from evoundo_engine.language.case import Case
from evoundo_engine.language.surfaces import SURFACES, Cell
from evoundo_engine.verifier.verdict import Settings

# The low two bits of a draw. The other six vary the value, or the place in a sequence.
_MISSING, _DIFFERENT, _AS_WRITTEN, _AS_IT_IS = range(4)

# The commonest faults never depend on luck: these states follow the case's own, whatever the seed.
_AIMED: Final = bytes([_MISSING, _DIFFERENT, _AS_WRITTEN | 0b110000])

_UNUSUAL: Final[dict[str, list[Value]]] = {
    "any": [ABSENT, None, True, False, 0, 1.0, -1, 2**64, "", "null", "模型", [], {}, [None], {"nested": {"a": [1]}}],
    "text": [ABSENT, "", " ", "\n", "null", "模型\r\n", "long " * 200],
    "object": [ABSENT, {}, {"enabled": False}, {"impl": None}, {"handle": 7}, {"nested": {"a": [1]}}],
}
_STRANGERS: Final = [{"id": f"other_{number}"} for number in range(1, 13)]


def counterfactuals(case: Case, settings: Settings) -> Columns:
    """A column for each cell that the programs name, with a value for each state."""
    writers: dict[Cell, list[Operation]] = {}
    for operation in case.mutation:
        for cell in operation.cells:
            writers.setdefault(cell, []).append(operation)
    # These cells draw last, so that every repair of one mutation meets the same values in the mutation's cells.
    for step in (*case.recovery, *case.witness):
        for cell in step.cells:
            if cell not in writers:
                writers[cell] = [step]

    unusual = settings.hidden // 2
    usual = settings.development - 1 + settings.hidden - unusual
    aimed = _AIMED[: settings.development - 1]
    random = Random(settings.seed)
    columns = {}
    for cell, operations in writers.items():
        own = lookup(case.state, cell)
        holds = SURFACES[cell[0]].holds
        draws, unusual_draws = aimed + random.randbytes(usual - len(aimed)), random.randbytes(unusual)
        if holds == "sequence":
            columns[cell] = [own, *_sequences(own or [], operations, draws, unusual_draws)]
        else:
            pool = _UNUSUAL[holds]
            size = len(pool)
            columns[cell] = [own, *_entries(own, holds, operations, draws), *[pool[d % size] for d in unusual_draws]]
    return columns


def _entries(own: Value, holds: str, operations: list[Operation], draws: bytes) -> Column:
    written = next((operation.value for operation in operations if isinstance(operation, Set)), own)
    like = written if own is ABSENT else own
    fixed = (ABSENT, ABSENT, written, own)
    if holds == "object":
        like = like or {}
        return [{**like, "variant": d >> 2} if d & 3 == _DIFFERENT else fixed[d & 3] for d in draws]
    if type(like) in (int, float):
        return [like + 1 + (d >> 2) if d & 3 == _DIFFERENT else fixed[d & 3] for d in draws]
    return [f"variant {d >> 2}" if d & 3 == _DIFFERENT else fixed[d & 3] for d in draws]


def _sequences(own: list[Value], operations: list[Operation], draws: bytes, unusual_draws: bytes) -> Column:
    """A few neighbours, among which each element that the operations name is missing or stands somewhere."""
    named = {operation.key: operation for operation in operations if isinstance(operation, ElementChange)}
    unnamed = [element for element in own[: len(named) + 3] + _STRANGERS if element["id"] not in named]
    others = list({element["id"]: element for element in unnamed}.values())
    usual = [others[:3], others[:2], others[:1], others[2::-1]]
    unusual = [[], others, others[::-1], others[-1:]]
    sequences = [usual[d >> 2 & 3].copy() for d in draws] + [unusual[d >> 2 & 3].copy() for d in unusual_draws]

    existing = {element["id"]: element for element in own} if named else {}
    draws += unusual_draws
    aimed = len(_AIMED)
    for key, operation in named.items():
        written = operation.element if isinstance(operation, Insert) else {"id": key}
        forms = (None, {"id": key, "variant": True}, written, existing.get(key))
        for sequence, draw in zip(sequences, draws, strict=True):
            if element := forms[draw & 3]:
                sequence.insert(draw >> 4 & 3 if draw < 192 else len(sequence), element)
        draws = draws[:aimed] + draws[aimed + 1 :] + draws[aimed : aimed + 1]  # the next element fares differently
    return sequences
