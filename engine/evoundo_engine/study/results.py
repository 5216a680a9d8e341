"""What a study stores: rows, and the tables that sum them up. A viewer reads these, and computes nothing."""

from typing import Any, Final

from msgspec import Struct

from evoundo_engine.language.case import Programs
from evoundo_engine.verifier.verdict import Settings

FORMAT_VERSION: Final = 1


class Row(Struct, kw_only=True, omit_defaults=True):
    """One task under one condition. It replays from its `recording`, or else from its `source` and `programs`."""

    id: int = -1  # its line in the file, from 0
    experiment: str
    arm: str
    task: str
    family: str
    outcome: str
    facts: dict[str, Any] = {}
    source: str = ""  # the file of cases that holds the task
    programs: Programs | None = None  # where they are not the task's own
    settings: Settings | None = None
    recording: str = ""
    case: int = 0  # its number in the recording


class Figure(Struct, frozen=True, omit_defaults=True):
    """A cell of a table."""

    text: str
    value: float | None = None  # what a plot draws
    rows: list[int] = []  # those that it counts
    others: list[int] = []  # the rest of those that it is out of


class Table(Struct, frozen=True, omit_defaults=True):
    """The first figure of each line is its label. A table that was not run has only a title and a note."""

    title: str
    note: str
    columns: list[str] = []
    lines: list[list[Figure]] = []


class Summary(Struct, frozen=True):
    scope: list[str]  # sentences on what was run, and on what
    findings: list[str]
    tables: list[Table]
    finished: bool
