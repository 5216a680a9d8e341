"""The messages that a model is sent. What all requests share comes first, for the server's prefix cache."""

from hashlib import sha256
from os import PathLike
from pathlib import Path
from string import Template
from typing import Final

from msgspec import json

from evoundo_engine.errors import BadInput
from evoundo_engine.synthesis.synthesizer import Request
from evoundo_engine.synthesis.vllm.schema import operation_list
from evoundo_engine.synthesis.vllm.view import view_of

BUILT_IN: Final = Path(__file__).parent / "templates"

_CASE: Final = ("state", "instruction", "goal")
_PLACEHOLDERS: Final = {
    "system.txt": ("operations", "l1"),
    "l1.txt": (),
    "repair.txt": (*_CASE, "mutation", "rejected"),
    "rejected.txt": ("witness", "recovery", "contract", "feedback"),
    "propose.txt": (*_CASE, "feedback"),
}


class Prompts:
    """The built-in templates, each replaced by the file of its name in `folder` where there is one."""

    def __init__(self, folder: str | PathLike[str] | None = None) -> None:
        own = {name: path for name in _PLACEHOLDERS if folder and (path := Path(folder, name)).exists()}
        if folder and not own:
            raise BadInput(f"{folder}: it holds none of {', '.join(_PLACEHOLDERS)}. Copy them from {BUILT_IN}.")
        self.texts = {name: _read(own.get(name, BUILT_IN / name)) for name in _PLACEHOLDERS}
        self.digest = sha256(json.encode(self.texts)).hexdigest()

    def messages(self, request: Request) -> list[dict[str, str]]:
        fields = view_of(request) | {"operations": operation_list(request.language, request.proposing)}
        fields["l1"] = self._fill("l1.txt", {}) if request.language == "L1" else ""
        fields["rejected"] = f"\n{self._fill('rejected.txt', fields)}\n" if request.feedback else ""
        task = self._fill("propose.txt" if request.proposing else "repair.txt", fields)
        return [{"role": "system", "content": self._fill("system.txt", fields)}, {"role": "user", "content": task}]

    def _fill(self, name: str, fields: dict[str, str]) -> str:
        return Template(self.texts[name]).safe_substitute(fields).strip()


def _read(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path}: it is not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None
    known = _PLACEHOLDERS[path.name]
    for name in Template(text).get_identifiers():
        if name not in known:
            choices = ", ".join(f"${each}" for each in known) or "plain text"
            raise BadInput(f"{path}: there is no ${name} here, only {choices}. Write $$ for a dollar sign.")
    return text.strip()
