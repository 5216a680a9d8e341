"""The verdict on a case."""

from collections.abc import Iterator
from operator import is_

from evoundo_engine.harness.address import Region, format_address, parse_address
from evoundo_engine.harness.preview import counted
from evoundo_engine.harness.tree import Value, updated
from evoundo_engine.language.behaviours import Columns, Operation
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import columns_of, round_trip, run, trace
from evoundo_engine.language.surfaces import Cell, Language, State, same
from evoundo_engine.verifier.checks import first_objection
from evoundo_engine.verifier.counterfactuals import counterfactuals
from evoundo_engine.verifier.proof import suspect_states, unrestored_cells
from evoundo_engine.verifier.trials import is_compared, named_cells, residuals_of
from evoundo_engine.verifier.verdict import HiddenScore, Protocol, Score, Settings, Verdict, wilson_lower_bound


def verify(case: Case, protocol: Protocol = "strict", language: Language = "L1", seed: int = 0) -> Verdict:
    """Judges whether the case's recovery undoes its mutation. It keeps no steps and writes nothing."""
    return judge(case, Settings(protocol, language, seed))


def judge(case: Case, settings: Settings) -> Verdict:
    contract = contract_of(case)
    if objection := first_objection(case, settings.language, contract):
        addresses = list(dict.fromkeys(map(format_address, objection.paths)))
        return Verdict(case.name, False, "refuted", objection.reason, addresses, message=objection.message)

    operations = round_trip(case)
    states = counterfactuals(case, settings)
    compared = [cell for cell in states if is_compared(cell, settings.protocol, contract)]
    count = settings.development
    failed = _failures(operations, _some(states, slice(count)), compared)
    dev, hidden = Score(count - len(failed), count), HiddenScore()
    if not failed:
        passed = settings.hidden - len(_failures(operations, _some(states, slice(count, None)), compared))
        hidden = HiddenScore(passed, settings.hidden, wilson_lower_bound(passed, settings.hidden))

    counterexample: State | None
    if settings.protocol == "strict":
        counterexample = _minimal_counterexample(operations, case.state)
        if counterexample is None:
            message = "The recovery undoes the mutation on every possible state."
            return Verdict(case.name, True, "proved", dev=dev, hidden=hidden, message=message)
    elif failed:
        counterexample = updated(case.state, _state(states, min(failed)).items())
    else:
        message = f"The recovery undoes the mutation on {hidden.passed} of {counted(hidden.total, 'hidden state')}."
        if hidden.lcb >= settings.threshold:
            return Verdict(case.name, True, "sampled", dev=dev, hidden=hidden, message=message)
        return Verdict(case.name, False, "refuted", "residual", dev=dev, hidden=hidden, message=message)

    residuals = residuals_of(case, trace(case, named_cells(case, counterexample)), settings.protocol, contract)
    addresses = list(dict.fromkeys(residual.address for residual in residuals))
    message = residuals[0].sentence
    return Verdict(case.name, False, "refuted", "residual", addresses, counterexample, dev, hidden, message, residuals)


def contract_of(case: Case) -> Region:
    return Region(map(parse_address, case.contract))


def development_states(case: Case, settings: Settings) -> Iterator[dict[Cell, Value]]:
    """Each as the cells that the programs name; the rest is the case's own state. The hidden ones are never shown."""
    states = counterfactuals(case, settings)
    return (_state(states, number) for number in range(settings.development))


def _state(states: Columns, number: int) -> dict[Cell, Value]:
    return {cell: column[number] for cell, column in states.items()}


def _some(states: Columns, which: slice) -> Columns:
    return {cell: column[which] for cell, column in states.items()}


def _failures(operations: list[Operation], start: Columns, compared: list[Cell]) -> set[int]:
    """Runs the round trip on all the states, and returns the numbers of those that do not come back."""
    end = run(operations, start)
    failed: set[int] = set()
    for cell in compared:
        if not all(map(is_, start[cell], end[cell])):
            pairs = enumerate(zip(start[cell], end[cell], strict=True))
            failed.update([number for number, pair in pairs if number not in failed and not same(cell, *pair)])
    return failed


def _minimal_counterexample(operations: list[Operation], own: State) -> State | None:
    for cell, content in unrestored_cells(operations).items():
        suspects = suspect_states(cell, content, own)
        start = columns_of(operations, suspects)
        return suspects[min(_failures(operations, start, list(start)))]
    return None
