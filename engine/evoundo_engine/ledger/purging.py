"""Erases a change's content from all that is stored.

What a change wrote also stands in later versions of its files, and what it removed in earlier ones. So each such value
and line is overwritten wherever it stands in a version of those files, and each secret in any file. The rest of every
version stays, so that other changes can still be undone.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final, NamedTuple

from evoundo_engine.errors import BadInput, EvoUndoError
from evoundo_engine.harness.secrets import secret_spans
from evoundo_engine.harness.tree import ABSENT, Opaque, Value
from evoundo_engine.ledger.files import File
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.spelling import spellings
from evoundo_engine.ledger.store import SUFFIX, Store, open_store
from evoundo_engine.ledger.trees import syntax_among, tree_of
from evoundo_engine.ledger.veil import Veil
from evoundo_engine.ledger.versions import PURGE_MARK, blob_of
from evoundo_engine.recording.storage import automatic_recordings

_COMMENT: Final = re.compile(r"(?:^|\s)(?:#|//|/\*)+(.*?)(?:\*/|$)")


class Content(NamedTuple):
    change_id: int
    pieces: dict[Path, set[bytes]]  # by file: text to overwrite, or the whole of a version that is not text
    secrets: set[bytes]
    still_in: list[str]


class Purged(NamedTuple):
    versions: int
    recordings: int
    still_in: list[str]  # files of the harness
    unreached: list[str]  # why another ledger could not be opened

    @property
    def warnings(self) -> list[str]:
        held = [f"{name} still holds some of it, which its next change would store again." for name in self.still_in]
        return held + [f"Not purged: {reason}" for reason in self.unreached]


def content_of(session: Session, change: Change) -> Content:
    content = Content(change.id, {}, set(), [])
    for edit in change.edits:
        before, after = session.sides(edit)
        texts = {*_only_in(edit.name, before, after), *_only_in(edit.name, after, before)}
        pieces = {piece.encode(errors="replace") for piece in texts} - {PURGE_MARK}
        pieces |= {file.data for file in (before, after) if file.data and file.text is None}
        content.pieces[session.scope.folder / edit.name] = pieces
        joined = "\n".join(texts)
        secrets = Veil().add(edit.name, before, after).secrets(joined) | {joined[a:b] for a, b in secret_spans(joined)}
        # A short one could be an ordinary word in another file.
        content.secrets.update(secret.encode(errors="replace") for secret in secrets if len(secret) >= 8)
        with suppress(BadInput):
            now = session.read(edit.name).data or b""
            if any(piece in now and piece in (after.data or b"") for piece in pieces | content.secrets):
                content.still_in.append(shown(edit.name))
    return content


def purge(ledger: Path, content: Content) -> Purged:
    """One ledger at a time, so that two purges cannot wait for each other."""
    recordings = [path for path in automatic_recordings() if _tells(path, ledger, content)]
    for path in recordings:
        path.unlink(missing_ok=True)
    versions, unreached = 0, []
    for path in sorted({*ledger.parent.glob(f"*-{'[0-9a-f]' * 12}{SUFFIX}")} - {ledger}):
        try:
            versions += _purge_store(path, content, is_its_own=False)
        except EvoUndoError as error:
            unreached.append(str(error))
    # This one goes last: until it has, a purge that was cut short can be run again.
    versions += _purge_store(ledger, content, is_its_own=True)
    return Purged(versions, len(recordings), content.still_in, unreached)


def _purge_store(path: Path, content: Content, *, is_its_own: bool) -> int:
    with open_store(path) as store:
        erased = _erase(store, content)
        if is_its_own:
            store.sql("UPDATE changes SET purged = 1, message = '' WHERE id = ?", (content.change_id,))
        store.connection.commit()
        if erased or is_its_own:
            store.sql("VACUUM")
    return erased


def _only_in(name: str, file: File, other: File) -> Iterator[str]:
    """The values and comments, or else the lines, that `file` has and `other` has not."""
    text, other_text = file.text or "", other.text or ""
    syntax = syntax_among(name, file, other)
    tree, other_tree = tree_of(file, syntax), tree_of(other, syntax)
    lines = set(text.splitlines()) - set(other_text.splitlines())
    found = lines
    if tree is not ABSENT:
        found = set(_leaves(tree)) - set(_leaves(other_tree))
        found |= {comment[1] for line in lines for comment in _COMMENT.finditer(line)}
        found |= {line[start:end] for line in lines for start, end in secret_spans(line)}  # as in a key
        # An unusual escape or fold hides a value from a search for it, so its lines go whole.
        if any(not any(piece in text for piece in spellings(value)) for value in found if spellings(value)):
            found |= lines
    return (piece for value in found for piece in spellings(value.strip()) if piece not in other_text)


def _leaves(value: Value) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _leaves(child)
    elif isinstance(value, Opaque):
        yield value.text
    elif type(value) is str or (type(value) is int and value > 99_999):
        yield str(value)


def _erase(store: Store, content: Content) -> int:
    """Returns how many versions held any of it."""
    folder = Path(json.loads(store.get("folder") or '""'))
    pieces_of: dict[int | None, list[list[bytes]]] = {}
    longest_first = {path: sorted(pieces, key=len, reverse=True) for path, pieces in content.pieces.items()}
    query = "SELECT name, before FROM edits UNION SELECT name, after FROM edits UNION SELECT name, version FROM files"
    real = {path.resolve(): pieces for path, pieces in longest_first.items()}  # a file may go by several names
    by_name: dict[bytes, list[bytes]] = {}
    for name, version in store.sql(query).fetchall():
        if name not in by_name:
            by_name[name] = real.get((folder / os.fsdecode(name)).resolve(), [])
        pieces_of.setdefault(blob_of(version), []).append(by_name[name])

    def cleaned(blob: int) -> bytes | None:
        data = store.versions.content(blob)
        # A version that nothing names, such as one that came and went with a link, could be of any file.
        lists = pieces_of.get(blob, list(real.values()))
        if data is None or (File(data).text is None and any(data in pieces for pieces in lists)):
            return None
        return _overwritten(data, [*(piece for pieces in lists for piece in pieces), *content.secrets])

    blobs = store.sql("SELECT id, base FROM blobs ORDER BY id").fetchall()
    changed = {blob for blob, _ in blobs if cleaned(blob) != store.versions.content(blob)}
    for blob, base in reversed(blobs):  # a version is read through older ones, which must still be as they were
        if blob in changed or base in changed:
            store.versions.rewrite(blob, cleaned(blob), base and cleaned(base))
    for blob in changed:
        store.versions.retire(blob)
    for secret in content.secrets:
        for table, column in (("changes", "message"), ("edits", "effects"), ("edits", "places")):
            update = f"UPDATE {table} SET {column} = replace({column}, ?1, ?2) WHERE instr({column}, ?1)"
            store.sql(update, (json.dumps(secret.decode())[1:-1], PURGE_MARK.decode()))
    return len(changed)


def _overwritten(data: bytes, pieces: list[bytes]) -> bytes:
    for piece in pieces:
        data = data.replace(piece, PURGE_MARK)
    return data


def _tells(recording: Path, ledger: Path, content: Content) -> bool:
    """Whether it was made from this ledger, or from another and holds any of the content, or holds a secret."""
    try:
        data = recording.read_bytes()
    except FileNotFoundError:
        return False
    made_from = re.search(rb'"title":"([^"]*-[0-9a-f]{12}) change', data.partition(b"\n")[0])
    if made_from and made_from[1].decode() == ledger.stem:
        return True
    pieces = content.secrets.union(*content.pieces.values()) if made_from else content.secrets
    return any(piece in data for piece in pieces)
