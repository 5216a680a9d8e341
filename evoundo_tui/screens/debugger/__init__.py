"""The debugger. Each group of its actions is a class of its own over the same view."""

from evoundo_tui.screens.debugger.breaking import Breaking
from evoundo_tui.screens.debugger.forking import Forking
from evoundo_tui.screens.debugger.inspecting import Inspecting
from evoundo_tui.screens.debugger.travelling import Travelling


class DebuggerScreen(Travelling, Breaking, Inspecting, Forking):
    HELP = (
        "An agent changed its own harness, and claims that it can undo that. The debugger shows the undo being tried "
        "on many states, step by step, and each attempt to repair it. Time runs both ways."
    )
    HINTS = (
        *("cancel_attempt", "step_forward", "step_back", "first_fault", "next_attempt", "diff", "edit"),
        *("next_pane", "list_cases", "continue", "toggle_breakpoint", "toggle_watch", "filter"),
    )
