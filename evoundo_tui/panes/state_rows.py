"""Which addresses the state pane lists. No list here costs more than the trial's writes, once it is made."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Final, NamedTuple

from evoundo_engine.harness.diff import Difference, diff
from evoundo_engine.harness.tree import ABSENT, Path, Value, lookup
from evoundo_engine.recording.tape import Tape
from evoundo_tui.widgets.chain import Chain

_MOST_UNFOLDED: Final = 100  # with more places written, only the current step's show what differs inside them


class Row(NamedTuple):
    path: Path  # of an entry of the state
    inner: Difference | None = None  # one difference inside that entry


class Outline:
    def __init__(self) -> None:
        self._differences: dict[Path, tuple[Value, Value, list[Row]]] = {}
        self._sections: tuple[Value, dict[Path, list[Hashable]]] = (ABSENT, {})

    def written(self, tape: Tape, moment: int, current: Path | None) -> tuple[Sequence[Row], int | None]:
        """The places that the trial writes, each with what now differs inside it, and the row of `current`."""
        roots = tape.roots
        index = roots.index(current) if current is not None else None
        if len(roots) > _MOST_UNFOLDED:
            split = len(roots) if index is None else index + 1
            inner = [] if current is None else self._inside(tape, current, moment)
            return Chain((roots[:split], Row), (inner, lambda row: row), (roots[split:], Row)), index
        rows: list[Row] = []
        for root in roots:
            index = len(rows) if root == current else index
            rows += [Row(root), *self._inside(tape, root, moment)]
        return rows, index

    def everything(self, base: Value, tape: Tape | None, current: Path | None) -> tuple[Sequence[Row], int | None]:
        """Each entry of `base`, then those that only the trial has, and the row that holds `current`."""
        sections = self._sections_of(base)
        touched = [*(edit.path for edit in tape.trial.ran.setup), *tape.roots] if tape else []
        extra = list(dict.fromkeys(path for path in touched if lookup(base, path[:2]) is ABSENT))
        rows = Chain[Row](*((keys, partial(_entry, head)) for head, keys in sections.items()), (extra, Row))
        if current in extra:
            return rows, len(rows) - len(extra) + extra.index(current)
        offset = 0
        for head, keys in sections.items() if current else ():
            if current and current[: len(head)] == head and len(current) > len(head) and current[len(head)] in keys:
                return rows, offset + keys.index(current[len(head)])
            offset += len(keys)
        return rows, None

    def _sections_of(self, base: Value) -> dict[Path, list[Hashable]]:
        if self._sections[0] is not base:
            maps: dict[Path, list[Hashable]] = {(k,): list(v) for k, v in base.items() if isinstance(v, dict)}
            self._sections = base, maps | {(): [key for key in base if (key,) not in maps]}
        return self._sections[1]

    def _inside(self, tape: Tape, root: Path, moment: int) -> list[Row]:
        old, new = tape.value(root, 0), tape.value(root, moment)
        known = self._differences.get(root)
        if not (known and known[0] is old and known[1] is new):
            known = self._differences[root] = old, new, list(_inner_rows(root, old, new))
        return known[2]


def _entry(head: Path, key: Hashable) -> Row:
    return Row((*head, key))


def _inner_rows(root: Path, old: Value, new: Value) -> Iterator[Row]:
    if isinstance(old, dict | list) and type(old) is type(new):
        yield from (Row(root, difference) for difference in diff(old, new))
