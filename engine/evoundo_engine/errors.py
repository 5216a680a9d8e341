"""The faults that callers are expected to handle. Each message is complete as it stands."""

from collections.abc import Iterable, Sequence


class EvoUndoError(Exception):
    """The base of every expected fault."""


class BadInput(EvoUndoError, ValueError):
    """A file, argument or value that cannot be used."""


class SystemFault(EvoUndoError):
    """The model server or the machine failed, through no fault of the input."""


class Conflict(EvoUndoError):
    """Later work overlaps the change to undo. Nothing was touched."""

    def __init__(self, message: str, addresses: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.addresses = list(addresses)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no choice is close."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower()[:100], list(choices), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""
