"""The witness, the mutation and the recovery, in the order that they run, and then the contract."""

from functools import partial
from typing import Final, NamedTuple

from evoundo_engine.harness.address import format_address, parse_address
from evoundo_engine.harness.tree import ABSENT, Path
from evoundo_engine.language.behaviours import Capture, Operation, Restore
from evoundo_engine.language.case import PHASES, Case
from evoundo_engine.language.operations import CallExternal
from evoundo_engine.recording.breakpoints import OnStep
from evoundo_engine.recording.cursor import Position
from evoundo_engine.verifier.verdict import Verdict
from evoundo_tui.panes.pane import Pane, Scene, Subject
from evoundo_tui.widgets.chain import Chain
from evoundo_tui.widgets.lines import Line, Span, fit, spread, toned

_PART_WIDTH: Final = 9

# Which programs hold the operations that a rejection with no round trip is about.
_BLAMED_PARTS: Final = {
    "irreversible": ("mutation",),
    "undeclared_effect": ("mutation",),
    "out_of_language": ("witness", "recovery"),
    "bad_witness": ("witness", "recovery"),
    "wrong_order": ("recovery",),
}


class Row(NamedTuple):
    part: str  # a phase, "contract" or "goal"
    place: int | None  # in its part; none stands for a part that is empty
    moment: int = 0  # once this step is done


class ProgramPane(Pane[Row]):
    TITLE = "Program"
    HELP = (
        "The witness saves what the undo will need, the mutation makes the change, and the recovery undoes it. The "
        "contract lists what the mutation may touch. ▶ is the step just done, ● a breakpoint, and the culprit is the "
        "step that leaves something wrong. Enter goes to a step."
    )

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._position: Position | None = None
        self._texts: dict[int, tuple[Operation, str]] = {}
        self._name_width = 0
        self._starts: dict[str, int] = {}
        self._source: object = None

    def restyle(self) -> None:
        self._texts.clear()
        super().restyle()

    def sync(self) -> None:
        case, tape, step = self.cursor.attempt.case, self.cursor.tape, self.cursor.step
        moved, self._position = self._position != self.cursor.position, self.cursor.position
        if self._source is not (case or tape):
            self._source, moved = case or tape, True
            self._texts.clear()
            self.show(self._case_rows(case) if case else self._labelled_rows())
        self.empty = "This attempt has no programs."
        if moved and not self.filter and (tape or not self.select_culprit()):
            self.select((self._starts[step.phase] + step.index if case else self._position.moment - 1) if step else 0)
        else:
            self.redraw()

    def _case_rows(self, case: Case) -> Chain[Row]:
        parts: list[tuple[range | list[None], partial[Row]]] = []
        moment = 1
        for part in (*PHASES, "contract", *["goal"] * bool(case.goal)):
            count = len(getattr(case, part))
            self._starts[part] = sum(len(places) for places, _ in parts)
            parts.append((range(count) or [None], partial(_row, part, moment if part in PHASES else None)))
            moment += count
        self._name_width = max((len(each.op) for phase in PHASES for each in case.program(phase)[:200]), default=0)
        return Chain(*parts)

    def _labelled_rows(self) -> Chain[Row]:
        steps = tape.steps if (tape := self.cursor.tape) else []
        return Chain((range(len(steps)), lambda at: Row(steps[at].phase, steps[at].index, at + 1)))

    def select_culprit(self) -> bool:
        """For a rejection that needed no round trip."""
        found = next((index for index, row in enumerate(self.items) if self._is_blamed(row)), None)
        if found is not None:
            self.select(found)
        return found is not None

    def draw(self, item: Row, width: int) -> Line:
        tape, moment = self.cursor.tape, self.cursor.position.moment
        here = bool(tape and item.moment and item.moment == moment)
        gutter: list[Span] = [
            *fit([("" if item.place else item.part, "dim")], _PART_WIDTH),
            ("●" if self.breakpoint_at(item) in self.scene.breakpoints else " ", "bad"),
            ("▶ " if here else "  ", "accent bold"),
        ]
        text = self._text(item)
        text = toned(text, "bold") if here else toned(text, "dim") if tape and item.moment > moment else text
        if item.moment in tape.faults if tape else self._is_blamed(item):
            return spread([*gutter, *text], [(" ✗ culprit", "bad bold")], min(width, 110))
        return [*gutter, *text]

    def _text(self, row: Row) -> Line:
        case, veil = self.cursor.attempt.case, self.app.veil
        if row.place is None:
            return [("(empty)", "dim")]
        if case is None:
            return [veil.mask(tape.steps[row.moment - 1].label)] if (tape := self.cursor.tape) else ()
        if row.part == "contract":
            return [veil.mask(case.contract[row.place])]
        if row.part == "goal":
            check = case.goal[row.place]
            wanted = {True: "is present", False: "is absent", None: f"= {veil.preview(check.equals, check.path)}"}
            return [veil.mask(check.address), (f" {wanted[check.present]}", "value")]
        operation = getattr(case, row.part)[row.place]
        if id(operation) not in self._texts:
            self._texts[id(operation)] = operation, veil.arguments(operation)
        return [f"{operation.op:<{self._name_width}} ", (self._texts[id(operation)][1], "value")]

    def _operation(self, row: Row | None) -> Operation | None:
        case = self.cursor.attempt.case
        return getattr(case, row.part)[row.place] if case and row and row.moment and row.place is not None else None

    def _is_blamed(self, row: Row) -> bool:
        verdict, case = self.cursor.attempt.verdict, self.cursor.attempt.case
        if not (verdict and case) or row.place is None:
            return False
        if row.part == "goal":
            return verdict.reason == "no_gain" and case.goal[row.place].path in map(parse_address, verdict.addresses)
        operation = self._operation(row)
        return bool(
            operation and row.part in _BLAMED_PARTS.get(verdict.reason or "", ()) and _named(operation, verdict)
        )

    @staticmethod
    def breakpoint_at(row: Row | None) -> OnStep | None:
        phase = next((phase for phase in PHASES if row and phase == row.part), None)
        return OnStep(phase, row.place) if phase and row and row.place is not None else None

    def choose(self) -> None:
        if self.current and self.current.moment and self.cursor.tape:
            self.scene.go(self.cursor.position._replace(moment=self.current.moment))

    def origin(self) -> Position | str:
        operation, tape = self._operation(self.current), self.cursor.tape
        if tape and isinstance(operation, Restore) and (moment := tape.capture_of(operation.slot)):
            return self.cursor.position._replace(moment=moment)
        return super().origin()

    def subject(self) -> Subject | None:
        row, case, tape, veil = self.current, self.cursor.attempt.case, self.cursor.tape, self.app.veil
        if not row or row.place is None:
            return None
        if case and not row.moment:
            path = parse_address(case.contract[row.place]) if row.part == "contract" else case.goal[row.place].path
        elif operation := self._operation(row):
            path = operation.path
            if not isinstance(operation, Capture) and (value := getattr(operation, "value", ABSENT)) is not ABSENT:
                return Subject(path, lambda: {"the operation's value": veil.mask(value, path)})
        elif tape and (edits := tape.steps[row.moment - 1].edits):
            path = edits[0].path
        else:
            return None
        return self.subject_at(path)


def _row(part: str, first_moment: int | None, place: int | None) -> Row:
    return Row(part, place, 0 if first_moment is None or place is None else first_moment + place)


def _named(operation: Operation, verdict: Verdict) -> bool:
    if verdict.reason == "irreversible":
        return isinstance(operation, CallExternal)
    paths: list[Path] = [*operation.effects, *operation.cells]
    return any(format_address(path) in verdict.addresses for path in paths)
