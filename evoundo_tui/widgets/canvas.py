"""The base of all that we draw. All text reaches the terminal through here, and only lines that changed do."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from rich.segment import Segment
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from evoundo_engine.errors import BadInput
from evoundo_tui.actions import HasActions
from evoundo_tui.widgets.lines import Line, fit, wrap

if TYPE_CHECKING:
    from evoundo_tui.app import EvoUndoApp


class Canvas(HasActions, Widget):
    ALLOW_SELECT = False
    app: EvoUndoApp

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawn: Sequence[Line] = []
        self._drawn_size = Size(0, 0)

    def lines(self, width: int, height: int) -> Sequence[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        """Call it when what `lines` shows may have changed."""
        width, height = self._drawn_size
        if not width:
            return  # it will be drawn when it first has a size
        old = self._drawn
        self._draw(self._drawn_size)
        if changed := [Region(0, y, width, 1) for y in range(height) if old[y] != self._drawn[y]]:
            self.refresh(*changed)

    def restyle(self) -> None:
        """The theme changed, or secrets were revealed or masked again."""
        self._forget()

    def reporting(self) -> AbstractContextManager[None]:
        """Turns an expected fault into a notice on its page."""
        return getattr(self.screen, "reporting", nullcontext)()

    def on_hide(self) -> None:
        self._forget()

    def _forget(self) -> None:
        if self._drawn_size.width:
            self._drawn_size = Size(0, 0)
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_size != (size := self.size):
            self._draw(size)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, palette = self._drawn_size.width, self.app.palette
        line = self._drawn[y] if y < len(self._drawn) else ()
        return Strip([Segment(text, palette[tone]) for text, tone in fit(line, width)], width)

    def _draw(self, size: Size) -> None:
        self._drawn_size = Size(0, 0)  # so that `lines` may call what calls `redraw`
        try:
            lines = self.lines(*size)
        except BadInput as error:  # what is shown is read late, and can turn out to be damaged
            lines = list(wrap([(str(error), "bad")], size.width))
        self._drawn, self._drawn_size = [*lines, *[()] * (size.height - len(lines))], size


class Bar(Canvas):
    """A line or a few, which a function of the width gives."""

    DEFAULT_CSS = "Bar { height: 1; }"

    def __init__(self, source: Callable[[int], Sequence[Line]], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._source = source

    def lines(self, width: int, height: int) -> Sequence[Line]:
        return self._source(width)
