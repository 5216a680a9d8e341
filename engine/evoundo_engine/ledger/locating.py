"""Where a folder's ledger is, and which ledgers there are."""

import json
import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from evoundo_engine.errors import SystemFault
from evoundo_engine.ledger.profile import holds_an_agent
from evoundo_engine.ledger.store import SUFFIX, connected
from evoundo_engine.recording.storage import home


class Listing(NamedTuple):
    folder: Path
    changes: int
    updated: float  # seconds since the epoch


def store_path(folder: Path, store: Path | None = None) -> Path:
    slug = re.sub(r"[^A-Za-z0-9]+", "-", folder.name).strip("-")[:24]
    return (store or home() / "ledgers") / f"{slug}-{sha256(os.fsencode(folder)).hexdigest()[:12]}{SUFFIX}"


def project_of(start: Path) -> Path:
    """The nearest folder at or above `start` that has a ledger, an agent's folder or a repository, short of home."""
    for folder in (start, *start.parents):
        if Path.home().resolve().is_relative_to(folder):
            break
        if store_path(folder).exists() or os.path.lexists(folder / ".git") or holds_an_agent(folder):
            return folder
    return start


def list_ledgers() -> list[Listing]:
    """Those in the default store, the most lately changed first. It takes no lock, and looks at no harness."""
    found = []
    for path in (home() / "ledgers").glob(f"*{SUFFIX}"):
        with suppress(SystemFault), connected(path) as connection:
            meta = dict(connection.execute("SELECT * FROM meta WHERE key IN ('folder', 'started')"))
            newest = connection.execute("SELECT id, time FROM changes ORDER BY id DESC LIMIT 1").fetchone()
            if "folder" in meta:
                count, time = newest or (0, 0)
                found.append(Listing(Path(json.loads(meta["folder"])), count, max(time, float(meta["started"]))))
    return sorted(found, key=lambda listing: listing.updated, reverse=True)
