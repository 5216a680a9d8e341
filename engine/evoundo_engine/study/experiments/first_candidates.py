"""The natural bank: a model writes one mutation and its undo for each task."""

from collections.abc import Iterator

from evoundo_engine.study.experiments.model_runs import ADMITTED, NO_CANDIDATE, NO_GAIN, STRICT_COLUMN, UNRECOVERABLE
from evoundo_engine.study.results import Row, Table
from evoundo_engine.study.tabulating import ALL, Column, by_family, outcome_is, ratio, share, table


def tables(rows: list[Row]) -> Iterator[Table]:
    note = (
        "The model sees the state, the instruction and the goal, and never the reference mutation. Its undo is limited "
        "to L0, so a gain on any other surface is unrecoverable. Those with gain but no undo are the natural failures."
    )
    columns: dict[str, Column] = {
        "Admitted": share(outcome_is(ADMITTED)),
        "Paper, admitted": {ALL: ratio(281, 600)},
        **STRICT_COLUMN,
        "No gain": share(outcome_is(NO_GAIN)),
        "Paper, no gain": {ALL: ratio(122, 600)},
        "Unrecoverable": share(outcome_is(UNRECOVERABLE)),
        "Paper, unrecoverable": {ALL: ratio(197, 600)},
        "No usable reply": share(outcome_is(NO_CANDIDATE)),
    }
    yield table("First candidates", note, "Family", by_family(rows), columns)
