"""Reads a folder's commits through git's own commands."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from evoundo_engine.errors import BadInput


class Commit(NamedTuple):
    time: int
    title: str
    files: dict[str, tuple[int, str]]  # by path from the folder: git's mode, which is 0 once deleted, and object id


def commits(folder: Path, paths: Sequence[str]) -> list[Commit]:
    """Those of the current branch's own line that touch `paths`, oldest first."""
    options = "--first-parent -m --root --reverse --raw --no-abbrev --no-renames --relative --no-show-signature -z"
    command = ["git", "--literal-pathspecs", "log", *options.split(), "--format=%ct %H %s", "--encoding=UTF-8"]
    result = subprocess.run([*command, "--", *paths], cwd=folder, capture_output=True, check=False)
    if result.returncode:
        reason = result.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise BadInput(f"{folder}: git has no history here ({reason}). To use an older copy of a file, give --copy.")
    found: list[Commit] = []
    fields = iter(result.stdout.split(b"\0")[:-1])
    for field in fields:
        if field.lstrip().startswith(b":"):
            _, mode, _, object_id, _ = field.decode().split()
            found[-1].files[os.fsdecode(next(fields))] = (int(mode, 8), object_id)
        else:
            time, name, subject = field.decode(errors="replace").lstrip().split(" ", 2)
            found.append(Commit(int(time), f"{subject} ({name[:7]})", {}))
    return found


@contextmanager
def object_reader(folder: Path, limit: int) -> Iterator[Callable[[str], bytes | None]]:
    """Gives a function from an object's id to its content, or to `None` if that is longer than `limit`."""
    pipe = subprocess.PIPE
    with subprocess.Popen(["git", "cat-file", "--batch"], cwd=folder, stdin=pipe, stdout=pipe) as git:

        def read(object_id: str) -> bytes | None:
            assert git.stdin is not None
            assert git.stdout is not None
            git.stdin.write(f"{object_id}\n".encode())
            git.stdin.flush()
            size = git.stdout.readline().rpartition(b" ")[2].strip()
            if not size.isdigit():
                raise BadInput(f"{folder}: git lacks the object {object_id}.")
            if int(size) <= limit:
                return git.stdout.read(int(size) + 1)[:-1]
            for left in range(int(size) + 1, 0, -limit):
                git.stdout.read(min(left, limit))
            return None

        yield read
