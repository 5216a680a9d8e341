"""Each attempt, with what it changed in the programs and what it was told."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Final

from evoundo_engine.harness.preview import counted
from evoundo_engine.recording.cursor import Cursor
from evoundo_tui.marks import attempt_outcome
from evoundo_tui.panes.pane import Pane, Scene
from evoundo_tui.program_diff import program_diff
from evoundo_tui.veil import Veil
from evoundo_tui.widgets.chain import Chain
from evoundo_tui.widgets.lines import Line, spread

_ALL_UNFOLDED: Final = 8  # with more attempts, only the one in view shows its changes
_LONGEST_COMPARED: Final = 200  # operations; comparing more would be felt in a step
_TONES: Final = {"-": "bad", "+": "good", "↕": "accent"}

Row = tuple[int, Line | None]  # an attempt's number, and with no line, its headline


class AttemptsPane(Pane[Row]):
    TITLE = "Attempts"
    HELP = (
        "Attempt 0 is the case as given, and each later one a repair or an edit. Beneath each are its changes to the "
        "programs before it, and the start of its feedback. Enter opens the whole transcript."
    )

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._shown: object = None
        self._closed_details = lru_cache(_ALL_UNFOLDED)(lambda number: list(self._details(number)))

    def restyle(self) -> None:
        self._shown = None
        self._closed_details.cache_clear()
        super().restyle()

    def sync(self) -> None:
        count, here = len(self.cursor.entry.attempts), self.cursor.position.attempt
        if self._shown == (shown := (here, len(self.cursor.entry.events))):
            return
        self._shown = shown
        unfolded = range(count) if count <= _ALL_UNFOLDED else range(here, here + 1)
        middle: list[Row] = []
        for number in unfolded:
            details = self._closed_details if self.cursor.entry.attempts[number].closed else self._details
            middle += [(number, line) for line in [None, *details(number)]]
        rows = Chain[Row](
            (range(unfolded.start), lambda number: (number, None)),
            (middle, lambda row: row),
            (range(unfolded.stop, count), lambda number: (number, None)),
        )
        stays = count <= _ALL_UNFOLDED and self.current and self.current[0] == here
        self.show(rows, None if stays else unfolded.start + middle.index((here, None)))

    def _details(self, number: int) -> Iterator[Line]:
        attempt = self.cursor.attempt_at(number)
        if attempt.case and (size := len(attempt.case.witness) + len(attempt.case.recovery)) > _LONGEST_COMPARED:
            yield [(f"{counted(size, 'operation')}; see the transcript", "dim")]
        else:
            yield from (line for _, line in program_changes(self.cursor, number, self.app.veil))
        if attempt.opened.feedback:
            yield [("told: " + " ".join(self.app.veil.mask(attempt.opened.feedback).split()), "dim")]

    def draw(self, item: Row, width: int) -> Line:
        number, line = item
        if line is not None:
            return ["    ", *line]
        attempt, here = self.cursor.entry.attempts[number], number == self.cursor.position.attempt
        left = [("▶ " if here else "  ", "accent"), (f"{number} {attempt.author}", "name" if here else "")]
        cost = "" if attempt.seconds is None else f" {attempt.seconds:.1f}s"
        return spread([*left, (cost, "dim")], [" ", attempt_outcome(self.cursor.entry, number)], min(width, 60))

    def highlight(self) -> None:
        if self.current and self.current[0] != self.cursor.position.attempt:
            self.scene.go(self.cursor.in_attempt(self.current[0]))


def program_changes(cursor: Cursor, number: int, veil: Veil) -> Iterator[tuple[str, Line]]:
    """Against the last attempt before it that had programs. Each line comes with the name of its program."""
    case = cursor.attempt_at(number).case
    earlier = (cursor.attempt_at(each).case for each in reversed(range(number)))
    if case and (before := next(filter(None, earlier), None)):
        old, new = (veil.mask(each.programs) for each in (before, case))
        for part, sign, text in program_diff(old, new):
            yield part, [(f"{sign} {'contract ' * (part == 'contract')}{text}", _TONES[sign])]
