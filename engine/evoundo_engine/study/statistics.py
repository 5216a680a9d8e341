"""The paper's statistics. Only a study with a model needs them, and so scipy."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean
from typing import Final, NamedTuple

from evoundo_engine.errors import BadInput

try:
    import numpy
    from scipy import stats
except ImportError:
    raise BadInput("The 2×2 experiment needs scipy. In a clone, run `uv tool install '.[study]'`.") from None

RESAMPLES: Final = 100_000
_VALUES_AT_ONCE: Final = 2**21  # keeps the bootstrap's memory flat


class Estimate(NamedTuple):
    """A mean of paired differences and its 95% interval, in percentage points."""

    mean: float
    low: float
    high: float


def mcnemar(first_only: int, second_only: int) -> float:
    """The exact two-sided p, from the pairs in which just one side wins."""
    discordant = first_only + second_only
    return float(stats.binomtest(first_only, discordant).pvalue) if discordant else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    order = sorted(range(len(p_values)), key=p_values.__getitem__)
    scaled = (min(1.0, p_values[index] * (len(order) - rank)) for rank, index in enumerate(order))
    adjusted = dict(zip(order, accumulate(scaled, max), strict=True))
    return [adjusted[index] for index in range(len(order))]


def bootstrap(differences: Sequence[int], seed: int) -> Estimate:
    """The percentile interval. Each difference is of one task, so resampling them keeps the pairs together."""
    mean = 100 * fmean(differences)
    if len(set(differences)) == 1:
        return Estimate(mean, mean, mean)
    interval = stats.bootstrap(
        (numpy.array(differences, dtype=float),),
        numpy.mean,
        n_resamples=RESAMPLES,
        batch=_VALUES_AT_ONCE // len(differences) + 1,
        method="percentile",
        rng=numpy.random.default_rng(abs(seed)),
    ).confidence_interval
    return Estimate(mean, 100 * float(interval.low), 100 * float(interval.high))
