"""The protocol lock: all that decides a study's rows. A folder holds the results of one lock only."""

from hashlib import sha256
from importlib.metadata import version
from typing import Any

from msgspec import Struct, json

from evoundo_engine.harness.preview import preview
from evoundo_engine.language.case import Case
from evoundo_engine.study.results import FORMAT_VERSION


class Lock(Struct, frozen=True):
    format: int
    version: str
    settings: dict[str, Any]
    sha256: dict[str, str]

    @property
    def digest(self) -> str:
        return _digest(self)

    def differences(self, wanted: Lock) -> list[str]:
        mine, theirs = ({"version": lock.version, **lock.settings} for lock in (self, wanted))
        found = [
            f"{name} {preview(mine.get(name))}, not {preview(theirs.get(name))}"
            for name in mine | theirs
            if mine.get(name) != theirs.get(name)
        ]
        # A setting that differs explains the hashes that follow from it.
        hashes = self.sha256 | wanted.sha256
        return found or [f"other {name}" for name in hashes if self.sha256.get(name) != wanted.sha256.get(name)]


def lock_of(settings: dict[str, Any], cases: dict[str, list[Case]], prompts: dict[str, str]) -> Lock:
    release = version("evoundo-tui")
    hashed = {**cases, "prompts": prompts, "settings": settings, "version": release}
    return Lock(FORMAT_VERSION, release, settings, {name: _digest(each) for name, each in hashed.items() if each})


def _digest(value: object) -> str:
    return sha256(json.encode(value, order="deterministic")).hexdigest()
