"""Records an undo under a later change. No program can say what a snapshot or a merge does, so steps have labels."""

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.diagnosis import Residual
from evoundo_engine.harness.tree import lookup, updated
from evoundo_engine.language.behaviours import Change, Operation
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import Edit, Step, apply
from evoundo_engine.language.surfaces import State, same
from evoundo_engine.recording.events import AttemptClosed, AttemptOpened, CaseClosed, CaseOpened, Stepped, TrialRan
from evoundo_engine.recording.writer import Writer
from evoundo_engine.verifier.verdict import Verdict


def record(
    writer: Writer, task: Case, later: Change, method: str, result: State | None, residuals: list[Residual]
) -> CaseClosed:
    """It holds only the cells that the two changes touch. There is no `result` where the undo refused."""
    made: list[Operation] = [*task.mutation, later]
    cells = dict.fromkeys(cell for operation in made for cell in operation.cells)
    start = state = updated({}, ((cell, lookup(task.state, cell)) for cell in cells))
    steps = []
    for index, operation in enumerate(made):
        old, state = state, apply([operation], state)
        edits = [Edit(cell, lookup(old, cell), lookup(state, cell)) for cell in operation.cells]
        label = f"{'later: ' * (operation is later)}{operation.op} {format_address(operation.path)}"
        steps.append(Step("mutation", index, edits, label=label))
    edits = [Edit(cell, lookup(state, cell), lookup(state if result is None else result, cell)) for cell in cells]
    steps.append(Step("recovery", 0, [edit for edit in edits if not same(edit.path, edit.old, edit.new)], label=method))

    number = writer.next_case()
    writer.write([CaseOpened(number, Case(name=task.name, state=start, mutation=[])), AttemptOpened(number, method)])
    writer.write([TrialRan(number, "own", len(steps), residuals), *(Stepped(number, step) for step in steps)])
    closed, summary = _ending(number, task.name, result is None, residuals)
    writer.write([closed, summary])
    return summary


def _ending(number: int, name: str, refused: bool, residuals: list[Residual]) -> tuple[AttemptClosed, CaseClosed]:
    if refused:
        message = "The later change overlaps the mutation, so the undo reports a conflict and touches nothing."
        return AttemptClosed(number, None, "refused", message), CaseClosed(number, False, "refused", message=message)
    if residuals:
        verdict = Verdict(name, False, "refuted", "residual", message=residuals[0].sentence)
    else:
        verdict = Verdict(
            name, True, "sampled", message="The undo takes back the mutation, and keeps the later change."
        )
    label = "kept" if verdict.admitted else "lost"
    return AttemptClosed(number, verdict), CaseClosed(number, verdict.admitted, label, message=verdict.message)
