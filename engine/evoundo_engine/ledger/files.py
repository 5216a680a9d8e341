"""A file at one moment, and how it is read."""

import os
from pathlib import Path
from stat import S_IMODE, S_ISREG
from typing import Final, NamedTuple

from evoundo_engine.ledger.patterns import is_login
from evoundo_engine.ledger.profile import shared_files

MAX_FILE_BYTES: Final = 16 * 2**20  # far past settings, prompts and scripts
SETTINGS_SUFFIXES: Final = (".json", ".jsonc", ".json5", ".toml", ".yaml", ".yml")
TOO_LARGE: Final = f"is past the size limit of {MAX_FILE_BYTES >> 20} MiB"


class File(NamedTuple):
    """Through a link, `data` and `mode` are the target's. A link to a folder or to nothing has no data."""

    data: bytes | None = None
    mode: int = 0
    link: str = ""
    unkept: str = ""  # why there is no data though the file has some, as the end of a sentence
    stamp: str = ""  # tells versions apart where the data cannot

    @property
    def text(self) -> str | None:
        """`None` unless it is UTF-8."""
        try:
            return None if self.data is None or b"\0" in self.data else self.data.decode()
        except UnicodeDecodeError:
            return None


NOTHING: Final = File()


def read_tracked(path: Path) -> File:
    """What the ledger keeps of a file. Raises `ParseError` if it holds a login that cannot be told from the rest."""
    if path.is_symlink() and leads_to_login(path):
        return File(link=os.readlink(path))  # noqa: PTH115
    if not is_shared(path.name):
        return read_whole(path)
    from evoundo_engine.ledger.shared import tracked_part

    return tracked_part(path.name, read_whole(path))


def read_whole(path: Path) -> File:
    link = os.readlink(path) if path.is_symlink() else ""  # noqa: PTH115 - pathlib would tidy the link's text
    try:
        status = path.stat()
    except OSError:
        return File(link=link)
    if not S_ISREG(status.st_mode):
        return File(link=link)
    mode, stamp = S_IMODE(status.st_mode), f"{status.st_size} {status.st_mtime_ns}"
    if status.st_size > MAX_FILE_BYTES and not is_shared(path.name):
        return File(None, mode, link, TOO_LARGE, stamp)
    try:
        return File(path.read_bytes(), mode, link)
    except FileNotFoundError:
        return File(link=link)
    except PermissionError:
        return File(None, mode, link, "could not be read", stamp)


def leads_to_login(link: Path) -> bool:
    """Whether the link gives a login an innocent name. Then only the link itself is tracked."""
    target = Path(os.path.realpath(link)).name
    return (is_login(target) or is_shared(target)) and not (is_login(link.name) or is_shared(link.name))


def is_shared(name: str) -> bool:
    return name.rpartition("/")[2] in shared_files()


def parents(name: str) -> list[str]:
    """The folders above a name, nearest first."""
    return [name[:end] for end in range(len(name) - 1, 0, -1) if name[end] == "/"]
