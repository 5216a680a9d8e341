"""Screens that show one thing in full: a text, a value or a diff."""

from collections.abc import Callable, Iterable

from textual.app import ComposeResult

from evoundo_engine.harness.tree import ABSENT, Value
from evoundo_tui.screens.page import Page
from evoundo_tui.widgets.diff_rows import value_lines
from evoundo_tui.widgets.diff_view import DiffView
from evoundo_tui.widgets.lines import Line
from evoundo_tui.widgets.prose import Flowing, Prose


class _Viewer(Page):
    def __init__(self, title: str, content: Flowing) -> None:
        super().__init__()
        self._title = title
        self._content = content

    def heading(self, width: int) -> tuple[Line, Line]:
        return [(self.app.veil.mask(self._title), "name")], ()

    def body(self) -> ComposeResult:
        yield self._content


class TextScreen(_Viewer):
    """`source` masks what it gives, with `app.veil`."""

    def __init__(self, title: str, source: Callable[[], Iterable[Line]]) -> None:
        super().__init__(title, Prose(source))


class DiffScreen(_Viewer):
    def __init__(self, title: str, old: Value, new: Value, labels: tuple[str, str], *, harness: bool = False) -> None:
        view = DiffView()
        view.compare(old, new, labels, harness=harness)
        super().__init__(title, view)


class ValueScreen(_Viewer):
    """`versions` gives the masked value under each of its labels."""

    def __init__(self, title: str, versions: Callable[[], dict[str, Value]]) -> None:
        super().__init__(title, Prose(lambda: _version_lines(versions())))


def _version_lines(versions: dict[str, Value]) -> Iterable[Line]:
    for label, value in versions.items():
        yield [(label, "accent bold")]
        yield from [[("absent", "dim")]] if value is ABSENT else ([line] for line in value_lines(value))
        yield ()
