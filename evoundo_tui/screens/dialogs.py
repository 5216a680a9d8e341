"""Small questions, asked over the screen that needs the answer."""

from asyncio import Event
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from evoundo_tui.printable import printable
from evoundo_tui.widgets.canvas import Bar
from evoundo_tui.widgets.lines import Line, wrap
from evoundo_tui.widgets.rows import Rows

if TYPE_CHECKING:
    from evoundo_tui.app import EvoUndoApp


class Dialog(ModalScreen[None]):
    DEFAULT_CSS = """
    Dialog { background: transparent; align: center bottom; }
    Dialog Horizontal { height: 1; background: $background; }
    Dialog Input, Dialog Input:focus { width: 1fr; background: $background; background-tint: transparent; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", priority=True)]
    app: EvoUndoApp

    def __init__(self, then: Callable[..., Any]) -> None:
        super().__init__()
        self._then = then

    async def answer(self, *arguments: object) -> None:
        self.app.pop_screen()
        await self._then(*arguments)

    def action_cancel(self) -> None:
        self.app.pop_screen()


class _Typed(Dialog):
    """One with a text field."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", priority=True)]

    def __init__(self, label: str, value: str, then: Callable[..., Any]) -> None:
        super().__init__(then)
        self._label = Bar(lambda _: [[(f" {label} ", "accent bold")]])
        self._label.styles.width = len(label) + 2
        self.field = Input(printable(value), compact=True, select_on_focus=False)
        self.field.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield Horizontal(self._label, self.field)

    def on_mount(self) -> None:
        self.set_focus(self.field)  # at once, so that keys typed ahead reach it

    def on_input_changed(self, event: Input.Changed) -> None:
        if (safe := printable(event.value)) != event.value:  # it was pasted
            self.field.value = safe

    async def typed(self) -> str:
        """The text, once the field has taken each key that came before."""
        drained = Event()
        self.field.call_later(drained.set)
        await drained.wait()
        return printable(self.field.value)


class Prompt(_Typed):
    def __init__(
        self, question: str, value: str, typing: Callable[[str], object] | None, then: Callable[[str], Any]
    ) -> None:
        super().__init__(f"{question}:", value, then)
        self._first, self._last = value, value
        self._typing = typing

    def on_input_changed(self, event: Input.Changed) -> None:
        self._pass_on(self.field.value)

    async def action_submit(self) -> None:
        self._pass_on(text := await self.typed())
        await self.answer(text)

    def action_cancel(self) -> None:
        self._pass_on(self._first)
        super().action_cancel()

    def _pass_on(self, text: str) -> None:
        if self._typing and text != self._last and self.is_active:
            self._last = text
            self._typing(text)


class _Choices(Rows[tuple[int, Line]], can_focus=False):
    def draw(self, item: tuple[int, Line], width: int) -> Line:
        return item[1]

    @property
    def shows_selection(self) -> bool:
        return True


class Picker(_Typed):
    DEFAULT_CSS = """
    Picker { align: center middle; background: $background 60%; }
    Picker > Vertical { width: 76; max-width: 100%; max-height: 80%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", priority=True),
        Binding("up", "move(-1)", priority=True),
    ]

    def __init__(self, title: str, choices: Sequence[Line], then: Callable[[int], Any]) -> None:
        super().__init__("Type to filter:", "", then)
        self._choices = _Choices(title)
        self._choices.note = [("enter chooses, esc closes", "dim")]
        self._choices.show(list(enumerate(choices)))

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.styles.height = len(self._choices.items) + 3
            yield self._choices
            yield from super().compose()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._filter(self.field.value)

    async def action_submit(self) -> None:
        self._filter(await self.typed())
        await self.on_rows_chosen()

    async def on_rows_chosen(self) -> None:
        if choice := self._choices.current:
            await self.answer(choice[0])

    def _filter(self, text: str) -> None:
        if text != self._choices.filter:
            self._choices.set_filter(text)

    async def action_move(self, rows: int) -> None:
        self._filter(await self.typed())
        self._choices.select(self._choices.index + rows)


class Confirmation(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,Y", "agree", priority=True),
        Binding("n,N,q,enter", "cancel", priority=True),
    ]

    def __init__(self, question: str, then: Callable[[], Any]) -> None:
        super().__init__(then)
        self._question: Line = [
            (question, "warning bold"),
            ("  y", "accent bold"),
            " yes ",
            ("n", "accent bold"),
            " no",
        ]

    def compose(self) -> ComposeResult:
        bar = Bar(self._lines)
        bar.styles.height = len(self._lines(self.app.size.width))
        yield bar

    def _lines(self, width: int) -> list[Line]:
        return [[" ", *line] for line in wrap(self._question, width - 2)]

    async def action_agree(self) -> None:
        await self.answer()
