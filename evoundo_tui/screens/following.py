"""Keeps a screen up with a recording. It indexes a slice at a time, so that keys never wait for a large file."""

import asyncio
import time
from collections.abc import Callable
from typing import Final

from evoundo_engine.recording.reader import Recording
from evoundo_tui.widgets.lines import Line

SLICE: Final = 2000  # events, which take a few milliseconds
_REDRAW_SECONDS: Final = 0.1
_POLL_SECONDS: Final = 0.03

TORN: Final = "The recording ends in the middle of an event, as when its run was cut short. All before that is here."


async def keep_up(source: Callable[[], Recording], growing: Callable[[], bool], changed: Callable[[], None]) -> None:
    """Calls `changed` as more is indexed, and once more when nothing is `growing` the file. Then it returns."""
    seen, due = -1, 0.0
    while True:
        alive, recording = growing(), source()
        recording.scan(SLICE)
        if recording.scanned and not alive:
            return changed()
        if recording.whole_bytes != seen and time.monotonic() >= due:
            seen, started = recording.whole_bytes, time.monotonic()
            changed()
            due = time.monotonic() + max(_REDRAW_SECONDS * (not recording.scanned), 4 * (time.monotonic() - started))
        await asyncio.sleep(_POLL_SECONDS if recording.scanned else 0.001)


def progress(recording: Recording, following: bool) -> Line:
    if not recording.scanned:
        return [(f"indexing {recording.whole_bytes / 2**20:,.0f} MB  ", "warning")]
    return [("following  ", "warning")] if following else [("cut short  ", "warning")] if recording.torn else ()
