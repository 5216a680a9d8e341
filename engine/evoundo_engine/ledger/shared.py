"""Files in which harness state lies beside a login. Only the state is ever stored, and only it is ever rewritten."""

import json
from collections.abc import Iterator, Sequence

from evoundo_engine.documents.reading import ParseError, read_value
from evoundo_engine.harness.tree import ABSENT, Path, Value, lookup, updated
from evoundo_engine.ledger.files import NOTHING, File
from evoundo_engine.ledger.profile import shared_files
from evoundo_engine.ledger.scope import as_text


def tracked_part(basename: str, whole: File) -> File:
    """The tracked keys, as a JSON file of their own."""
    part = updated({}, _tracked(basename, _value(whole)).items())
    return File(_dumps(part).encode()) if part else NOTHING


def with_part(basename: str, whole: File, part: File) -> File:
    """`whole`, with its tracked keys as `part` has them, and every other byte as it is."""
    from evoundo_engine.documents.undo import undo_text

    value = _value(whole)
    emptied = {
        path: type(old)() if _is_per_project(path) else ABSENT for path, old in _tracked(basename, value).items()
    }
    wanted = updated(value, (emptied | _tracked(basename, _value(part))).items())
    text = undo_text("json", _dumps(wanted), _dumps(value), whole.text or _dumps(value))
    return File(text.encode(), whole.mode or 0o600, whole.link)


def _value(file: File) -> Value:
    if file.data is None and not file.unkept:
        return {}
    if file.text is None:
        raise ParseError(1, "it cannot be read as UTF-8 text")
    return read_value(file.text, "json", allow_repeats=True)


def _tracked(basename: str, value: Value) -> dict[Path, Value]:
    found = {path: lookup(value, path) for keys in shared_files()[basename] for path in _paths(value, keys)}
    return {path: child for path, child in found.items() if child or not _is_per_project(path)}


def _is_per_project(path: Path) -> bool:
    """The agent gives each project that it opens empty keys, so there an empty one counts as absent."""
    return len(path) > 1


def _paths(value: Value, keys: Sequence[str]) -> Iterator[Path]:
    if not keys:
        yield ()
    elif isinstance(value, dict):
        for key in sorted(value) if keys[0] == "*" else keys[:1]:
            if (child := value.get(key, ABSENT)) is not ABSENT:
                yield from ((key, *path) for path in _paths(child, keys[1:]))


def _dumps(value: Value) -> str:
    return as_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n")
