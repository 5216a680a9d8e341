"""Versions of files in the store. Equal content is kept once, and new content as a delta of an earlier version."""

import json
import re
from functools import lru_cache
from hashlib import sha256
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, Final

from evoundo_engine.errors import SystemFault
from evoundo_engine.ledger.files import NOTHING, File

if TYPE_CHECKING:
    from compression.zstd import ZstdDict

# A `File` as JSON, with a blob's id in place of its data. Two files are equal just when their versions are.
type Version = str

NO_VERSION: Final[Version] = json.dumps(NOTHING)
PURGE_MARK: Final = "▒purged▒".encode()  # stands in stored versions for what was purged

# Every 16th version is a delta of the one 16 back, every 256th of the one 256 back, and so on. So reading one of n
# versions takes O(log n) deltas, and none is stored whole again.
_STRIDE: Final = 16
_CACHE_BYTES: Final = 2**26
_SHORTEST_BASE: Final = 8  # zstd takes no shorter one


class Versions:
    def __init__(self, connection: Connection) -> None:
        self._sql = connection.execute
        self._contents: dict[int, bytes | None] = {}
        self._cached_bytes = 0

    def save(self, file: File, previous: Version) -> Version:
        return json.dumps([None if file.data is None else self._blob(file.data, blob_of(previous)), *file[1:]])

    def load(self, version: Version) -> File:
        blob, *rest = _fields(version)
        file = File(None if blob is None else self.content(blob), *rest)
        return file._replace(unkept="was purged") if blob is not None and file.data is None else file

    def content(self, blob: int) -> bytes | None:
        """`None` if it was purged."""
        if blob not in self._contents:
            _, base, _, data = self._row(blob)
            content = data and _expand(data, None if base is None else self.content(base))
            self._cached_bytes += len(content or b"")
            if self._cached_bytes > _CACHE_BYTES:
                self._contents, self._cached_bytes = {}, 0
            self._contents[blob] = content
        return self._contents[blob]

    def unpurged(self, old: Version, new: Version) -> Version:
        """`old`, whole again if `new` still has all that was purged from it. Else no edit after a purge would undo."""
        blob, file = blob_of(old), self.load(new)
        if blob is None or file.data is None or PURGE_MARK not in (data := self.content(blob) or b""):
            return old
        data = _filled(data, file.data)
        is_exact = self._row(blob)[0].startswith(sha256(data).digest())
        return self.save(outline(old)._replace(data=data), new) if is_exact else old

    def rewrite(self, blob: int, content: bytes | None, base: bytes | None) -> None:
        self._sql(
            "UPDATE blobs SET data = ? WHERE id = ?", (None if content is None else _compress(content, base), blob)
        )

    def retire(self, blob: int) -> None:
        """It has lost some of its content, so it must not stand in for a later file that has all of it."""
        self._sql("UPDATE blobs SET digest = ? WHERE id = ?", (b"%s %d" % (self._row(blob)[0][:32], blob), blob))

    def _row(self, blob: int | None) -> tuple[bytes, int | None, int, bytes | None]:
        for row in self._sql("SELECT digest, base, depth, data FROM blobs WHERE id = ?", (blob,)):
            return tuple(row)
        raise SystemFault("The ledger is damaged: a version is missing.")

    def _blob(self, content: bytes, base: int | None) -> int | None:
        digest = sha256(content).digest()
        if base is not None and self._row(base)[0].startswith(digest):
            return base  # even if it is retired, or a file that was only touched would undo its purge
        for (blob,) in self._sql("SELECT id FROM blobs WHERE digest = ?", (digest,)):
            return int(blob)
        depth = 0
        if base is not None:
            depth = self._row(base)[2] + 1
            stride = _STRIDE
            while depth % stride == 0:
                for _ in range(_STRIDE - 1):
                    base = self._row(base)[1]
                stride *= _STRIDE
        data = _compress(content, None if base is None else self.content(base))
        return self._sql("INSERT INTO blobs VALUES (NULL, ?, ?, ?, ?)", (digest, base, depth, data)).lastrowid


def outline(version: Version) -> File:
    """All of a version but its data."""
    return File(None, *_fields(version)[1:])


def blob_of(version: Version) -> int | None:
    blob: int | None = _fields(version)[0]
    return blob


@lru_cache(maxsize=4096)  # planning an undo asks for each version several times
def _fields(version: Version) -> tuple[Any, ...]:
    return tuple(json.loads(version))


def _filled(data: bytes, source: bytes) -> bytes:
    """A guess at what each mark in `data` stands for, from the line of `source` that fits it."""
    lines, position = data.split(b"\n"), 0
    for index, line in enumerate(lines):
        if PURGE_MARK not in line:
            found = source.find(line, position)
            position = position if found < 0 else found + len(line)
            continue
        # Each mark but the last takes as little as it can, so that no search backtracks.
        body = line.rstrip(b",\r")
        first, *others = map(re.escape, body.split(PURGE_MARK))
        middle = b"".join(b"(?>.+?%s)" % part for part in others[:-1])
        ending = b"" if others[-1] else rb"(?=\r?$)"
        if fit := re.compile(b"(?m)^%s%s.+?%s%s" % (first, middle, others[-1], ending)).search(source, position):
            lines[index], position = fit[0] + line[len(body) :], fit.end()
    return b"\n".join(lines)


def _compress(content: bytes, base: bytes | None) -> bytes:
    from compression.zstd import CompressionParameter, compress

    # The window and the tables must span the base, or matches far back in it are missed.
    bits = max(17, (len(content) + len(base or b"")).bit_length())
    options: dict[int, int] = {
        CompressionParameter.window_log: bits,
        CompressionParameter.hash_log: bits - 3,
        CompressionParameter.chain_log: bits - 3,
        CompressionParameter.checksum_flag: 1,
    }
    return compress(content, options=options, zstd_dict=_prefix(base))


def _expand(data: bytes, base: bytes | None) -> bytes:
    from compression.zstd import ZstdError, decompress

    try:
        return decompress(data, _prefix(base))
    except ZstdError as error:
        raise SystemFault(f"The ledger is damaged: {error}.") from error


def _prefix(base: bytes | None) -> tuple[ZstdDict, int] | None:
    from compression.zstd import ZstdDict

    return ZstdDict(base, is_raw=True).as_prefix if base and len(base) >= _SHORTEST_BASE else None
