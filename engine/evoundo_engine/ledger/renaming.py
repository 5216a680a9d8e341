"""A rename is recorded as one file deleted and another created. These tell where an undo must see it as one."""

from collections.abc import Container
from itertools import islice

from evoundo_engine.ledger.files import SETTINGS_SUFFIXES
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.versions import NO_VERSION, blob_of


def renames_settings(change: Change) -> bool:
    """Whether a settings file that the change created may be one that it deleted, even if edited on the way."""
    return any(edit.after == NO_VERSION and edit.name.endswith(SETTINGS_SUFFIXES) for edit in change.edits)


def renamed_by(session: Session, change: Change, name: str, undone: Container[int]) -> Change | None:
    """The later change under which a file that is gone lives on by another name. `undone` holds positions."""
    for position, last, _ in islice(session.history.later_versions(name, change.position), 1):
        later = session.history.at(position)
        if position in undone or later.undoes or not session.store.versions.load(last).data:
            return None
        heirs = (edit for edit in later.edits if edit.before == NO_VERSION and blob_of(edit.after) == blob_of(last))
        if any((session.scope.folder / heir.name).exists() for heir in heirs):
            return later
    return None
