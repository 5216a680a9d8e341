"""The paper's table of contrasts, from its counts."""

import pytest

from evoundo_engine.study.experiments import contrasts, factorial
from evoundo_engine.study.results import Row, Summary
from evoundo_engine.study.statistics import bootstrap, holm, mcnemar
from tests.study.modelling import figures, numbered

# How many failures of each stratum were rescued by just these arms.
PAPERS = [
    ("S0", 34, "D1L0 D0L1 D1L1"),
    ("S0", 4, "D1L0 D0L1"),
    ("S0", 10, ""),
    ("S1", 132, "D0L1 D1L1"),
    ("S1", 10, "D0L1"),
    ("S1", 1, "D1L1"),
    ("neither", 6, ""),
]


@pytest.fixture(scope="module")
def summary():
    rows = numbered(
        Row(
            experiment="factorial",
            arm=arm,
            task=f"{group}-{number}",
            family="lost by D1L1" if rescuers == "D0L1" else "rest",
            outcome="rescued" if arm in rescuers else "residual",
            facts={"stratum": stratum, "strict": "proved", "attempts": 1 + number % 4},
        )
        for group, (stratum, count, rescuers) in enumerate(PAPERS)
        for number in range(count)
        for arm in factorial.ARMS
    )
    return Summary([], [], [*factorial.tables(rows, [], 4), *contrasts.tables(rows, 0)], True)


def test_the_papers_contrasts(summary):
    found = [list(line.values())[1:] for line in figures(summary, "Contrasts").values()]
    assert found[:3] == [
        ["48", "38, 0", "+79.17", "+79.17", "66.67 to 89.58", "7.28e-12", "1.46e-11"],
        ["143", "142, 0", "+99.30", "+99.30", "97.90 to 100.00", "3.59e-43", "1.08e-42"],
        ["143", "1, 10", "-6.29", "-6.29", "-11.19 to -2.10", "0.0117", "0.0117"],
    ]
    assert found[3][:3] == ["197", "–", "-25.89"]


def test_the_papers_rescues_and_efficiency(summary):
    for line in figures(summary, "Diagnosis and language").values():
        assert (line["Rescued"], line["In S0"], line["In S1"]) == (line["Paper"], line["Paper, S0"], line["Paper, S1"])
    efficiency = [line["Efficiency"] for line in figures(summary, "Synthesis efficiency and yield").values()]
    assert efficiency == ["0/48 (0.0%)", "38/48 (79.2%)", "180/191 (94.2%)", "167/191 (87.4%)"]
    assert figures(summary, "Budget sweep")["D1L0"]["B = 1"] == "10/197 (5.1%)"


def test_leaving_out_a_family_shows_what_hangs_on_it(summary):
    found = figures(summary, "Contrasts, with one family left out")
    assert (found["lost by D1L1"]["C3"], found["rest"]["C3"], found["rest"]["C1"]) == ("+0.75", "-100.00", "–")


def test_edges():
    assert mcnemar(1, 10) == pytest.approx(0.01171875)
    assert mcnemar(0, 0) == mcnemar(3, 3) == 1
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert bootstrap([1], 0) == (100, 100, 100)
