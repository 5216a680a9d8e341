"""The witness store: what each capture saved, and whether the recovery uses it."""

from evoundo_engine.harness.tree import ABSENT
from evoundo_engine.language.interpreter import Slot
from evoundo_engine.recording.cursor import Position
from evoundo_engine.recording.tape import Tape
from evoundo_tui.panes.pane import Pane, Scene, Subject
from evoundo_tui.widgets.lines import Line, fit, spread


class WitnessPane(Pane[tuple[int, Slot]]):
    TITLE = "Witness"
    HELP = (
        "Each slot that the witness fills. A slot can hold absence, and restoring it then deletes the entry. One that "
        "is never read hints at a restore that is missing. Enter goes to the capture."
    )

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._tape: Tape | None = None
        self._first_reads: dict[str | None, int] = {}
        self._rows: dict[str, int] = {}

    def sync(self) -> None:
        tape, step = self.cursor.tape, self.cursor.step
        self.empty = "The witness captures nothing." if tape else "No trial ran, so nothing was captured."
        self.empty = self.empty if self.cursor.entry.has_programs else "Only a run of programs has slots."
        if tape is not self._tape:
            self._tape = tape
            steps = list(enumerate(tape.steps if tape else (), 1))
            captures = [(moment, step.captured) for moment, step in steps if step.captured]
            self._first_reads = {step.reads: moment for moment, step in reversed(steps)}
            self._rows = {slot.name: row for row, (_, slot) in enumerate(captures)}
            self.show(captures)
        slot = step and (step.captured.name if step.captured else step.reads)
        self.select(self._rows.get(slot, self.index) if slot and not self.filter else self.index)

    def draw(self, item: tuple[int, Slot], width: int) -> Line:
        (captured_at, slot), veil, moment = item, self.app.veil, self.cursor.position.moment
        read_at = self._first_reads.get(slot.name)
        if captured_at > moment:
            value = ("not captured yet", "dim")
        else:
            value = ("∅ absent", "value") if slot.value is ABSENT else (veil.preview(slot.value, slot.path), "value")
        status = (" never read", "warning") if not read_at else (" read" if read_at <= moment else " unread", "dim")
        line: Line = [
            ("▶ " if moment in (captured_at, read_at) else "  ", "accent bold"),
            *fit([(veil.mask(slot.name), "name")], min(width // 5, 24)),
            " ",
            *fit([veil.address(slot.path)], min(width // 3, 48)),
            " ",
            value,
        ]
        return spread(line, [status], min(width, 160))

    def subject(self) -> Subject | None:
        if not self.current:
            return None
        slot = self.current[1]
        return Subject(slot.path, lambda: {"captured": self.app.veil.mask(slot.value, slot.path)})

    def origin(self) -> Position | str:
        return self.cursor.position._replace(moment=self.current[0]) if self.current else super().origin()
