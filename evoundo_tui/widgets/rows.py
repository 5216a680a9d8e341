"""A framed list of any length. Only the rows in view are ever drawn."""

from collections.abc import Awaitable, Sequence
from typing import Any, Final

from textual import events
from textual.message import Message

from evoundo_tui.actions import action
from evoundo_tui.widgets.canvas import Canvas
from evoundo_tui.widgets.lines import Line, Spans, fit, highlighted, plain, spread, toned, wrap

_FRAME_WIDTH: Final = 4  # a border and a space on each side
_WHEEL_ROWS: Final = 3
_GROUP: Final = "Lists"


class Rows[T](Canvas, can_focus=True):
    """Subclass it with `draw`, and call `show`. `items` can be any lazy sequence."""

    DEFAULT_CSS = "Rows { height: 1fr; }"

    class Highlighted(Message):
        """The user moved to another row."""

        def __init__(self, rows: Rows[Any]) -> None:
            super().__init__()
            self.rows = rows

    class Chosen(Message):
        """The user pressed enter on a row, or double-clicked it."""

        def __init__(self, rows: Rows[Any]) -> None:
            super().__init__()
            self.rows = rows

    def __init__(self, title: str = "", *, empty: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.title = title
        self.empty = empty  # shown in place of no rows
        self.note: Line = ()  # shown in the bottom border
        self.items: Sequence[T] = ()
        self.index = 0
        self.filter = ""
        self.needle = ""
        self.unfiltered: Sequence[T] = ()
        self._top = 0
        self._page = 1  # rows in view
        self._first_y = 1

    def draw(self, item: T, width: int) -> Line:
        raise NotImplementedError

    def heading(self, width: int) -> Line:
        """The names of the columns, if there are any."""
        return ()

    def caption(self, width: int) -> Line:
        """What the top border says."""
        return [(f" {self.title} ", "accent bold" if self.has_focus else "name")] if self.title else ()

    def words(self, item: T) -> str:
        """What the filter and the search look in."""
        return plain(self.draw(item, 500))

    def matches(self, item: T, needle: str) -> bool:
        return needle in self.words(item).lower()

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.items else None

    def show(self, items: Sequence[T], index: int | None = None) -> None:
        """Replaces the rows. The selection stays where it is, or goes to `items[index]`."""
        self.unfiltered = self.items = items
        if needles := self.filter.lower().split():
            for needle in needles:
                self.items = [item for item in self.items if self.matches(item, needle)]
            index = None
        self.select(self.index if index is None else index)

    def select(self, index: int) -> None:
        self.index = max(0, min(index, len(self.items) - 1))
        self.redraw()

    def set_filter(self, text: str) -> None:
        self.filter, self.index = text, 0
        self.show(self.unfiltered)

    def find(self, direction: int, skip: int = 1) -> bool:
        """Goes to the next row that holds `needle`, round the end if need be."""
        count, needle = len(self.items), self.needle.lower()
        places = ((self.index + direction * (skip + step)) % count for step in range(count if needle else 0))
        found = next((index for index in places if self.matches(self.items[index], needle)), None)
        self.move_to(self.index if found is None else found)
        return found is not None

    def move_to(self, index: int) -> None:
        """Selects a row on the user's behalf."""
        before = self.index
        self.select(index)
        if self.index != before:
            with self.reporting():
                self.highlight()

    def highlight(self) -> None:
        self.post_message(self.Highlighted(self))

    def choose(self) -> Awaitable[None] | None:
        """Hands the message straight to the screen, so that the next key finds whatever it opened."""
        return self.screen._on_message(self.Chosen(self))

    def lines(self, width: int, height: int) -> Sequence[Line]:
        inner, border = width - _FRAME_WIDTH, "accent" if self.has_focus else "border"
        head = self.heading(inner) if self.items else ()
        body: list[Spans] = [toned(fit([" ", *head], inner + 2), "dim")] if head else []
        self._first_y, self._page = 1 + len(body), max(height - 2 - len(body), 1)
        self._scroll_to_selection()
        body += map(self._row, range(self._top, min(self._top + self._page, len(self.items))), [inner] * self._page)
        if not self.items:
            text = "Nothing matches the filter." if self.unfiltered else self.empty
            body += [fit([" ", *line], inner + 2) for line in wrap([(text, "dim")], inner)]
        body += [fit((), inner + 2)] * (height - len(body))
        thumb = self._thumb(height - 2)
        sides = [[("│", border), *body[y], ("┃", "dim") if y in thumb else ("│", border)] for y in range(height - 2)]
        rule = ("─", border)
        narrowed = [(f" filter: {self.filter} ", "warning")] if self.filter else []
        place = [(f" {self.index + 1:,}/{len(self.items):,} ", "dim")] if thumb else []
        note = [" ", *self.note, " "] if self.note else []
        return [
            [("╭─", border), *fit(self.caption(inner), inner, rule), ("─╮", border)],
            *sides,
            [("╰─", border), *spread([*narrowed, *note], place, inner, rule), ("─╯", border)],
        ]

    def _row(self, index: int, width: int) -> Spans:
        line = self.draw(self.items[index], width)
        line = fit(highlighted(line, self.needle) if self.needle else line, width)
        if index == self.index and self.shows_selection:
            return toned([("▏", "accent"), *line, " "], "selected")
        return [(" ", ""), *line, (" ", "")]

    @property
    def shows_selection(self) -> bool:
        return self.has_focus

    def _scroll_to_selection(self) -> None:
        margin = min(2, (self._page - 1) // 2)
        top = max(min(self._top, self.index - margin), self.index + margin + 1 - self._page)
        self._top = max(0, min(top, len(self.items) - self._page))

    def _thumb(self, height: int) -> range:
        if len(self.items) <= self._page:
            return range(0)
        length = max(1, height * self._page // len(self.items))
        start = round((height - length) * self._top / (len(self.items) - self._page))
        return range(start, start + length)

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        width, height = self.size
        row = self._top + event.y - self._first_y
        if event.x == width - 1 and self._thumb(height):
            self.move_to(len(self.items) * (event.y - 1) // max(height - 3, 1))
        elif self._first_y <= event.y < height - 1 and row < len(self.items):
            self.move_to(row)
            if event.chain == 2:
                self.app.call_next(self.app.run_action, "choose", self)

    def on_mouse_scroll_down(self) -> None:
        self._scroll_by(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_by(-_WHEEL_ROWS)

    def _scroll_by(self, rows: int) -> None:
        self._top += rows
        self.move_to(self.index + rows)

    @action("down j", "Go down a row", group=_GROUP)
    def action_row_down(self) -> None:
        self.move_to(self.index + 1)

    @action("up k", "Go up a row", group=_GROUP)
    def action_row_up(self) -> None:
        self.move_to(self.index - 1)

    @action("pagedown ctrl+d", "Go down a page", group=_GROUP)
    def action_next_page(self) -> None:
        self._scroll_by(self._page)

    @action("pageup ctrl+u", "Go up a page", group=_GROUP)
    def action_previous_page(self) -> None:
        self._scroll_by(-self._page)

    @action("home g", "Go to the first row", group=_GROUP)
    def action_first_row(self) -> None:
        self.move_to(0)

    @action("end G", "Go to the last row", group=_GROUP)
    def action_last_row(self) -> None:
        self.move_to(len(self.items))

    @action("enter", "Open the row, or go to where it came from", hint="open", group=_GROUP)
    async def action_choose(self) -> None:
        if self.items and (opening := self.choose()):
            await opening
