"""What the panes share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from textual import events

from evoundo_engine.harness.tree import Path, Value, lookup
from evoundo_engine.recording.breakpoints import Breakpoint
from evoundo_engine.recording.cursor import Cursor, Position
from evoundo_tui.widgets.lines import Line, Span, width_of
from evoundo_tui.widgets.rows import Rows


@dataclass
class Scene:
    """All that a pane knows of the debugger."""

    cursor: Cursor
    go: Callable[[Position], None]
    reveal: Callable[[Pane[Any]], None]
    breakpoints: list[Breakpoint] = field(default_factory=list)
    cleared: bool = False  # whether the case's secrets are known, so that every copy of one is masked

    @property
    def ready(self) -> bool:
        return self.cleared and bool(self.cursor.entry.attempts)


class Subject(NamedTuple):
    """What a row is about, to view, copy or watch."""

    path: Path
    versions: Callable[[], dict[str, Value]]  # masked, by label; the last is the one to copy


class Pane[T](Rows[T]):
    TITLE = ""

    def __init__(self, scene: Scene) -> None:
        super().__init__(self.TITLE)
        self.scene = scene
        self.cursor = scene.cursor
        self.tabs: Sequence[Pane[Any]] = [self]  # the panes that share its place

    def sync(self) -> None:
        """Catches up with the cursor."""
        raise NotImplementedError

    def subject(self) -> Subject | None:
        return None

    def subject_at(self, path: Path) -> Subject:
        """The state at `path`, as it was before the trial and as it is now."""
        tape, veil = self.cursor.tape, self.app.veil

        def at(moment: int) -> Value:
            parent = tape.value(path[:-1], moment) if tape else lookup(self.cursor.state, path[:-1])
            return veil.within(parent, path) if path else veil.mask(parent)

        moment = self.cursor.position.moment
        return Subject(path, lambda: {"before": at(0), "now": at(moment)} if moment else {"before": at(0)})

    def origin(self) -> Position | str:
        """Where the selected row comes from, or why there is no such place."""
        return "Select a value or a restore, to go to the step that it comes from."

    def caption(self, width: int) -> Line:
        return [span for tab in self.tabs for span in self._tab(tab)]

    def _tab(self, pane: Pane[Any]) -> list[Span]:
        tone = "dim" if pane is not self else "accent bold" if self.has_focus else "name"
        name = f"[{pane.title}]" if pane is self and len(self.tabs) > 1 else pane.title
        return [(f" {self.app.key_for(f'show_{pane.title.lower()}')}", "dim"), (f" {name} ", tone)]

    def on_click(self, event: events.Click) -> None:
        x = event.x - 2
        for tab in self.tabs if event.y == 0 else ():
            if (x := x - width_of(self._tab(tab))) < 0:
                self.scene.reveal(tab)
                return
