"""The state by address: as it was before the trial, and as it is now."""

from typing import Final

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.preview import preview
from evoundo_engine.harness.tree import ABSENT, Path, Value, lookup, overlaps
from evoundo_engine.language.surfaces import same
from evoundo_engine.recording.breakpoints import OnChange
from evoundo_engine.recording.cursor import Position
from evoundo_tui.panes.pane import Pane, Scene, Subject
from evoundo_tui.panes.state_rows import Outline, Row
from evoundo_tui.widgets.lines import Line, fit

_SEARCHED: Final = 2000  # characters of each value
_LEAD: Final = 6  # characters kept of the start that two values share


class StatePane(Pane[Row]):
    TITLE = "State"
    HELP = (
        "Each address that the trial changes, before it and now: + is added, - removed, ~ changed and ↕ moved. ▶ was "
        "just written, and ◆ is watched. Enter goes to the step that wrote the value."
    )

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.changed_only = True
        self._outline = Outline()
        self._written: list[Path] = []
        self._base: Value = None
        self._longest_address = 0
        self._position: Position | None = None

    def sync(self) -> None:
        tape, step, own = self.cursor.tape, self.cursor.step, self.cursor.opened.given.state
        moved, self._position = self._position != self.cursor.position, self.cursor.position
        self._written = [tape.root_of(edit.path) for edit in step.edits] if tape and step else []
        current = self._written[-1] if self._written else None
        base = own if not tape or tape.trial.ran.base == "own" else tape.start
        self._longest_address = max(
            (len(format_address(root)) for root in (tape.roots[:20] if tape else ())), default=0
        )
        if tape and self.changed_only:
            rows, index = self._outline.written(tape, self._position.moment, current)
            self.note = [(f"changed only; {self.app.key_for('show_all')} shows all", "dim")]
            self.empty = "The trial changes nothing."
        else:
            rows, index = self._outline.everything(base, tape, current)
            self.note = [("every address" if tape else "as given", "dim")]
            self.empty = "The state is empty."
        if self.filter and not self.changed_only and len(rows) == len(self.unfiltered) and self._base is base:
            self.redraw()  # filtering a large state again would be felt in each step
        else:
            self.show(rows, index if moved else None)
        self._base = base

    def heading(self, width: int) -> Line:
        address, value = self._widths(width)
        return ["    ", *fit(["address"], address), " ", *fit(["before"], value), " now" if self.cursor.tape else ""]

    def draw(self, item: Row, width: int) -> Line:
        address_width, value_width = self._widths(width)
        path, inner, veil = _path(item), item.inner, self.app.veil
        old, new = (inner.old, inner.new) if inner else self._values(item.path)
        sign = "↕" if inner and inner.kind == "moved" else self._sign(path, old, new)
        before, now = self._texts(item, old, new, value_width if sign == "~" else 0)
        tape = self.cursor.tape
        over = bool(tape and not tape.trial.passed and self.cursor.position.moment == len(tape.steps))
        tone = "dim" if sign == " " else "bad" if over else "warning"
        name = "  " + format_address(("_", *veil.mask(inner.path)))[1:] if inner else veil.address(path)
        watched = OnChange(path) in self.scene.breakpoints
        return [
            ("◆" if watched else " ", "bad"),
            ("▶" if not inner and any(overlaps(path, each) for each in self._written) else " ", "accent bold"),
            (f"{sign} ", f"{tone} bold"),
            *fit([name], address_width),
            " ",
            *fit([(before, "dim" if old is ABSENT else "value")], value_width),
            (f" {now}" if tape else "", tone),
        ]

    def _widths(self, width: int) -> tuple[int, int]:
        """Of the address, which takes what it needs within limits, and of each value."""
        address = min(max(self._longest_address, width // 3), width // 2)
        return address, (width - 6 - address) // 2

    def _values(self, path: Path) -> tuple[Value, Value]:
        if tape := self.cursor.tape:
            return tape.value(path, 0), tape.value(path, self.cursor.position.moment)
        return (value := lookup(self.cursor.state, path)), value

    def _sign(self, path: Path, old: Value, new: Value) -> str:
        if same(path, old, new) if self.cursor.entry.has_programs else equivalent(old, new):
            return " "
        return "+" if old is ABSENT else "-" if new is ABSENT else "~"

    def _texts(self, row: Row, old: Value, new: Value, room: int) -> tuple[str, str]:
        """With `room`, a start that would fill it in both is left out, so that the difference shows."""
        veil, path = self.app.veil, _path(row)
        if row.inner and row.inner.kind == "moved":
            return f"place {(row.inner.old_index or 0) + 1}", f"place {(row.inner.new_index or 0) + 1}"
        if row.inner:
            parents = (lookup(side, row.inner.path[:-1]) for side in self._values(row.path))
            before, now = (
                veil.preview_within(parent, path) if lookup(parent, path[-1:]) is value else veil.preview(value, path)
                for parent, value in zip(parents, (old, new), strict=True)
            )
        else:
            before, now = veil.preview(old, path), veil.preview(new, path)
        if room and before == now and isinstance(old, str) and isinstance(new, str) and len(old + new) > 2 * room:
            return f"{len(old):,} characters", f"{len(new):,} characters"
        if room and before != now and (shared := _shared_length(before, now)) > room - _LEAD > 0:
            return "…" + before[shared - _LEAD :], "…" + now[shared - _LEAD :]
        return before, now

    def matches(self, item: Row, needle: str) -> bool:
        """Masking is slow, so only a row that matches without it is checked with it."""
        path = _path(item)
        if needle in format_address(path).lower():
            return True
        old, new = (item.inner.old, item.inner.new) if item.inner else self._values(path)
        return any(
            needle in preview(value, _SEARCHED).lower()
            and needle in preview(self.app.veil.mask(value, path), _SEARCHED).lower()
            for value in ([old] if old is new else [old, new])
        )

    def subject(self) -> Subject | None:
        return self.subject_at(_path(self.current)) if self.current else None

    def origin(self) -> Position | str:
        tape, position = self.cursor.tape, self.cursor.position
        changes = tape.changes(_path(self.current)) if tape and self.current else []
        if earlier := [moment for moment in changes if moment <= position.moment]:
            # From the write itself, the one before it.
            return position._replace(moment=earlier[-2 if earlier[-1] == position.moment and earlier[1:] else -1])
        return "No step has changed this value yet: it is as the trial began."


def _path(row: Row) -> Path:
    return (*row.path, *row.inner.path) if row.inner else row.path


def _shared_length(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))
