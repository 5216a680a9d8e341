"""Takes one change out of a file's text, and keeps what happened since."""

import re
from collections.abc import Sequence

from evoundo_engine.documents.layout import indent_unit
from evoundo_engine.documents.nodes import without_orphans
from evoundo_engine.documents.restoring import restored
from evoundo_engine.documents.rewriting import rewrite
from evoundo_engine.documents.syntax import Syntax
from evoundo_engine.documents.versions import undressed, value_of, values_of
from evoundo_engine.errors import Conflict
from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.diff import diff
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.merge import identical, merge
from evoundo_engine.harness.merge_runs import merge_lines
from evoundo_engine.harness.tree import ABSENT, Path, Value

_UNWRITABLE = "It cannot be written back without changing other values in the file."
_BETWEEN_MEMBERS = re.compile(r"\n(?<![{\[\n]\n)(?=[ \t]*+[^\]}\n])")


class TextConflict(Conflict):
    """`paths` lie within the file, and `()` is all of it."""

    def __init__(self, message: str, paths: Sequence[Path] = ((),)) -> None:
        super().__init__(message, [format_address(path) for path in paths if path])
        self.paths = list(paths)


def undo_text(syntax: Syntax, before: str, after: str, now: str) -> str:
    """`now`, without the change from `before` to `after`."""
    if now == after:
        return before
    (after, now, before), dress = undressed(after, now, before)
    if now == after or before in (after, now):
        return dress(before if now == after else now)
    if values := values_of(syntax, after, now, before):
        return dress(_undo_values(syntax, before, after, now, values))
    return dress(_undo_lines(syntax, before, after, now))


def restore_at(syntax: Syntax, now: str, earlier: str, path: Path) -> str:
    """`now`, with the value at `path` as it was in `earlier`. `changed_paths(syntax, earlier, now)` lists the paths."""
    if not path:
        return earlier
    (_, now, earlier), dress = undressed(earlier, now, earlier)
    if not (values := values_of(syntax, now, earlier)):
        raise TextConflict("One version of the file has no addresses, so it can only be put back whole.")
    # With the earlier text on both sides of the change, no comment or layout counts as changed.
    text, _ = rewrite(syntax, earlier, now, earlier, without_orphans(restored(values[0], values[1], path)))
    if text is None:
        raise TextConflict(_UNWRITABLE, [path])
    return dress(text)


def changed_paths(syntax: Syntax, before: str, after: str) -> list[Path]:
    """Where the values differ. `[()]` stands for the file: its comments, order or layout, or text with no tree."""
    if before == after:
        return []
    values = values_of(syntax, before, after)
    differences = diff(values[0], values[1]) if values else []
    return list(dict.fromkeys(difference.path for difference in differences)) or [()]


def _undo_values(syntax: Syntax, before: str, after: str, now: str, values: list[Value]) -> str:
    base, ours, theirs = values
    merged = merge(base, ours, theirs)
    if merged.conflicts:
        first, more = (
            format_address(merged.conflicts[0]) or "the top level",
            " and elsewhere" * bool(merged.conflicts[1:]),
        )
        raise TextConflict(f"Later edits overlap the change at {first}{more}.", merged.conflicts)
    # Where the edits lie on different lines, that is the smallest undo, and the quickest.
    by_line = _by_line(syntax, after, now, before) if indent_unit(after) == indent_unit(now) else None
    if by_line is not None and identical(value_of(by_line, syntax), merged.value):
        return by_line
    text, clashed = rewrite(syntax, after, now, before, without_orphans(merged.value))
    if text is None:
        raise TextConflict(_UNWRITABLE, changed_paths(syntax, before, after))
    if (clashed or text == now) and equivalent(base, theirs):
        raise TextConflict("Later edits overlap the comments, order or layout that the change altered.")
    return text


def _by_line(syntax: Syntax, *texts: str) -> str | None:
    text = merge_lines(*texts, stack=False)
    if text is not None or syntax != "json" or len(set(map(indent_unit, texts))) > 1:
        return text
    # Two appends overlap only in the comma on the line before. Where the commas follow from the lines, drop them.
    bare = [each.replace(",\n", "\n") for each in texts]
    if tuple(map(_with_commas, bare)) != texts or (text := merge_lines(*bare, stack=False)) is None:
        return None
    return _with_commas(text)


def _with_commas(text: str) -> str:
    return _BETWEEN_MEMBERS.sub(",\n", text)


def _undo_lines(syntax: Syntax, before: str, after: str, now: str) -> str:
    text = merge_lines(after, now, before, stack=syntax == "text")
    if text is None:
        raise TextConflict("Later edits overlap the lines that the change altered.")
    if value_of(text, syntax) is ABSENT and value_of(now, syntax) is not ABSENT:
        raise TextConflict("The file parses now, and would not without the change.")
    return text
