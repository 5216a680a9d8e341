"""A recorded change as an ordinary case, for the verifier and the debugger."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final

from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.masking import MASK, Masker
from evoundo_engine.harness.tree import ABSENT, Value, updated
from evoundo_engine.language import operations as ops
from evoundo_engine.language.behaviours import Delete, Set
from evoundo_engine.language.case import Case
from evoundo_engine.language.surfaces import SEQUENCE_SURFACES, SURFACES, Cell
from evoundo_engine.ledger.cells import setting_cells, whole_text
from evoundo_engine.ledger.files import NOTHING, File
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.scope import as_text
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.trees import Addresses, syntax_among, tree_of
from evoundo_engine.ledger.veil import Veil
from evoundo_engine.synthesis.solver import solve

_SETS: Final[dict[str, Any]] = {kind.surface: kind for kind in ops.operations_of(Set)}
_DELETES: Final[dict[str, Any]] = {kind.surface: kind for kind in ops.operations_of(Delete)}

Cells = dict[Cell, tuple[Value, Value]]  # before and after


def case_of(session: Session, change: Change, *, masked: bool = False) -> Case:
    """Its state is the files that the change touched. One of which there is no copy counts as outside the harness."""
    cells: Cells = {}
    outside: list[ops.MutationStep] = []
    for edit in change.edits:
        before, after = session.sides(edit)
        addresses = Addresses(session.scope, edit.name)
        for cell, pair in _file_cells(edit.name, addresses, before, after).items():
            cells[cell if cell not in cells else _elsewhere(cell, addresses.whole[1])] = pair
        if unkept := before.unkept or after.unkept:
            outside.append(ops.CallExternal(key=f"{addresses.whole[1]} {unkept}"))
    veil = Veil()
    if masked:
        veil.add_settings(session)
        for edit in change.edits:
            veil.add(edit.name, *session.sides(edit))
        cells |= _masked_texts(veil, cells)
    state = updated({}, ((cell, old) for cell, (old, _) in cells.items()))
    mutation = [step for cell, pair in cells.items() if not equivalent(*pair) for step in _steps(cell, *pair)]
    case = Case(name=f"change {change.id}", description=change.message, state=state, mutation=mutation + outside)
    case = Masker(*veil.trees, case).mask(case) if masked else case
    return case.with_programs(solve(case))


def write_recording(session: Session, change: Change) -> Path:
    """Its title starts with the ledger's name, by which a purge finds it."""
    from evoundo_engine.recording.writer import Writer
    from evoundo_engine.synthesis.loop import RepairLoop, Strategy
    from evoundo_engine.verifier.verdict import Settings

    case = case_of(session, change, masked=True)
    title = f"{session.store.path.stem} {case.name}"
    with Writer.create(None, title, masked=MASK in repr(case)) as writer:
        RepairLoop.start(case, Settings(), Strategy(), writer).close()
    return writer.path


def _masked_texts(veil: Veil, cells: Cells) -> Cells:
    """A file's text does not show which of its words are secrets, so it is masked with the help of its tree."""
    whole = {cell: pair for cell, pair in cells.items() if SURFACES[cell[0]].holds == "text"}
    texts = iter(veil.mask([text for pair in whole.values() for text in pair if text]))
    return {cell: (old and next(texts), new and next(texts)) for cell, (old, new) in whole.items()}


def _file_cells(name: str, addresses: Addresses, before: File, after: File) -> Cells:
    syntax = syntax_among(name, before, after)
    trees = [tree_of(file, syntax) for file in (before, after)]
    cells: Cells = {}
    if addresses.has_settings and all(isinstance(tree, dict) for tree in trees):
        old, new = (setting_cells(addresses, tree) for tree in trees)
        cells = {cell: (old.get(cell, ABSENT), new.get(cell, ABSENT)) for cell in old | new}
    if (before.data, before.stamp) != (after.data, after.stamp) and all(equivalent(*pair) for pair in cells.values()):
        cells[addresses.whole] = (whole_text(before), whole_text(after))
    if before.link != after.link:
        cells["files", f"{addresses.whole[1]} (link)"] = (as_text(before.link) or ABSENT, as_text(after.link) or ABSENT)
    elif before.mode != after.mode and NOTHING not in (before, after):
        cells["files", f"{addresses.whole[1]} (mode)"] = (f"{before.mode:o}", f"{after.mode:o}")
    return cells


def _elsewhere(cell: Cell, name: str) -> Cell:
    """Another cell for what a second file keeps under the same key."""
    return ("listeners" if cell == ("middleware",) else cell[0], f"{cell[-1]} in {name}")


def _steps(cell: Cell, old: Value, new: Value) -> list[ops.MutationStep]:
    surface, key = cell[0], cell[-1]
    if surface not in SEQUENCE_SURFACES:
        return [_DELETES[surface](key=key) if new is ABSENT else _SETS[surface](key=key, value=new)]
    old, new = old or [], new or []
    wanted, had = ({item["id"]: item for item in items} for items in (new, old))
    kept = {name for name, item in had.items() if equivalent(item, wanted.get(name))}
    # The listeners' language can only append, so all from the first one that is out of place are registered anew.
    staying = [name for name in had if name in kept]
    start = next((index for index, name in enumerate(staying) if new[index]["id"] != name), len(staying))
    return list(_sequence_steps(cell, [name for name in had if name not in wanted], new[start:]))


def _sequence_steps(cell: Cell, removed: list[str], appended: list[Value]) -> Iterator[ops.MutationStep]:
    is_chain = cell == ("middleware",)
    for name in removed:
        yield ops.RemoveMiddleware(key=name) if is_chain else ops.UnregisterListener(event=cell[1], key=name)
    for item in appended:
        name, value = item["id"], {key: child for key, child in item.items() if key != "id"}
        if is_chain:
            yield ops.InsertMiddleware(key=name, value=value)
        else:
            yield ops.RegisterListener(event=cell[1], key=name, value=value)
