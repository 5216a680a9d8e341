"""Goes on with an interrupted batch, if its recording is of the same run."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import NoReturn

from msgspec import json, structs, to_builtins

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.preview import preview
from evoundo_engine.language.case import Case
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.run import Run
from evoundo_engine.recording.writer import Writer
from evoundo_engine.synthesis.loop import RepairLoop
from evoundo_engine.synthesis.outcome import Outcome
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_engine.verifier.verdict import Settings


@contextmanager
def open_same_run(
    path: str | PathLike[str], cases: Iterator[Case], settings: Settings, strategy: Strategy, proposing: bool
) -> Iterator[Recording]:
    """Takes from `cases` those that the recording holds, and refuses it unless they and the settings are the same."""
    try:
        recording = Recording(path)
    except BadInput:
        _refuse(path, "it is not a recording that this release can go on with")
    with recording:
        if recording.header.masked:
            _refuse(path, "it is an export, whose secrets are masked")
        recording.scan()
        wanted = structs.asdict(settings) | json.decode(json.encode(strategy.describe(proposing=proposing)))
        for number in recording.cases:
            run = recording.run(number)
            if problem := _other_case(run, next(cases, None)) or _other_setting(run, wanted, strategy):
                _refuse(path, problem)
        yield recording


def rejoined(recording: Recording, writer: Writer) -> Iterator[RepairLoop | Outcome]:
    for number, entry in recording.cases.items():
        loop = RepairLoop.rejoin(recording.run(number), writer)
        yield loop.outcome if entry.summary else loop


def _other_case(run: Run, case: Case | None) -> str | None:
    if case is None:
        return "it records more cases than were given"
    if not equivalent(to_builtins(run.opened.given), to_builtins(case)):
        return f"its case {run.opened.case + 1} is not {preview(case.name)} as that is now"
    return None


def _other_setting(run: Run, wanted: dict[str, object], strategy: Strategy) -> str | None:
    recorded = (structs.asdict(run.opened.settings) if run.opened.settings else {}) | run.opened.repair
    # The server's address may change between runs, but not the model behind it, which only a prompt records.
    for prompted in [attempt.prompted for attempt in run.attempts if attempt.prompted][:1]:
        recorded["model"] = prompted.model
        wanted = wanted | {"model": getattr(strategy.synthesizer, "model", prompted.model)}
    for name in wanted | recorded:
        if recorded.get(name) != wanted.get(name):
            return f"it was run with {name} {preview(recorded.get(name))}, not {preview(wanted.get(name))}"
    return None


def _refuse(path: str | PathLike[str], problem: str) -> NoReturn:
    message = (
        f"{path}: it exists, and cannot be resumed: {problem}. A recording never overwrites a file. Name a new one."
    )
    raise BadInput(message) from None
