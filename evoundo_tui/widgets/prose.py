"""Text of any length, wrapped to the width that it is given."""

from collections.abc import Callable, Iterable, Sequence

from evoundo_tui.widgets.lines import Line, plain, wrap
from evoundo_tui.widgets.rows import Rows


class Flowing(Rows[Line]):
    """Rows that are laid out afresh for each width. Subclass it with `flow`."""

    _flowed_width = 0

    def flow(self, width: int) -> Iterable[Line]:
        raise NotImplementedError

    def reflow(self) -> None:
        self._flowed_width = 0
        self.redraw()

    def restyle(self) -> None:
        self._flowed_width = 0
        super().restyle()

    def lines(self, width: int, height: int) -> Sequence[Line]:
        if self._flowed_width != width:
            self._flowed_width = width
            self.show(list(self.flow(max(width - 4, 1))))
        return super().lines(width, height)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "choose"

    def action_row_down(self) -> None:
        self._scroll_by(1)

    def action_row_up(self) -> None:
        self._scroll_by(-1)

    def draw(self, item: Line, width: int) -> Line:
        return item

    def words(self, item: Line) -> str:
        return plain(item)


class Prose(Flowing):
    """`source` is asked again when secrets are revealed, so it should mask what it gives."""

    def __init__(self, source: Callable[[], Iterable[Line]], title: str = "", *, id: str | None = None) -> None:
        super().__init__(title, id=id)
        self._source = source

    def flow(self, width: int) -> Iterable[Line]:
        return (piece for line in self._source() for piece in wrap(line, width))
