"""What is known about each agent, read from the files in profiles/. docs/ledger.md describes their fields."""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

OTHER: Final = ""  # the profile of a folder of no known agent, and of files that only an `include` pattern names


class Profile(NamedTuple):
    name: str
    groups: Mapping[str, str]  # a key whose members are each a cell, and their surface
    keys: Mapping[str, str]  # a key that is one cell, and its surface; any other is config
    folders: Sequence[str] = ()  # the agent's own folder, within a project or the home folder
    variables: Mapping[str, str] = {}  # a variable that moves that folder, and the path from there to it
    signs: Mapping[str, Sequence[str]] = {}  # a file, and words in it that show its folder to be the agent's own
    inside: Mapping[str, Sequence[str]] = {}  # by role, patterns within the agent's folder
    beside: Mapping[str, Sequence[str]] = {}  # and within the project or home folder
    shared: Mapping[str, Sequence[Sequence[str]]] = {}  # a file that also holds a login, and the keys to track in it

    def is_named(self, folder: Path) -> bool:
        """Whether `folder` has the name of the agent's own folder."""
        return str(folder).endswith(tuple(f"/{name}" for name in self.folders))

    def has_signs(self, folder: Path) -> bool:
        return any(_holds(folder / name, words) for name, words in self.signs.items())


@cache
def profiles() -> dict[str, Profile]:
    found = (Profile(**json.loads(file.read_bytes())) for file in sorted(Path(__file__).parent.glob("profiles/*.json")))
    return {profile.name: profile for profile in found}


@cache
def shared_files() -> dict[str, Sequence[Sequence[str]]]:
    return {name: keys for profile in profiles().values() for name, keys in profile.shared.items()}


def holds_an_agent(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for profile in profiles().values() for name in profile.folders)


def _holds(file: Path, words: Sequence[str]) -> bool:
    try:
        if not file.is_file():
            return False
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            text = "\n" + stream.read(2**20)
    except OSError:
        return False
    return any(word in text for word in words)
