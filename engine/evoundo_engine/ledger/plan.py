"""An undo that is worked out but not written, and the reasons why there may be none."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evoundo_engine.errors import Conflict
from evoundo_engine.ledger.files import File


class Plan(NamedTuple):
    message: str
    undoes: Sequence[int]  # newest first; none if it only puts an address back
    files: Mapping[str, tuple[File, File]]  # each as it is, and as it will be
    folders: Mapping[str, int | None]  # the mode to make each with, or `None` to remove it once it is empty

    def relinks(self, name: str) -> bool:
        return name in self.files and self.files[name][0].link != self.files[name][1].link


class Blocked(Conflict):
    """Later changes overlap the one to undo. `blockers` has the first of them for each file."""

    def __init__(self, message: str, addresses: Sequence[str], blockers: Sequence[int]) -> None:
        super().__init__(message, addresses)
        self.blockers = list(blockers)
