"""Takes one edit out of one file, in memory."""

from collections.abc import Iterable, Sequence

from evoundo_engine.documents.undo import TextConflict, undo_text
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.merge import merge
from evoundo_engine.harness.tree import ABSENT
from evoundo_engine.ledger.files import NOTHING, File, is_shared
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.trees import syntax_among, tree_of
from evoundo_engine.ledger.versions import PURGE_MARK


class Unrecoverable(TextConflict):
    """What the undo needs was never stored, or is no longer. No later change is to blame."""


def reverse(name: str, before: File, after: File, now: File) -> File:
    """`now` without the edit from `before` to `after`. Raises `TextConflict`."""
    if now == before:
        return now
    require_kept(name, before, after, now)
    if _marks(after) > _marks(before):
        raise Unrecoverable(f"What it wrote in {shown(name)} was purged.")
    if before.link != after.link:
        return checked(name, now, _relinked(name, before, after, now))
    if now == after:
        return checked(name, now, before)
    if is_shared(name):
        before, after, now = (File(file.data or b"{}\n") for file in (before, after, now))
    data = _data(name, before, after, now)
    if data is None:
        return File(link=now.link)
    mode = before.mode if before.data is not None and now.mode == after.mode else now.mode
    if before.data is not None and before.mode not in (after.mode, mode) and after.data is not None:
        raise TextConflict("The mode was changed again.")
    return checked(name, now, File(data, mode, now.link))


def holds(name: str, before: File, after: File, file: File) -> bool:
    """Whether `file` has any of what the edit from `before` to `after` wrote."""
    syntax = syntax_among(name, before, after, file)
    base, ours, theirs = (tree_of(each, syntax) for each in (after, file, before))
    if ABSENT not in (base, ours, theirs) and not equivalent(base, theirs):
        return not equivalent(merge(base, ours, theirs).value, ours)
    try:
        return reverse(name, before, after, file) != file
    except TextConflict:
        return False


def overlap(places: Iterable[str], others: Sequence[str]) -> bool:
    return any(place.startswith(other) or other.startswith(place) for place in places for other in others)


def require_kept(name: str, *files: File) -> None:
    for file in files:
        if file.unkept:
            raise Unrecoverable(f"{shown(name)} {file.unkept}, so the ledger has no copy of it.")


def checked(name: str, now: File, result: File) -> File:
    if _marks(result) > _marks(now):
        raise Unrecoverable(f"What it would put back in {shown(name)} was purged.")
    return result


def _marks(file: File) -> int:
    return (file.data or b"").count(PURGE_MARK)


def _relinked(name: str, before: File, after: File, now: File) -> File:
    """What stood at the name before a link came or went. Edits made through the link since must not drop out."""
    if now != after and not (after.link and now.link == after.link):
        raise TextConflict("The file or link was replaced again.")
    if before.data is None or now.data in (None, after.data):
        return before
    if before.link:
        raise TextConflict("The link's new target was edited since.")
    return before._replace(data=_data(name, before, after, now))


def _data(name: str, before: File, after: File, now: File) -> bytes | None:
    if now.data == after.data:
        return before.data
    if before.data in (after.data, now.data):
        return now.data
    syntax = syntax_among(name, before, after, now)
    # Later keys can stand without the first ones, but the rest of a script cannot.
    created = before == NOTHING and ABSENT not in (tree_of(after, syntax), tree_of(now, syntax))
    texts = "" if created else before.text, after.text, now.text
    if texts[0] is None or texts[1] is None or texts[2] is None:
        raise TextConflict("The file was changed again, and can only be handled whole.")
    return undo_text(syntax, texts[0], texts[1], texts[2]).encode()
