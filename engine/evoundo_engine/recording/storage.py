"""Where recordings are kept when the user names no file, and how much room they may take."""

import fcntl
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Final

from evoundo_engine.errors import SystemFault

MAX_AUTOMATIC_BYTES: Final = 256 * 2**20  # thousands of ordinary runs
_ELSEWHERE: Final = "Set EVOUNDO_TUI_HOME to a folder that you can write to"


def home() -> Path:
    """The folder for recordings and ledgers. It may not exist yet."""
    usual = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "evoundo-tui")
    try:
        return Path(os.environ.get("EVOUNDO_TUI_HOME") or usual).expanduser()
    except RuntimeError:
        raise SystemFault(f"There is no home folder. {_ELSEWHERE}.") from None


def private_folder(name: str) -> Path:
    """A folder in `home`, made if need be, that only the user can enter."""
    try:
        for folder in (home(), home() / name):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        error.strerror = f"{error.strerror}. {_ELSEWHERE}"
        raise
    return folder


def automatic_path(title: str) -> Path:
    slug = re.sub(r"[^A-Za-z0-9]+", "-", title).strip("-")[:40]
    return private_folder("recordings") / f"{time.strftime('%Y%m%d-%H%M%S')}-{slug}-{os.urandom(3).hex()}.jsonl"


def automatic_recordings() -> dict[Path, os.stat_result]:
    """Newest first."""
    found = {}
    for path in (home() / "recordings").glob("[0-9]*-*.jsonl"):
        with suppress(FileNotFoundError):  # another process pruned it
            found[path] = path.stat()
    return dict(sorted(found.items(), key=lambda item: item[1].st_mtime_ns, reverse=True))


def prune(limit: int = MAX_AUTOMATIC_BYTES) -> None:
    """Deletes the oldest automatic recordings that pass the cap, except any that is being written."""
    total = 0
    for path, status in automatic_recordings().items():
        if total + status.st_size <= limit:
            total += status.st_size
            continue
        with suppress(BlockingIOError, FileNotFoundError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()
