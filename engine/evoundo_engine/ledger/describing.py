"""Fills in a new change: its addresses, and the undone changes that it brought back."""

from collections.abc import Iterable, Mapping
from typing import Final

from evoundo_engine.ledger.effects import effects_of
from evoundo_engine.ledger.files import File
from evoundo_engine.ledger.history import Change, Edit, Effect
from evoundo_engine.ledger.scope import as_text
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.trees import Addresses
from evoundo_engine.ledger.veil import Veil
from evoundo_engine.ledger.versions import Version

_WATCHED_UNDOS: Final = 100  # for each file: an agent writes back what it still has in memory, which is recent


def describe(session: Session, blank: Change, pairs: Mapping[str, tuple[Version, Version]]) -> Change:
    edits, returned = [], set[int]()
    veil = Veil()
    for name, versions in pairs.items():
        before, after = map(session.store.versions.load, versions)
        places, effects = effects_of(name, Addresses(session.scope, name), before, after)
        words = Veil().add(name, before, after).mask([word for effect in effects for word in effect[1:]])
        effects = [Effect(each.kind, *words[2 * index : 2 * index + 2]) for index, each in enumerate(effects)]
        edits.append(Edit(name, *versions, places, effects))
        if blank.message:
            veil.add(name, before, after)
        if not blank.undoes and blank.position > 0:
            returned.update(_brought_back(session, edits[-1], before, after))
    if blank.message and not blank.undoes:
        veil.add_settings(session)
    message = veil.mask([as_text(blank.message)])[0]
    return blank._replace(message=message, edits=edits, brings_back=sorted(returned))


def _brought_back(session: Session, edit: Edit, before: File, after: File) -> Iterable[int]:
    for undone in session.history.undone(edit.name, _WATCHED_UNDOS):
        from evoundo_engine.ledger.reversing import holds, overlap

        old = undone.edit_of(edit.name)
        if not undone.undoes and overlap(old.places, edit.places):
            sides = session.sides(old)
            if holds(edit.name, *sides, after) and not holds(edit.name, *sides, before):
                yield undone.id
