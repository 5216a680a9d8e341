"""Which screen a case or a recording opens on."""

from pathlib import Path
from typing import TYPE_CHECKING

from evoundo_engine.errors import BadInput
from evoundo_engine.language.case import Case
from evoundo_engine.recording.reader import Recording
from evoundo_engine.verifier.verdict import Settings
from evoundo_tui.screens.following import SLICE
from evoundo_tui.screens.page import Page
from evoundo_tui.session import Session

if TYPE_CHECKING:
    from evoundo_engine.synthesis.strategy import Strategy


def case_screen(case: Case, settings: Settings | None = None) -> Page:
    from evoundo_tui.screens.debugger import DebuggerScreen

    return DebuggerScreen(Session.trying(case, settings or Settings()))


def recording_screen(
    source: Path | Recording, case: int | None = None, strategy: Strategy | None = None, *, follow: bool = False
) -> Page:
    """The debugger on `case` or on the only one, and otherwise the list of cases. The screen closes the recording."""
    recording = source if isinstance(source, Recording) else Recording(source)
    try:
        recording.scan(SLICE)
        while case is not None and case not in recording.cases:
            if not recording.scan(SLICE):
                raise BadInput(f"{recording.path}: it has no case number {case}.")
    except BadInput:
        if not recording.cases or (case is not None and case not in recording.cases):
            recording.close()
            raise
        # What lies before the damage still opens, and the screen says where the damage is.
    if case is None and len(recording.cases) != 1:
        from evoundo_tui.screens.cases import CasesScreen

        return CasesScreen(recording, strategy, follow=follow)
    from evoundo_tui.screens.debugger import DebuggerScreen

    session = Session(recording, next(iter(recording.cases)) if case is None else case, strategy, follow=follow)
    session.resources.enter_context(recording)
    return DebuggerScreen(session, roaming=case is None)
