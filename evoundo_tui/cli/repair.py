from contextlib import nullcontext
from pathlib import Path

import click

from evoundo_engine.harness.preview import counted
from evoundo_engine.language.case import Case
from evoundo_engine.language.saving import CaseSaver
from evoundo_engine.recording.writer import Writer
from evoundo_engine.synthesis.loop import Outcome, RepairLoop, Strategy
from evoundo_engine.verifier.verdict import Settings
from evoundo_tui.cli import options
from evoundo_tui.cli.batch import Batch
from evoundo_tui.cli.output import Status, say, say_json
from evoundo_tui.cli.repair_options import repairing
from evoundo_tui.cli.verdicts import masked, say_explanation, say_headline, verdict_data
from evoundo_tui.program_diff import program_diff


@click.command("repair")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False))
@options.judging
@repairing
@click.option("--record", type=click.Path(path_type=Path), help="Record the run here, rather than with the others.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write the repaired cases to this file.")
@options.as_json
def command(
    files: tuple[str, ...],
    settings: Settings,
    strategy: Strategy,
    record: Path | None,
    output: Path | None,
    as_json: bool,
) -> Status:
    """Revise each case's witness, recovery and contract until its undo is admitted. The mutation never changes."""
    with (
        CaseSaver(output) if output else nullcontext() as saver,
        Writer.create(record, " ".join(Path(file).name for file in files[:5])) as writer,
        Batch() as batch,
    ):
        for case in batch.cases(files):
            outcome = RepairLoop.start(case, settings, strategy, writer).run(strategy)
            verdict = outcome.verdict
            if as_json:
                extra = {"message": masked(outcome.message, case), "attempts": outcome.attempts}
                say_json(verdict_data(verdict, outcome.case) | extra | {"case": outcome.case.to_data()})
            else:
                _say_outcome(outcome, case)
            if saver:
                saver.add(outcome.case if verdict.admitted else case)
            label = ("repaired" if outcome.attempts else "already sound") if verdict.admitted else verdict.label
            batch.count(label, Status.OK if verdict.admitted else Status.REJECTED)
        if saver and batch.status == Status.BAD_INPUT:
            saver.discard()
            say(f"{output} was not written, since it would lack what could not be read.", err=True)
    batch.summarise(err=as_json)
    say((f"To step through it: evoundo-tui replay {writer.path}", "dim"), err=True)
    return batch.status


def _say_outcome(outcome: Outcome, given: Case) -> None:
    verdict = outcome.verdict
    history = f"was {outcome.first_verdict.label}, {counted(outcome.attempts, 'attempt')}"
    say_headline(verdict, history if outcome.attempts else "")
    if verdict.admitted:
        for part, sign, line in program_diff(*masked((given.programs, outcome.case.programs), given)):
            say((f"    {part:<9}", "dim"), (f"{sign} {line}", "bad" if sign == "-" else "good"))
    elif outcome.message != verdict.message:
        say(f"    {masked(outcome.message, given)}")
    else:
        say_explanation(verdict, outcome.case)
