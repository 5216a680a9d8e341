"""What commands print. A terminal gets colour, a pipe gets plain text, and no text can drive either."""

import json
import os
import sys
import time
from enum import IntEnum
from typing import Final, Literal, Self

import click

from evoundo_tui.printable import printable

type Tone = Literal["good", "bad", "warning", "name", "dim"]
type Span = str | tuple[str, Tone]

_ANSI: Final = {"good": "32", "bad": "31", "warning": "33", "name": "1", "dim": "2"}
_ERASE_LINE: Final = "\r\x1b[K"


class Status(IntEnum):
    """What a command returns. Of several, the largest stands."""

    OK = 0
    REJECTED = 1
    BAD_INPUT = 2
    FAULT = 3


def say(*spans: Span, err: bool = False) -> None:
    """Prints one line."""
    Progress.erase()
    click.echo("".join(map(_styled, spans)), err=err, color=False if os.environ.get("NO_COLOR") else None)


def complain(message: str) -> None:
    for number, line in enumerate(message.split("\n")):
        say(("error: " if number == 0 else "", "bad"), line, err=True)


def say_json(data: object, indent: int | None = None) -> None:
    """In ASCII, which every locale carries and no terminal acts on."""
    Progress.erase()
    click.echo(json.dumps(data, indent=indent))


def _styled(span: Span) -> str:
    return printable(span) if isinstance(span, str) else f"\x1b[{_ANSI[span[1]]}m{printable(span[0])}\x1b[0m"


class Progress:
    """A status line on standard error, for work that turns out to be long. A log gets one every ten seconds."""

    _shown = False

    def __init__(self) -> None:
        self._in_terminal = sys.stderr.isatty()
        self._started = time.monotonic()
        self._due = self._started + (0.3 if self._in_terminal else 10)

    def update(self, text: str) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        line = printable(f"{text} ({now - self._started:.0f} s)")
        if self._in_terminal:
            click.echo(_ERASE_LINE + line, err=True, nl=False)
            Progress._shown = True
        else:
            click.echo(line, err=True)
        self._due = now + (0.05 if self._in_terminal else 10)

    @classmethod
    def erase(cls) -> None:
        if cls._shown:
            cls._shown = False
            click.echo(_ERASE_LINE, err=True, nl=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.erase()
