"""Writes case files. They are private, since a case holds its secrets whole, and appear whole or not at all."""

import json
import os
import stat
from contextlib import suppress
from os import PathLike
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Self

from evoundo_engine.documents.syntax import syntax_of
from evoundo_engine.errors import BadInput, Conflict
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.language.case import Case
from evoundo_engine.language.files import LINES_SUFFIXES, RECORDING_START, load_case


def save_case(case: Case, path: str | PathLike[str]) -> None:
    with CaseSaver(path) as saver:
        saver.add(case)


class CaseSaver:
    """Streams cases to a file, in the format that its name says. It replaces the file once all went well."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._name = path
        self._suffix = Path(path).suffix.lower()
        self._path = Path(path).resolve()  # a symbolic link stays one
        if self._suffix not in (".json", ".yaml", ".yml", ".toml", *LINES_SUFFIXES):
            raise BadInput(f"{path}: a case file ends in .json, .jsonl, .yaml or .toml.")
        if not self._path.parent.is_dir():
            raise BadInput(f"{path}: its folder does not exist.")
        if self._path.exists() and (objection := _why_not_replace(self._path)):
            raise BadInput(f"{path}: {objection}. Name another file.")
        try:
            self._draft = NamedTemporaryFile(dir=self._path.parent, delete=False)  # noqa: SIM115
        except OSError as error:
            error.filename = path
            raise
        self._wanted = False

    def require_room_for(self, count: int) -> None:
        if count > 1 and self._suffix not in LINES_SUFFIXES:
            raise BadInput(f"{self._name}: it can hold only one case. Write several to a .jsonl file.")

    def add(self, case: Case) -> None:
        self.require_room_for(1 + self._wanted)
        self._draft.write(self._text(case).encode())
        self._wanted = True

    def discard(self) -> None:
        self._wanted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        draft = Path(self._draft.name)
        try:
            with self._draft:
                self._draft.flush()
                os.fsync(self._draft.fileno())
            if self._wanted and not error:
                if self._path.exists():
                    draft.chmod(self._path.stat().st_mode)
                draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)

    def _text(self, case: Case) -> str:
        if self._suffix in LINES_SUFFIXES:
            return json.dumps(case.to_data(), ensure_ascii=False) + "\n"
        from evoundo_engine.language.case_text import case_text, with_programs_of

        syntax = syntax_of(str(self._name), "")
        text = case_text(case, syntax)
        with suppress(BadInput, Conflict):
            # Written over its own file, a case changes only its programs, and the comments around them stay.
            if equivalent(load_case(self._name).with_programs(case.programs).to_data(), case.to_data()):
                return with_programs_of(text, self._path.read_bytes().decode(), syntax)
        return text


def _why_not_replace(path: Path) -> str | None:
    if not path.is_file():
        return "it is not a plain file"
    if not path.stat().st_mode & stat.S_IWUSR:
        return "it is read-only"
    with path.open("rb") as file:
        return "it is a recording" if file.read(len(RECORDING_START)) == RECORDING_START else None
