"""A run over many cases: bad ones are reported as they come, and the rest are counted."""

from collections import Counter
from collections.abc import Iterable, Iterator

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.preview import counted
from evoundo_engine.language.case import Case
from evoundo_engine.language.files import read_cases
from evoundo_tui.cli.output import Progress, Status, complain, say


class Batch(Progress):
    def __init__(self) -> None:
        super().__init__()
        self.status = Status.OK
        self._tally: Counter[str] = Counter()

    def cases(self, files: Iterable[str], *, needs_mutation: bool = True) -> Iterator[Case]:
        for file in files:
            for case in read_cases(file, needs_mutation=needs_mutation):
                if isinstance(case, BadInput):
                    complain(str(case))
                    self.count("unreadable", Status.BAD_INPUT)
                else:
                    yield case

    def count(self, label: str, status: Status) -> None:
        self._tally[label] += 1
        self.status = max(self.status, status)
        self.update(f"{counted(self._tally.total(), 'case')} done")

    def summarise(self, *, err: bool) -> None:
        if self._tally.total() > 1:
            counts = ", ".join(f"{count:,} {label}" for label, count in self._tally.most_common())
            say((counted(self._tally.total(), "case"), "name"), f": {counts}", err=err)
