"""The list of a ledger's changes."""

from collections.abc import Sequence
from typing import Final

from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.standing import Entry
from evoundo_tui.change_lines import state_span, when
from evoundo_tui.widgets.lines import Line, fit
from evoundo_tui.widgets.rows import Rows

_STATE_WIDTH: Final = 23
_WIDE: Final = 100  # columns, from which the date is shown too


class ChangeRows(Rows[Change]):
    HELP = "Each recorded change, newest first, and whether it can still be undone."

    def __init__(self) -> None:
        super().__init__("Changes")
        self.entries: dict[int, Entry] = {}  # by id; each is worked out once its row is near the selection

    def near(self) -> Sequence[Change]:
        """The rows that could be in view, nearest to the selection first."""
        reach = self.size.height
        places = range(max(0, self.index - reach), min(len(self.items), self.index + reach + 1))
        return [self.items[place] for place in sorted(places, key=lambda place: abs(place - self.index))]

    def draw(self, item: Change, width: int) -> Line:
        entry = self.entries.get(item.id)
        state: Line = [state_span(entry)] if entry else [("…", "dim")]
        flags = [(f"! {returned} came back  ", "warning") for returned in item.brings_back]
        flags += [("! came back  ", "warning")] if entry and entry.came_back_in else []
        message = [f"{item.message}  "] if item.message else []
        return [
            (f"{item.id:>{max(2, len(str(len(self.items))))}}  ", "name"),
            (f"{when(item)[0 if width >= _WIDE else -5 :]}  ", "dim"),
            *fit(state, _STATE_WIDTH),
            *flags,
            *message,
            (", ".join(item.addresses[:8]), "dim" if message else ""),
        ]

    def words(self, item: Change) -> str:
        return " ".join([str(item.id), item.message, *item.files, *item.addresses])

    @property
    def shows_selection(self) -> bool:
        return True
