"""A batch through the repair loop, printed as its outcomes come."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path

import click

from evoundo_engine.errors import SystemFault
from evoundo_engine.harness.preview import counted
from evoundo_engine.language.case import Case
from evoundo_engine.language.saving import CaseSaver
from evoundo_engine.synthesis.batch import RepairBatch
from evoundo_engine.synthesis.outcome import Outcome
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_engine.verifier.verdict import Settings
from evoundo_tui.cli.batch import Batch
from evoundo_tui.cli.output import Status, say, say_json
from evoundo_tui.cli.verdicts import masked, say_explanation, say_headline, verdict_data
from evoundo_tui.program_diff import program_diff

record = click.option(
    "--record",
    type=click.Path(path_type=Path),
    help="Record the run here, or go on with the run that is recorded here.",
)


def run_batch(
    read: Callable[[Batch, tuple[str, ...]], Iterator[Case]],
    files: tuple[str, ...],
    settings: Settings,
    strategy: Strategy,
    in_flight: int,
    record: Path | None,
    output: Path | None,
    as_json: bool,
    proposing: bool = False,
) -> Status:
    if record and output and record.resolve() == output.resolve():
        raise click.UsageError("--record and --output name the same file.")
    with CaseSaver(output) if output else nullcontext() as saver, Batch() as batch, ExitStack() as stack:
        # What is wrong with the command as a whole shows before anything is recorded, or a model is paid for.
        cases = read(batch, files)
        if not (first := list(islice(cases, 2 if saver else 1))):
            return batch.status
        if saver:
            saver.require_room_for(len(first))
        outcomes = stack.enter_context(
            RepairBatch(
                chain(first, cases),
                settings,
                strategy,
                record=record,
                title=" ".join(Path(file).name for file in files[:5]),
                proposing=proposing,
                in_flight=in_flight,
                on_wait=lambda: batch.update("Waiting for the model"),
            )
        )
        stack.enter_context(_saying_how_to_resume(outcomes.path))
        for outcome in outcomes:
            admitted = outcome.verdict.admitted
            if as_json:
                _say_as_json(outcome)
            else:
                _say_outcome(outcome, proposing)
            if saver and (admitted or not proposing):
                saver.add(outcome.case if admitted else outcome.given)
            success = "proposed" if proposing else "repaired" if outcome.attempts else "already sound"
            batch.count(success if admitted else outcome.label, Status.OK if admitted else Status.REJECTED)
        if saver and batch.status == Status.BAD_INPUT:
            saver.discard()
            say(f"{output} was not written, since it would lack what could not be read.", err=True)
    batch.summarise(err=as_json)
    say((f"To step through it: evoundo-tui replay {shlex.quote(str(outcomes.path))}", "dim"), err=True)
    return batch.status


@contextmanager
def _saying_how_to_resume(path: Path) -> Iterator[None]:
    try:
        yield
    except SystemFault, KeyboardInterrupt:
        say(f"Finished work is kept. To go on, run the same command with --record {shlex.quote(str(path))}", err=True)
        raise


def _say_as_json(outcome: Outcome) -> None:
    case = outcome.case
    extra = {"message": masked(outcome.message, case), "attempts": outcome.attempts, "case": case.to_data()}
    say_json(verdict_data(outcome.verdict, case) | extra)


def _say_outcome(outcome: Outcome, proposing: bool) -> None:
    verdict, case = outcome.verdict, outcome.case
    history = f"was {outcome.history[0].label}, {counted(outcome.attempts, 'attempt')}"
    if proposing and not case.mutation:
        say(("✗ ", "bad"), (case.name, "name"), "  ", (outcome.label, "bad"))
    else:
        say_headline(verdict, history if outcome.attempts else "")
    if outcome.calls and outcome.attempts:
        labels = ", ".join(report.label for report in outcome.history[1:])
        say(
            ("    attempts ", "dim"),
            labels,
            (f"  ({outcome.completion_tokens:,} tokens, {outcome.seconds:.1f} s)", "dim"),
        )
    if proposing:
        for operation in masked(case.mutation, case):
            say(("    mutation ", "dim"), (f"+ {operation}", "good"))
    if verdict.admitted:
        for part, sign, line in program_diff(
            *masked((outcome.given.programs, case.programs), case if proposing else outcome.given)
        ):
            say((f"    {part:<9}", "dim"), (f"{sign} {line}", "bad" if sign == "-" else "good"))
        return
    if outcome.message != verdict.message:
        say(f"    {masked(outcome.message, case)}")
    if outcome.message == verdict.message or (outcome.calls and case.mutation):
        say_explanation(verdict, case)
