"""Where each pane goes. A small terminal shows two, with the rest behind tabs."""

from typing import Any, Final

from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget

from evoundo_tui.panes.attempts import AttemptsPane
from evoundo_tui.panes.pane import Pane, Scene
from evoundo_tui.panes.program import ProgramPane
from evoundo_tui.panes.residuals import ResidualsPane
from evoundo_tui.panes.state import StatePane
from evoundo_tui.panes.transcript import TranscriptPane
from evoundo_tui.panes.trials import TrialsPane
from evoundo_tui.panes.witness import WitnessPane

_ROOM_FOR_ALL: Final = Size(104, 26)
_TRIALS_HEIGHT: Final = 14  # ten development states, two more rows and the frame

type _Group = tuple[list[Pane[Any]], Region]  # panes that share a place, behind tabs


class Desk(Widget):
    DEFAULT_CSS = "Desk { height: 1fr; }"

    def __init__(self, scene: Scene) -> None:
        self.attempts, self.trials, self.program = AttemptsPane(scene), TrialsPane(scene), ProgramPane(scene)
        self.state, self.witness, self.residuals = StatePane(scene), WitnessPane(scene), ResidualsPane(scene)
        self.transcript = TranscriptPane(scene)
        self.panes: list[Pane[Any]] = [
            *(self.attempts, self.trials, self.program, self.transcript),
            *(self.state, self.witness, self.residuals),
        ]
        super().__init__(*self.panes)
        self.maximised = False
        self.shown: list[Pane[Any]] = []
        self._scene = scene
        self._recent: list[Pane[Any]] = [self.program, self.state, *self.panes]  # the first of its tabs is in front
        self._tiling = _Tiling()

    @property
    def layout(self) -> Layout:
        return self._tiling

    @property
    def front(self) -> Pane[Any]:
        return self._recent[0]

    def raise_pane(self, pane: Pane[Any]) -> None:
        self._recent = list(dict.fromkeys([pane, *self._recent]))
        if pane not in self.shown and self._scene.ready:
            pane.sync()  # the next key may act on it before it is drawn
        if pane not in self.shown or self.transcript in self.shown:
            self.rearrange()

    def rearrange(self) -> None:
        self._clear_arrangement_cache()
        self.refresh(layout=True)

    def sync(self) -> None:
        """A pane out of view falls behind the cursor, and catches up when it is wanted."""
        for pane in dict.fromkeys([*self.shown, self.front]) if self._scene.ready else ():
            pane.sync()

    def place(self, size: Size) -> dict[Pane[Any], Region]:
        places = {}
        for tabs, region in self._groups(size):
            pane = next(pane for pane in self._recent if pane in tabs)
            if pane.tabs != tabs:
                pane.tabs = tabs
                pane.restyle()
            places[pane] = region
        for pane in set(self.shown) - places.keys():
            pane.restyle()  # which stops it from drawing
        fresh, self.shown = [pane for pane in places if pane not in self.shown], list(places)
        for pane in fresh if self._scene.ready else ():
            with pane.reporting():
                pane.sync()
        return places

    def _groups(self, size: Size) -> list[_Group]:
        """The transcript takes the room of several panes, and goes to the back once one of those is wanted."""
        whole, (width, height) = size.region, size
        if self.maximised:
            return [([self.front], whole)]
        if width < _ROOM_FOR_ALL.width or height < _ROOM_FOR_ALL.height:
            if self.front is self.transcript:
                return [(self.panes[:4], whole)]
            self._recent.sort(key=lambda pane: pane is self.transcript)
            top, bottom = whole.split_horizontal((height * 5 + 4) // 9)
            return [(self.panes[:4], top), (self.panes[4:], bottom)]
        left, right = whole.split_vertical(min(width * 7 // 20, 64))
        attempts, trials = left.split_horizontal(height - min(_TRIALS_HEIGHT, height // 2))
        side: list[_Group] = [([self.attempts], attempts), ([self.trials], trials)]
        texts: list[Pane[Any]] = [self.program, self.transcript]
        if next(pane for pane in self._recent if pane not in (self.attempts, self.trials)) is self.transcript:
            return [*side, (texts, right)]
        upper, lower = right.split_horizontal(height * 5 // 8)
        program, state = upper.split_horizontal(upper.height * 4 // 7)
        witness, residuals = lower.split_horizontal(lower.height * 3 // 7)
        self._recent.sort(key=lambda pane: pane is self.transcript)
        groups: list[_Group] = [*side, (texts, program), ([self.state], state)]
        if self._scene.ready and not self._scene.cursor.entry.has_programs and self.front is not self.witness:
            return [*groups, ([self.residuals], lower)]  # only programs have slots
        return [*groups, ([self.witness], witness), ([self.residuals], residuals)]


class _Tiling(Layout):
    name = "tiling"

    def arrange(self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True) -> ArrangeResult:
        assert isinstance(parent, Desk)
        return [WidgetPlacement(region, NULL_OFFSET, NULL_SPACING, pane) for pane, region in parent.place(size).items()]
