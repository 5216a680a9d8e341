"""Drops from a failing state all that the failure does not need."""

from collections.abc import Callable, Hashable
from typing import Final

from evoundo_engine.harness.tree import Path, Value, lookup, updated
from evoundo_engine.live.grafting import is_required, kind_of
from evoundo_engine.live.leaves import KIND, Kind
from evoundo_engine.live.trials import Trial

_MAX_TRIALS: Final = 1000  # a state of 100,000 entries takes under 100, so this stops only a pathological search


class Shrinker:
    def __init__(self, failure: Trial, judge: Callable[[Value], Trial | None]) -> None:
        self._best = failure
        self._fault = _faults(failure)[0]
        self._judge = judge
        self._budget = _MAX_TRIALS

    def run(self) -> Trial:
        previous = None
        while previous is not self._best:
            previous = self._best
            paths: list[Path] = [()]
            for path in paths:  # outermost first, since one drop there saves many beneath
                self._thin(path)
                node = lookup(self._best.state, path)
                children = node.items() if type(node) is dict else enumerate(node)
                derived = kind_of(node)[1].derived
                paths += [(*path, key) for key, child in children if type(child) in (dict, list) and key not in derived]
        return self._best

    def _thin(self, path: Path) -> None:
        """Drops runs of a container's entries, of half the length each time round."""
        node = lookup(self._best.state, path)
        if is_required(node, path):
            return
        entries = list(node.items() if type(node) is dict else enumerate(node))
        marks = {key for key, child in entries if key is KIND or type(child) is Kind}
        kept = [key for key, _ in entries if key not in marks]
        length = len(kept)
        while length and kept:
            for start in reversed(range(0, len(kept), length)):
                rest = kept[:start] + kept[start + length :]
                wanted = marks.union(rest)
                thinned = {key: child for key, child in entries if key in wanted}
                if self._still_fails(path, thinned if type(node) is dict else list(thinned.values())):
                    kept = rest
            length = min(length // 2, len(kept))

    def _still_fails(self, path: Path, node: Value) -> bool:
        self._budget -= 1
        trial = self._judge(updated(self._best.state, [(path, node)])) if self._budget >= 0 else None
        # Another kind of failure will not do: it may come only from the state being bare.
        if trial is None or self._fault not in _faults(trial):
            return False
        self._best = trial
        return True


def _faults(trial: Trial) -> list[Hashable]:
    return [(trial.raised_by, type(trial.error), each.defect, each.path[:1]) for each in trial.residuals]
