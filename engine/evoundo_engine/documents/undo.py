"""Takes one change out of a file's text, and keeps what happened since."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from evoundo_engine.documents.nodes import Document, ParseError
from evoundo_engine.documents.reading import parse, read_value
from evoundo_engine.documents.restoring import restored
from evoundo_engine.documents.rewriting import as_streams, rewrite
from evoundo_engine.documents.syntax import Syntax
from evoundo_engine.errors import Conflict
from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.diff import diff
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.merge import identical, merge
from evoundo_engine.harness.merge_runs import merge_lines
from evoundo_engine.harness.tree import ABSENT, Path, Value

_BOM = "\ufeff"
_RECENT = 8  # parses kept: a walk through a file's history meets today's text, and each version twice


class TextConflict(Conflict):
    """`paths` lie within the file, and `()` is all of it."""

    def __init__(self, message: str, paths: Sequence[Path] = ((),)) -> None:
        super().__init__(message, [format_address(path) for path in paths if path])
        self.paths = list(paths)


def undo_text(syntax: Syntax, before: str, after: str, now: str) -> str:
    """`now`, without the change from `before` to `after`."""
    if now == after:
        return before
    if before in (after, now):
        return now
    (after, now, before), dress = _undressed(after, now, before)
    if now == after or before in (after, now):
        return dress(before if now == after else now)
    if syntax == "text" or any(_value(text, syntax) is ABSENT for text in (after, now, before)):
        return dress(_undo_lines(syntax, before, after, now))
    return dress(_undo_values(syntax, before, after, now))


def restore_at(syntax: Syntax, now: str, earlier: str, path: Path) -> str:
    """`now`, with the value at `path` as it was in `earlier`. A path is as `changed_paths(earlier, now)` gives it."""
    if not path:
        return earlier
    (_, now, earlier), dress = _undressed(earlier, now, earlier)
    if syntax == "text" or any(_value(text, syntax) is ABSENT for text in (now, earlier)):
        raise TextConflict("The file has no addresses in one of the two versions, so it can only be put back whole.")
    today, old = as_streams(_document(now, syntax), _document(earlier, syntax))
    target = restored(today.root.value, old.root.value, path)
    # With the earlier text on both sides of the change, no comment or layout counts as changed.
    return dress(_checked(syntax, rewrite(syntax, old, today, old, target)[0], target, today, [path]))


def changed_paths(syntax: Syntax, before: str, after: str) -> list[Path]:
    """Where the values differ. `[()]` stands for the file: its comments, order or layout, or text with no tree."""
    if before == after:
        return []
    if syntax == "text" or any(_value(text, syntax) is ABSENT for text in (before, after)):
        return [()]
    new, old = _values(syntax, after, before)
    return list(dict.fromkeys(difference.path for difference in diff(old, new))) or [()]


def _undo_values(syntax: Syntax, before: str, after: str, now: str) -> str:
    base, ours, theirs = _values(syntax, after, now, before)
    merged = merge(base, ours, theirs)
    if merged.conflicts:
        where = ", ".join(format_address(path) or "the whole file" for path in merged.conflicts)
        raise TextConflict(f"Later edits overlap the change at {where}.", merged.conflicts)
    # Where the edits lie on different lines, that is the smallest undo, and the quickest.
    by_line = merge_lines(after, now, before, stack=False)
    if by_line is not None and identical(_value(by_line, syntax), merged.value):
        return by_line
    documents = list(as_streams(*(_document(text, syntax) for text in (after, now, before))))
    text, clashed = rewrite(syntax, documents[0], documents[1], documents[2], merged.value)
    if (clashed or text == now) and equivalent(base, theirs):
        raise TextConflict("Later edits overlap the comments, order or layout that the change altered.")
    return _checked(syntax, text, merged.value, documents[1], changed_paths(syntax, before, after))


def _undo_lines(syntax: Syntax, before: str, after: str, now: str) -> str:
    text = merge_lines(after, now, before, stack=syntax == "text")
    if text is None:
        raise TextConflict("Later edits overlap the lines that the change altered.")
    if syntax != "text" and _value(text, syntax) is ABSENT and _value(now, syntax) is not ABSENT:
        raise TextConflict("The file parses now, and would not without the change.")
    return text


def _checked(syntax: Syntax, text: str, target: Value, now: Document, paths: list[Path]) -> str:
    for candidate in text, text + "\n":  # a YAML block of text that has become last needs its line break
        value = _value(candidate, syntax)
        if equivalent(value, target) or (now.root.style == "stream" and equivalent([value], target)):
            return candidate
    raise TextConflict("The undo cannot be written without changing other values in the file.", paths)


def _values(syntax: Syntax, *texts: str) -> list[Value]:
    """The versions' values in one shape: an empty file is an empty container, and documents are a list in all."""
    if syntax == "yaml":
        values = [document.root.value for document in as_streams(*(_document(text, syntax) for text in texts))]
    else:
        values = [_value(text, syntax) for text in texts]
    kind = next((type(value) for value in values if isinstance(value, dict | list)), type(None))
    return [kind() if value is None else value for value in values]


@lru_cache(_RECENT)
def _value(text: str, syntax: Syntax) -> Value:
    """`ABSENT` where the text does not parse."""
    try:
        if syntax == "json" and text.lstrip(_BOM).strip():
            return read_value(text, syntax, allow_repeats=True)
        return _document(text, syntax).root.value
    except ParseError:
        return ABSENT


@lru_cache(_RECENT)
def _document(text: str, syntax: Syntax) -> Document:
    return parse(text, syntax, allow_repeats=True)


def _undressed(after: str, now: str, before: str) -> tuple[list[str], Callable[[str], str]]:
    """The texts with no byte-order mark and plain line ends, and how to give a result the right ones."""
    texts = [after, now, before]
    marked = _chosen(*(text.startswith(_BOM) for text in texts))
    texts = [text.removeprefix(_BOM) for text in texts]
    windows = False
    if all(text.count("\r\n") in (0, text.count("\n")) for text in texts):  # mixed line ends stay as they are
        usual = any("\r\n" in text for text in texts)
        windows = _chosen(*("\r\n" in text if "\n" in text else usual for text in texts))
        texts = [text.replace("\r\n", "\n") for text in texts]
    return texts, lambda text: _BOM * marked + (text.replace("\n", "\r\n") if windows else text)


def _chosen(after: bool, now: bool, before: bool) -> bool:
    return before if now == after else now
