"""Makes the files that an undo renames over its targets, with all that the targets have besides their content."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evoundo_engine.ledger.files import File


class Write(NamedTuple):
    """What stands at `target` itself, with no link followed, and what is to."""

    name: str
    target: Path
    staged: Path
    old: File
    new: File


def stage(writes: Iterable[Write]) -> None:
    """Hard links that change together stay links. One that the undo does not name is never written through."""
    staged: dict[tuple[int, int, File], Path] = {}
    for write in writes:
        try:
            if write.new.link:
                write.staged.symlink_to(write.new.link)
            elif write.new.data is not None:
                model = (write.staged.parent if write.old.data is None else write.target).stat()
                twin = staged.setdefault((model.st_dev, model.st_ino, write.new), write.staged)
                if write.old.data is not None and twin != write.staged:
                    write.staged.hardlink_to(twin)
                else:
                    _create(write, write.new.data, model)
        except OSError as error:
            raise OSError(error.errno, f"{error.strerror}. Nothing was undone", str(write.target)) from error


def _create(write: Write, data: bytes, model: os.stat_result) -> None:
    with os.fdopen(os.open(write.staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
        stream.write(data)
        stream.flush()
        with suppress(OSError):  # any member can keep the group, but only root can give a file away
            os.fchown(stream.fileno(), -1, model.st_gid)
            os.fchown(stream.fileno(), model.st_uid, -1)
        if write.old.data is not None:
            shutil.copystat(write.target, write.staged)  # for its extended attributes, among which is its ACL
            os.utime(write.staged)
        os.fchmod(stream.fileno(), write.new.mode)
        os.fsync(stream.fileno())
