"""Finds where an undo would leave a hook pointing at a script that is gone, though no file's edits overlap."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from evoundo_engine.ledger.files import NOTHING, SETTINGS_SUFFIXES, File
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.session import Session


class Dangling(NamedTuple):
    blocker: int
    sentence: str


class References:
    """`current` gives a file as it is before the undo at hand. `undone` holds positions that count for nothing."""

    def __init__(self, session: Session, current: Callable[[str], File], undone: Container[int]) -> None:
        self._session = session
        self._current = current
        self._undone = undone

    def broken_by(self, change: Change, results: Mapping[str, File]) -> Iterator[Dangling]:
        removed = [name for name, file in results.items() if file == NOTHING and _is_script(name)]
        for settings in filter(_is_settings, self._session.history.edited_after(change.position) if removed else ()):
            for script in removed:
                if _names(results.get(settings) or self._current(settings), script):
                    yield from self._named_later(change, settings, script)
        for settings in filter(_is_settings, results):
            for script, position in self._deletions.items():
                is_later = position > change.position and position not in self._undone and script not in results
                is_new = is_later and _names(results[settings], script) and not _names(self._current(settings), script)
                if is_new and self._current(script) == NOTHING:
                    blocker = self._session.history.at(position).id
                    yield Dangling(
                        blocker, f"{shown(settings)} would name {shown(script)}, which change {blocker} deleted."
                    )

    @cached_property
    def _deletions(self) -> dict[str, int]:
        return {name: position for name, position in self._session.history.deletions.items() if _is_script(name)}

    def _named_later(self, change: Change, settings: str, script: str) -> Iterator[Dangling]:
        for position, *versions in self._session.history.later_versions(settings, change.position):
            before, after = map(self._session.store.versions.load, versions)
            if position not in self._undone and _names(after, script) and not _names(before, script):
                later = self._session.history.at(position)
                if later.undone_by is None:
                    yield Dangling(later.id, f"{shown(settings)} names {shown(script)} since change {later.id}.")
                    return


def _is_settings(name: str) -> bool:
    return name.endswith(SETTINGS_SUFFIXES)


def _is_script(name: str) -> bool:
    return not name.endswith((".md", *SETTINGS_SUFFIXES))


def _names(file: File, script: str) -> bool:
    """By its own name and its folder's, since what comes before those may be a variable."""
    tail, data = "/".join(script.split("/")[-2:]).encode(errors="replace"), file.data or b""
    return tail in data and re.search(rb"(?<![\w.-])%s(?![\w.-])" % re.escape(tail), data) is not None
