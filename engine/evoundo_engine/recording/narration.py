"""Tells how a candidate was judged, as events: each development trial and the counterexample, step by step."""

from collections.abc import Iterator, Mapping
from typing import Literal

from evoundo_engine.harness.tree import Value, lookup
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import Edit, trace
from evoundo_engine.language.surfaces import Cell
from evoundo_engine.recording.events import AttemptClosed, Event, Proposed, Stepped, TrialRan
from evoundo_engine.verifier.judging import contract_of, development_states
from evoundo_engine.verifier.trials import named_cells, residuals_of
from evoundo_engine.verifier.verdict import Settings, Verdict


def narrate(
    number: int, case: Case, settings: Settings, verdict: Verdict, *, new_mutation: bool = False
) -> Iterator[list[Event]]:
    """The rest of an open attempt of case `number`, in batches for the writer."""
    candidate = Case(mutation=case.mutation if new_mutation else []).with_programs(case.programs)
    yield [Proposed(number, candidate)]
    if verdict.dev.total:
        for position, start in enumerate(development_states(case, settings)):
            yield trial_events(number, case, settings, "development" if position else "own", start)
    if settings.protocol == "strict" and verdict.counterexample is not None:
        yield trial_events(number, case, settings, "counterexample", named_cells(case, verdict.counterexample))
    yield [AttemptClosed(number, verdict)]


def trial_events(
    number: int,
    case: Case,
    settings: Settings,
    kind: Literal["own", "development", "counterexample"],
    start: Mapping[Cell, Value],
) -> list[Event]:
    steps = trace(case, start)
    residuals = residuals_of(case, steps, settings.protocol, contract_of(case))
    from_nothing = kind == "counterexample"
    base = {} if from_nothing else case.state
    setup = [Edit(cell, old, value) for cell, value in start.items() if (old := lookup(base, cell)) is not value]
    trial = TrialRan(number, kind, len(steps), residuals, setup, "empty" if from_nothing else "own")
    return [trial, *(Stepped(number, step) for step in steps)]
