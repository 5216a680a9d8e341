"""The files of one study run. They can hold a user's tasks, so they are private."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Final

import msgspec
from msgspec import Struct, json

from evoundo_engine.errors import BadInput
from evoundo_engine.language.case import Case
from evoundo_engine.language.files import load_case
from evoundo_engine.study.lock import Lock
from evoundo_engine.study.report import markdown
from evoundo_engine.study.results import FORMAT_VERSION, Row, Summary

TASKS: Final = "tasks.jsonl"
HOLDOUT: Final = "holdout.jsonl"
FAILURES: Final = "failures.jsonl"
REPORT: Final = "report.md"
_LOCK: Final = "lock.json"
_ROWS: Final = "rows.jsonl"
_SUMMARY: Final = "summary.json"
_RECORDINGS: Final = "recordings"


class _Version(Struct):
    format: int


class Folder:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.recordings = self.path / _RECORDINGS

    def read_lock(self) -> Lock:
        if not (self.path / _LOCK).exists():
            raise BadInput(f"{self.path}: it holds no study. Make one with `evoundo-tui study run --out`.")
        if (found := self._read(_LOCK, _Version).format) > FORMAT_VERSION:
            raise BadInput(
                f"{self.path}: it is a study of format {found}, and this release reads up to format {FORMAT_VERSION}. "
                "Upgrade evoundo-tui to open it."
            )
        return self._read(_LOCK, Lock)

    def read_summary(self) -> Summary:
        self.read_lock()
        return self._read(_SUMMARY, Summary)

    @property
    def is_finished(self) -> bool:
        return all((self.path / name).exists() for name in (_ROWS, REPORT, _SUMMARY)) and self.read_summary().finished

    def rows(self, ids: list[int]) -> list[Row]:
        if any(not 0 <= each < len(self._row_lines) for each in ids):
            raise BadInput(f"{self.path / _ROWS}: it lacks rows that the tables count.")
        return [_decoded(self._row_lines[each], Row, f"{self.path / _ROWS}:{each + 1}") for each in ids]

    def case_of(self, row: Row) -> Case:
        case = load_case(self.path / Path(row.source).name, row.task)
        return case.with_programs(row.programs) if row.programs else case

    def recording_of(self, row: Row) -> Path:
        return self.recordings / Path(row.recording).name

    @contextmanager
    def claimed(self, lock: Lock) -> Iterator[None]:
        """Holds the folder for one run, which starts there or goes on there."""
        if self.path.exists() and not self.path.is_dir():
            raise BadInput(f"{self.path}: it is not a folder.")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BadInput(f"{self.path}: another run is writing to it.") from None
            self._check(lock)
            self._write(_LOCK, json.format(json.encode(lock)) + b"\n")
            self.recordings.mkdir(mode=0o700, exist_ok=True)
            yield
        finally:
            os.close(descriptor)

    def write_cases(self, name: str, cases: list[Case]) -> None:
        self._write(name, json.Encoder().encode_lines(case.to_data() for case in cases))

    def write_results(self, rows: list[Row], summary: Summary) -> None:
        self._write(_ROWS, json.Encoder().encode_lines(rows))
        self._write(REPORT, markdown(summary).encode())
        self._write(_SUMMARY, json.encode(summary) + b"\n")

    def _check(self, lock: Lock) -> None:
        if (self.path / _LOCK).exists():
            if differences := self.read_lock().differences(lock):
                problem = f"it holds a study with {'; '.join(differences)}. Results of two protocols are never mixed"
                raise BadInput(f"{self.path}: {problem}. Name another folder.")
            return
        for name in (TASKS, HOLDOUT, FAILURES, REPORT, _ROWS, _SUMMARY, _RECORDINGS):
            if os.path.lexists(self.path / name):
                raise BadInput(f"{self.path}: a study would overwrite its {name}. Name another folder.")

    @cached_property
    def _row_lines(self) -> list[bytes]:
        return self._bytes(_ROWS).splitlines()

    def _read[T](self, name: str, kind: type[T]) -> T:
        return _decoded(self._bytes(name), kind, self.path / name)

    def _bytes(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes().removeprefix(b"\xef\xbb\xbf")
        except FileNotFoundError:
            raise BadInput(f"{self.path}: it has no {name} yet. Run the study again to finish it.") from None

    def _write(self, name: str, data: bytes) -> None:
        """It appears whole or not at all."""
        with NamedTemporaryFile(dir=self.path, delete=False) as draft:
            try:
                draft.write(data)
                draft.flush()
                Path(draft.name).replace(self.path / name)
            finally:
                Path(draft.name).unlink(missing_ok=True)


def _decoded[T](data: bytes, kind: type[T], place: object) -> T:
    try:
        return json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"{place}: it is damaged, or not a study's: {error}.") from None
