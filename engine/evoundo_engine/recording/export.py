"""A copy of a recording that is fit to share."""

from collections.abc import Iterator
from os import PathLike

from evoundo_engine.harness.masking import Masker
from evoundo_engine.recording.events import AnyEvent, Streamed
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.writer import Writer


def export(recording: Recording, path: str | PathLike[str]) -> bool:
    """Writes the scanned recording to `path` with its secrets masked. Returns whether it found any."""
    # A first pass learns them all, since a secret can show under an innocent name before it shows under its own.
    masker = Masker(recording.header.title)
    for events in _events(recording):
        masker.mask(events)
    masked = masker.found_any or recording.header.masked
    with Writer.create(path, masker.mask(recording.header.title), masked=masked) as writer:
        try:
            for events in _events(recording):
                writer.write(masker.mask(events) if masker.found_any else events)
        except BaseException:
            if writer.path.is_file():
                writer.path.unlink()  # or half a copy would pass for all of it, and stand in the way of the next
            raise
    return masker.found_any


def _events(recording: Recording) -> Iterator[list[AnyEvent]]:
    """With streamed text joined up, so that no secret is split between two pieces."""
    for case in recording.cases:
        pieces: list[Streamed] = []
        for events in recording.events(case):
            if isinstance(events[0], Streamed):
                pieces.append(events[0])
                continue
            yield _joined(case, pieces) + events
            pieces = []
        yield _joined(case, pieces)


def _joined(case: int, pieces: list[Streamed]) -> list[AnyEvent]:
    channels = dict.fromkeys(piece.channel for piece in pieces)
    return [Streamed(case, name, "".join(each.text for each in pieces if each.channel == name)) for name in channels]
