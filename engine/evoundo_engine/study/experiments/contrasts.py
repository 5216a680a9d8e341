"""Paired comparisons between the arms of the factorial."""

from collections.abc import Iterator
from statistics import fmean
from typing import Final, NamedTuple

from evoundo_engine.study.experiments.factorial import in_stratum
from evoundo_engine.study.experiments.model_runs import RESCUED
from evoundo_engine.study.results import Figure, Row, Table
from evoundo_engine.study.statistics import RESAMPLES, bootstrap, holm, mcnemar
from evoundo_engine.study.tabulating import ALL, BLANK, Column, Measure, by_family, ids, table


class Contrast(NamedTuple):
    weights: dict[str, int]  # of each arm's rescue, in a task's difference
    stratum: str | None
    paper: str

    def rows(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row.arm in self.weights and (not self.stratum or in_stratum(self.stratum)(row))]

    def differences(self, rows: list[Row]) -> dict[str, int]:
        found: dict[str, int] = {}
        for row in self.rows(rows):
            found[row.task] = found.get(row.task, 0) + self.weights[row.arm] * (row.outcome == RESCUED)
        return found


CONTRASTS: Final = {
    "C1: D1L0 − D0L0 on S0": Contrast({"D1L0": 1, "D0L0": -1}, "S0", "+79.17"),
    "C2: D0L1 − D0L0 on S1": Contrast({"D0L1": 1, "D0L0": -1}, "S1", "+99.30"),
    "C3: D1L1 − D0L1 on S1": Contrast({"D1L1": 1, "D0L1": -1}, "S1", "-6.29"),
    "Interaction": Contrast({"D1L1": 1, "D0L1": -1, "D1L0": -1, "D0L0": 1}, None, "-25.89"),
}


def tables(rows: list[Row], seed: int) -> Iterator[Table]:
    differences = {name: contrast.differences(rows) for name, contrast in CONTRASTS.items()}
    tested = [name for name, contrast in CONTRASTS.items() if contrast.stratum]
    wins = {name: [sum(each == sign for each in differences[name].values()) for sign in (1, -1)] for name in tested}
    p_values = [mcnemar(*wins[name]) for name in tested]
    estimates = {name: bootstrap(list(found.values()), seed) for name, found in differences.items() if found}

    def discordant(name: str) -> Figure:
        behind = [row for row in CONTRASTS[name].rows(rows) if differences[name][row.task]]
        return Figure(", ".join(map(str, wins[name])), rows=ids(behind))

    def probabilities(values: list[float]) -> Column:
        return {name: Figure(f"{p:.3g}") for name, p in zip(tested, values, strict=True) if differences[name]}

    columns: dict[str, Column] = {
        "n": {name: Figure(str(len(found))) for name, found in differences.items()},
        "Only first, only second": {name: discordant(name) for name in tested},
        "Δ (pp)": {name: _difference(contrast)(rows) for name, contrast in CONTRASTS.items()},
        "Paper": {name: Figure(contrast.paper, float(contrast.paper)) for name, contrast in CONTRASTS.items()},
        "95% CI": {name: Figure(f"{each.low:.2f} to {each.high:.2f}") for name, each in estimates.items()},
        "p": probabilities(p_values),
        "Holm p": probabilities(holm(p_values)),
    }
    note = (
        f"Exact two-sided McNemar tests with Holm's correction, and {RESAMPLES:,} paired bootstrap resamples. The "
        "interaction is (D1L1 − D0L1) − (D1L0 − D0L0), on all the failures."
    )
    yield table("Contrasts", note, "Contrast", {name: each.rows(rows) for name, each in CONTRASTS.items()}, columns)

    families = {name: set(ids(members)) for name, members in by_family(rows).items() if name != ALL}
    groups = {name: [row for row in rows if row.id not in members] for name, members in families.items()}
    columns = {name.partition(":")[0]: _difference(contrast) for name, contrast in CONTRASTS.items()}
    yield table("Contrasts, with one family left out", "Each is Δ, in percentage points.", "Left out", groups, columns)


def _difference(contrast: Contrast) -> Measure:
    def measure(rows: list[Row]) -> Figure:
        if not (differences := contrast.differences(rows)):
            return BLANK
        points = 100 * fmean(differences.values())
        return Figure(f"{points:+.2f}", points, ids(contrast.rows(rows)))

    return measure
