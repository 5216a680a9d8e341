"""What the model was asked to do, over all experiments."""

from collections.abc import Iterator

from evoundo_engine.study.experiments.model_runs import ADMITTED, RESCUED, is_proved
from evoundo_engine.study.results import Figure, Row, Table
from evoundo_engine.study.tabulating import (
    BLANK,
    Column,
    Measure,
    by_family,
    grouped,
    ids,
    mean,
    number,
    outcome_is,
    share,
    table,
)


def tables(rows: list[Row]) -> Iterator[Table]:
    columns: dict[str, Column] = {
        "Calls a task": mean("calls", digits=2),
        "Paper": {f"factorial: {arm}": number(n) for arm, n in (("D1L0", 2.4), ("D0L1", 1.78), ("D1L1", 1.95))},
        "Prompt tokens a call": _a_call("prompt tokens", ",.0f"),
        "Completion tokens a call": _a_call("completion tokens", ",.0f"),
        "Seconds a call": _a_call("seconds", ",.2f"),
        "Unusable replies": _a_call("unusable replies", ".1%"),
    }
    note = (
        "A reply is unusable if it is malformed, cut off or a repeat. Latency includes the wait at the server, so it "
        "grows with the requests in flight. The paper's was 5.25 to 5.85 s, on 8 H200s."
    )
    yield table("Cost", note, "Arm", grouped(rows, lambda row: f"{row.experiment}: {row.arm}"), columns)
    del columns["Paper"]
    yield table("Cost, by family", "", "Family", by_family(_once_each(rows)), columns)


def finding(rows: list[Row]) -> str:
    rows = _once_each(rows)
    refuted = share(lambda row: not is_proved(row), among=outcome_is(ADMITTED, RESCUED))(rows)
    calls = sum(row.facts["calls"] for row in rows)
    if refuted.value is None:
        return f"In {calls:,} calls, the model wrote no undo that the paper's rule admits."
    return f"Of the model's undos that the paper's rule admits, in {calls:,} calls, strict refutes {refuted.text}."


def _once_each(rows: list[Row]) -> list[Row]:
    """Two experiments can share a recording."""
    return list({(row.recording, row.case): row for row in rows}.values())


def _a_call(fact: str, form: str) -> Measure:
    def measure(rows: list[Row]) -> Figure:
        if not (calls := sum(row.facts["calls"] for row in rows)):
            return BLANK
        value = sum(row.facts[fact] for row in rows) / calls
        return Figure(format(value, form), value, ids(rows))

    return measure
