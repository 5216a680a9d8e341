"""Differences between versions of files, as masked lines to show."""

from collections.abc import Iterator, Mapping
from typing import Final, Literal, NamedTuple

from evoundo_engine.harness.merge_runs import Edit, edits
from evoundo_engine.ledger.files import NOTHING, File, is_shared
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.veil import Veil

_CONTEXT: Final = 3

type Sign = Literal["file", "@", "-", "+", " "]


class Line(NamedTuple):
    sign: Sign
    text: str


_TRACKED_KEYS: Final = Line("@", "only its tracked keys are shown, and only they are ever written")


def patch_of_change(session: Session, change: Change) -> list[Line]:
    return [] if change.purged else patch(session, {edit.name: session.sides(edit) for edit in change.edits})


def patch(session: Session, files: Mapping[str, tuple[File, File]]) -> list[Line]:
    """Lines are compared before they are masked, so a secret that changed still shows as a changed line."""
    lines: list[Line] = []
    veil = Veil().add_settings(session)
    for name, (old, new) in files.items():
        veil.add(name, old, new)
        lines += [Line("file", shown(name)), *([_TRACKED_KEYS] if is_shared(name) else _headers(old, new))]
        if old.data != new.data:
            lines += _hunks(old, new)
    return list(map(Line, [line.sign for line in lines], veil.mask([line.text for line in lines])))


def _headers(old: File, new: File) -> Iterator[Line]:
    if NOTHING in (old, new):
        yield Line("@", "created" if old == NOTHING else "deleted")
    elif old.mode != new.mode and old.mode and new.mode:
        yield Line("@", f"mode {old.mode:o} to {new.mode:o}")
    if old.link != new.link:
        sides: tuple[tuple[Sign, str], ...] = (("-", old.link), ("+", new.link))
        yield from (Line(sign, f"a link to {link}") for sign, link in sides if link)
    if unkept := old.unkept or new.unkept:
        yield Line("@", f"it {unkept}, so there is no copy")


def _hunks(old: File, new: File) -> Iterator[Line]:
    if old.unkept or new.unkept:
        return
    if any(file.data is not None and file.text is None for file in (old, new)):
        yield Line("@", f"not text: {len(old.data or b''):,} bytes to {len(new.data or b''):,}")
        return
    before, after = (_lines(file.text or "") for file in (old, new))
    groups: list[list[Edit]] = []
    for edit in edits(before, after):
        if not groups or edit.start - groups[-1][-1].stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(edit)
    # A carriage return is worth showing only where it is what changed.
    end = "\r\n" if len({"\r\n" in file.text for file in (old, new) if file.text}) < 2 else "\n"
    for group in groups:
        position = max(0, group[0].start - _CONTEXT)
        yield Line("@", f"line {position + 1}")
        for edit in group:
            yield from (Line(" ", text.rstrip(end)) for text in before[position : edit.start])
            yield from (Line("-", text.rstrip(end)) for text in before[edit.start : edit.stop])
            yield from (Line("+", text.rstrip(end)) for text in after[edit.span])
            position = edit.stop
        yield from (Line(" ", text.rstrip(end)) for text in before[position : position + _CONTEXT])


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + [rest] * bool(rest)
