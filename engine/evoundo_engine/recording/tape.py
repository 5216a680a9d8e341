"""One trial, laid out so that any value at any step is a look-up away, whatever the size of the state."""

from bisect import bisect_right
from functools import cached_property

from evoundo_engine.harness.diagnosis import Culprit
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.tree import ABSENT, Path, Value, lookup, overlaps, updated
from evoundo_engine.recording.run import Trial


class Tape:
    """A moment is the number of steps done: 0 is the state before, and `len(steps)` the recovered one."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.steps = trial.load_steps()  # not `trial.steps`, which would keep them as long as the attempt

    @cached_property
    def start(self) -> Value:
        return self.trial.state_after(0)

    @cached_property
    def roots(self) -> list[Path]:
        """The places that the steps write, none beneath another, in the order of their first write."""
        return list(self._history)

    def root_of(self, path: Path) -> Path:
        """For the path of one of the steps' edits."""
        return next(path[:depth] for depth in range(len(path) + 1) if path[:depth] in self._history)

    def value(self, path: Path, moment: int) -> Value:
        history = self._history
        for depth in range(len(path), -1, -1):
            if versions := history.get(path[:depth]):
                return lookup(versions[1][bisect_right(versions[0], moment) - 1], path[depth:])
        if path not in self._above_roots:
            return lookup(self.start, path)
        beneath = [(root, self.value(root, moment)) for root in history if root[: len(path)] == path]
        writes = [(root[len(path) :], value) for root, value in beneath if value is not history[root][1][0]]
        return updated(lookup(self.start, path), writes)

    def changes(self, path: Path) -> list[int]:
        """The moments at which the value at `path` becomes another."""
        return sorted(
            {
                moment
                for root, (moments, values) in self._history.items()
                if overlaps(root, path)
                for moment, old, new in zip(moments[1:], values, values[1:], strict=False)
                if not equivalent(lookup(old, path[len(root) :]), lookup(new, path[len(root) :]))
            }
        )

    def capture_of(self, slot: str) -> int | None:
        return next((at for at, step in enumerate(self.steps, 1) if step.captured and step.captured.name == slot), None)

    def moment_of(self, culprit: Culprit) -> int:
        """With no such step, as when only the phase is known, the end of that phase."""
        return self._moments.get((culprit.phase, culprit.index)) or self._phase_ends.get(culprit.phase, len(self.steps))

    @cached_property
    def faults(self) -> list[int]:
        return sorted({self.moment_of(residual.culprit) for residual in self.trial.ran.residuals})

    @cached_property
    def phase_bounds(self) -> list[int]:
        return sorted({0, *self._phase_ends.values()})

    @cached_property
    def _moments(self) -> dict[tuple[str, int], int]:
        return {(step.phase, step.index): moment for moment, step in enumerate(self.steps, 1)}

    @cached_property
    def _phase_ends(self) -> dict[str, int]:
        return {step.phase: moment for moment, step in enumerate(self.steps, 1)}

    @cached_property
    def _above_roots(self) -> set[Path]:
        return {parent[:depth] for parent in {root[:-1] for root in self._history} for depth in range(len(parent) + 1)}

    @cached_property
    def _history(self) -> dict[Path, tuple[list[int], list[Value]]]:
        """For each root, the moments at which it was written, from 0, and its value after each."""
        edits = [(moment, edit) for moment, step in enumerate(self.steps, 1) for edit in step.edits]
        places = {path: self._outside_lists(path) for path in {edit.path for _, edit in edits}}
        written = set(places.values())
        roots = {
            path: next(place[:depth] for depth in range(len(place) + 1) if place[:depth] in written)
            for path, place in places.items()
        }
        history: dict[Path, tuple[list[int], list[Value]]] = {}
        for moment, edit in edits:
            root = roots[edit.path]
            moments, values = history.get(root) or history.setdefault(root, ([0], [lookup(self.start, root)]))
            moments.append(moment)
            values.append(edit.new if root == edit.path else updated(values[-1], [(edit.path[len(root) :], edit.new)]))
        return history

    def _outside_lists(self, path: Path) -> Path:
        """A list's items shift as others come and go, so a list is followed as a whole."""
        node = self.start
        for depth, key in enumerate(path):
            if node is not ABSENT and not isinstance(node, dict):
                return path[:depth]
            node = node if node is ABSENT else node.get(key, ABSENT)
        return path
