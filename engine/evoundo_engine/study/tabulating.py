"""Builds tables from rows, so that each figure remembers the rows behind it."""

from collections.abc import Callable, Iterable, Mapping
from statistics import fmean
from typing import Final

from evoundo_engine.study.results import Figure, Row, Table

type Test = Callable[[Row], object]
type Measure = Callable[[list[Row]], Figure]
# A column measures each line's rows, or else gives a ready figure for each label, as the paper's columns do.
type Column = Measure | Mapping[str, Figure]

ALL: Final = "All"
BLANK: Final = Figure("–")


def table(title: str, note: str, heading: str, groups: Mapping[str, list[Row]], columns: Mapping[str, Column]) -> Table:
    def figures(label: str, rows: list[Row]) -> list[Figure]:
        return [column(rows) if callable(column) else column.get(label, BLANK) for column in columns.values()]

    lines = [[Figure(label, rows=ids(rows)), *figures(label, rows)] for label, rows in groups.items()]
    return Table(title, note, [heading, *columns], lines)


def grouped(rows: Iterable[Row], key: Callable[[Row], str], order: Iterable[str] = ()) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {label: [] for label in order}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return {label: members for label, members in groups.items() if members}


def by_arm(rows: Iterable[Row], order: Iterable[str] = ()) -> dict[str, list[Row]]:
    return grouped(rows, lambda row: row.arm, order)


def by_family(rows: list[Row]) -> dict[str, list[Row]]:
    """With a last line for them all."""
    return grouped(rows, lambda row: f'"{ALL}"' if row.family == ALL else row.family or "No family") | {ALL: rows}


def share(counts: Test, among: Test = lambda row: True) -> Measure:
    def measure(rows: list[Row]) -> Figure:
        counted: list[int] = []
        others: list[int] = []
        for row in filter(among, rows):
            (counted if counts(row) else others).append(row.id)
        figure = ratio(len(counted), len(counted) + len(others))
        return Figure(figure.text, figure.value, counted, others)

    return measure


def mean(fact: str, among: Test = lambda row: True, digits: int = 1) -> Measure:
    def measure(rows: list[Row]) -> Figure:
        rows = list(filter(among, rows))
        if not rows:
            return BLANK
        value = fmean(row.facts[fact] for row in rows)
        return Figure(f"{value:,.{digits}f}", value, ids(rows))

    return measure


def outcome_is(*outcomes: str) -> Test:
    return lambda row: row.outcome in outcomes


def arm_is(arm: str) -> Test:
    return lambda row: row.arm == arm


def ratio(count: int, total: int) -> Figure:
    return Figure(f"{count:,}/{total:,} ({count / total:.1%})", 100 * count / total) if total else BLANK


def number(value: float, unit: str = "") -> Figure:
    return Figure(f"{value:,}{unit}", value)


def ids(rows: Iterable[Row]) -> list[int]:
    return [row.id for row in rows]
