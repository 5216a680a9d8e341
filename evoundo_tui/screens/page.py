"""The base of every full screen: a heading, a body and a footer, with help, filters, search and the palette."""

from asyncio import Event
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, ClassVar, Final

from textual.app import ComposeResult
from textual.screen import Screen

from evoundo_engine.errors import EvoUndoError
from evoundo_tui.actions import HasActions, action, offers
from evoundo_tui.config import config_path
from evoundo_tui.theming import theme_files
from evoundo_tui.widgets.canvas import Bar
from evoundo_tui.widgets.footer import Footer
from evoundo_tui.widgets.lines import Line, spread, toned
from evoundo_tui.widgets.rows import Rows

if TYPE_CHECKING:
    from evoundo_tui.app import EvoUndoApp

_FILTERED_AS_TYPED: Final = 10_000  # rows; more would be felt in each key
_FINDING: Final = "Finding things"
_GENERAL: Final = "General"


class Page(HasActions, Screen[None], inherit_bindings=False):
    HINTS: ClassVar[Sequence[str]] = ()  # actions in the order of the footer, which drops the last when it is narrow
    AUTO_FOCUS: ClassVar[str | None] = "Rows"
    app: EvoUndoApp

    def __init__(self) -> None:
        super().__init__()
        self.title_bar = Bar(self._title_lines)
        self.footer = Footer()
        self.ready = Event()

    def heading(self, width: int) -> tuple[Line, Line]:
        """The left and right ends of the first line. Call `title_bar.redraw()` when they change."""
        raise NotImplementedError

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self.title_bar
        yield from self.body()
        yield self.footer

    def on_mount(self) -> None:
        if self.AUTO_FOCUS and not self.focused:
            self.set_focus(next((each for each in self.query(self.AUTO_FOCUS) if each.focusable), None))
        self.ready.set()

    def work(self, job: Callable[[], Awaitable[None]]) -> None:
        """Runs `job` between keys, in place of any earlier run of it, until the screen closes."""
        self.run_worker(self._reported(job), group=job.__name__, exclusive=True)

    def restyle(self) -> None:
        """The theme changed, or secrets were revealed or masked again."""

    def tell(self, text: str, tone: str = "") -> None:
        """Shows a notice until the next key."""
        self.footer.tell([(self.app.veil.mask(text), tone)] if text else ())

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns an expected fault into a notice. Actions run inside one already."""
        try:
            yield
        except EvoUndoError as error:
            self.tell(str(error), "bad")
        except OSError as error:
            self.tell(f"{error.filename or 'The system failed'}: {error.strerror or error}.", "bad")

    async def ask(
        self,
        question: str,
        then: Callable[[str], object],
        value: str = "",
        *,
        typing: Callable[[str], object] | None = None,
    ) -> None:
        """Asks for a line of text. `typing` gets it as it changes, and gets `value` back if the user cancels."""
        from evoundo_tui.screens.dialogs import Prompt

        await self.app.push_screen(Prompt(question, value, typing, self._reported(then)))

    async def pick(self, title: str, choices: Sequence[tuple[Line, Callable[[], object]]]) -> None:
        """Offers a list to filter and choose from, and calls the function of the choice."""
        from evoundo_tui.screens.dialogs import Picker

        await self.app.push_screen(
            Picker(title, [line for line, _ in choices], self._reported(lambda n: choices[n][1]()))
        )

    async def confirm(self, question: str, then: Callable[[], object]) -> None:
        from evoundo_tui.screens.dialogs import Confirmation

        await self.app.push_screen(Confirmation(self.app.veil.mask(question), self._reported(then)))

    def _reported(self, function: Callable[..., object]) -> Callable[..., Any]:
        async def call(*arguments: object) -> None:
            with self.reporting():
                if isawaitable(result := function(*arguments)):
                    await result

        return call

    def _title_lines(self, width: int) -> list[Line]:
        left, right = self.heading(width)
        revealed = [(" secrets shown ", "warning bold")] if self.app.veil.revealed else []
        return [toned(spread([" ", *left], [" ", *revealed, *right, " "], width), "bar")]

    @property
    def _rows(self) -> Rows[Any] | None:
        return self.focused if isinstance(self.focused, Rows) else None

    def on_descendant_focus(self) -> None:
        self.footer.redraw()

    def on_screen_resume(self) -> None:
        self.footer.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "back":
            return self.can_go_back() or bool(self._rows and (self._rows.filter or self._rows.needle))
        return action not in ("next_pane", "previous_pane") or len(self.query("Rows, TextArea")) > 1

    def can_go_back(self) -> bool:
        return len(self.app.screen_stack) > 1

    def go_back(self) -> None:
        self.app.pop_screen()

    @action("escape", "Clear the filter and the search, or go back", hint="back", group=_GENERAL)
    def action_back(self) -> None:
        if (rows := self._rows) and (rows.filter or rows.needle):
            rows.needle = ""
            rows.set_filter("") if rows.filter else rows.redraw()
            rows.highlight()
            self.footer.redraw()
        else:
            self.go_back()

    @action("tab", "Go to the next pane", hint="pane", group=_GENERAL)
    def action_next_pane(self) -> None:
        self.focus_next()

    @action("shift+tab", "Go to the previous pane", group=_GENERAL)
    def action_previous_pane(self) -> None:
        self.focus_previous()

    @action("/", "Show only the rows that hold some words", hint="filter", group=_FINDING)
    async def action_filter(self) -> None:
        if rows := self._rows:

            def apply(text: str) -> None:
                if text != rows.filter:
                    rows.set_filter(text)
                rows.highlight()

            as_typed = rows.set_filter if len(rows.unfiltered) <= _FILTERED_AS_TYPED else None
            await self.ask("Filter", apply, rows.filter, typing=as_typed)

    @action("ctrl+f", "Search the pane", group=_FINDING)
    async def action_search(self) -> None:
        def search(text: str) -> None:
            if rows := self._rows:
                rows.needle = text
                self._find(1, skip=0)

        await self.ask("Search", search)

    @action(".", "Go to the next match", group=_FINDING)
    def action_next_match(self) -> None:
        self._find(1)

    @action(",", "Go to the previous match", group=_FINDING)
    def action_previous_match(self) -> None:
        self._find(-1)

    def _find(self, direction: int, skip: int = 1) -> None:
        if (rows := self._rows) and not rows.find(direction, skip):
            nothing = f"Nothing is being searched for. Press {self.app.key_for('search')}."
            self.tell(f'No row holds "{rows.needle}".' if rows.needle else nothing, "warning")

    @action("*", "Reveal secrets, or mask them again", group=_FINDING)
    def action_reveal(self) -> None:
        self.app.veil.revealed = not self.app.veil.revealed
        self.app.restyle()

    @action(": ctrl+p", "Find any action by name", group=_GENERAL)
    async def action_palette(self) -> None:
        def choice(keys: str, summary: str, *target: Any) -> tuple[Line, Callable[[], object]]:
            return [(f"{keys:<10} ", "accent"), summary], lambda: self.app.run_action(*target)

        found = [offer for offer in offers(self) if offer.binding.action != "palette"]
        found.sort(key=lambda offer: isinstance(offer.node, Rows))
        await self.pick("Actions", [choice(o.keys[0], o.binding.tooltip, o.binding.action, o.node) for o in found])

    @action("ctrl+t", "Choose a theme", group=_GENERAL)
    async def action_choose_theme(self) -> None:
        def use(name: str) -> None:
            self.app.use_theme(name)
            self.tell(f'To keep it, put theme = "{name}" in {config_path()}')

        await self.pick("Themes", [([name], partial(use, name)) for name in theme_files()])

    @action("? f1", "Show help", hint="help", group=_GENERAL)
    async def action_help(self) -> None:
        from evoundo_tui.screens.help import HelpScreen

        await self.app.push_screen(HelpScreen(self))

    @action("q", "Quit", hint="quit", group=_GENERAL)
    def action_quit(self) -> None:
        self.app.exit()
