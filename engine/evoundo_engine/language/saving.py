"""Writes case files. They are private, since a case holds its secrets whole, and appear whole or not at all."""

import json
import os
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Self

from evoundo_engine.errors import BadInput
from evoundo_engine.language.case import Case
from evoundo_engine.language.files import LINES_SUFFIXES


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
        self._draft = NamedTemporaryFile("w", encoding="utf-8", dir=self._path.parent, delete=False)  # noqa: SIM115
        self._wanted = False

    def add(self, case: Case) -> None:
        if self._wanted and self._suffix not in LINES_SUFFIXES:
            raise BadInput(f"{self._name}: it can hold only one case. Write several to a .jsonl file.")
        self._draft.write(self._text(case.to_data()))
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

    def _text(self, data: dict[str, Any]) -> str:
        if self._suffix in LINES_SUFFIXES:
            return _one_line(data) + "\n"
        return "{\n" + ",\n".join(_json_fields(data)) + "\n}\n"


def _json_fields(data: dict[str, Any]) -> Iterator[str]:
    """Each step of a program gets one line, as people write them."""
    for name, value in data.items():
        if isinstance(value, list) and value:
            text = "[\n  " + ",\n  ".join(map(_one_line, value)) + "\n]"
        else:
            text = json.dumps(value, ensure_ascii=False, indent=2)
        yield f'  "{name}": ' + text.replace("\n", "\n  ")


def _one_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
