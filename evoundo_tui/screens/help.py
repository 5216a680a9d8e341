"""What the focused pane shows, and each key that works there."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Final

from textual.app import ComposeResult

from evoundo_tui.actions import Offer, offers
from evoundo_tui.screens.page import Page
from evoundo_tui.widgets.lines import Line, fit, wrap
from evoundo_tui.widgets.prose import Flowing

_KEYS_WIDTH: Final = 11
_ROOM_FOR_TWO: Final = 110  # columns
_ORDER: Final = (
    "Time travel",
    "Breakpoints",
    "Values and diffs",
    "Edit and fork",
    "Panes",
    "Finding things",
    "Lists",
    "General",
)


class _Help(Flowing):
    def __init__(self, page: Page) -> None:
        super().__init__()
        pane = page.focused
        self._about = [(getattr(pane, "title", ""), getattr(pane, "HELP", "")), ("", page.HELP)]
        self._groups: dict[str, list[Offer]] = {}
        for offer in offers(page):
            self._groups.setdefault(offer.binding.group.description if offer.binding.group else "Here", []).append(
                offer
            )

    def flow(self, width: int) -> Iterator[Line]:
        for title, text in self._about:
            if text:
                yield from wrap([(f"{title}. " if title else "", "accent bold"), text], width)
                yield ()
        columns = 2 if width >= _ROOM_FOR_TWO and not self.filter else 1
        names = sorted(self._groups, key=lambda name: _ORDER.index(name) if name in _ORDER else -1)
        blocks = [list(self._block(name, width // columns - 1)) for name in names]
        left: list[Line] = []
        right: list[Line] = []
        for block in blocks:
            (left if columns == 1 or (len(left) < sum(map(len, blocks)) / 2 - 4) else right).extend(block)
        for first, second in zip_longest(left, right, fillvalue=()):
            yield [*fit(first, width // columns), *second]

    def _block(self, name: str, width: int) -> Iterator[Line]:
        yield [(name, "name")]
        for offer in self._groups[name]:
            keys = " ".join(offer.keys)
            keys = keys if len(keys) < _KEYS_WIDTH else offer.keys[0]
            for number, line in enumerate(wrap([offer.binding.tooltip], width - _KEYS_WIDTH)):
                yield [*fit([("" if number else keys, "accent")], _KEYS_WIDTH), *line]
        yield ()


class HelpScreen(Page):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._help = _Help(page)

    def heading(self, width: int) -> tuple[Line, Line]:
        return [("Help", "name")], ()

    def body(self) -> ComposeResult:
        yield self._help

    async def action_help(self) -> None:
        self.go_back()
