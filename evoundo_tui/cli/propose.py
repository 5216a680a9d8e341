from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from evoundo_engine.harness.preview import preview
from evoundo_engine.language.case import Case
from evoundo_engine.synthesis.solver import solver
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_tui.cli import options, outcomes
from evoundo_tui.cli.batch import Batch
from evoundo_tui.cli.output import Status, complain
from evoundo_tui.cli.repair_options import in_flight, repairing


@click.command("propose")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False))
@options.judging
@repairing
@in_flight
@outcomes.record
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write the admitted cases to this file.")
@options.as_json
def command(files: tuple[str, ...], strategy: Strategy, output: Path | None, **others: Any) -> Status:
    """Have a model write a mutation and its undo for each task, and repair the undo until it is admitted.

    A task is a case file with a state, an instruction and a goal. Any programs in it are set aside.
    """
    if strategy.synthesizer is solver:
        raise click.UsageError("Only a model can propose a change, so this needs --server.")
    if output and output.resolve() in [Path(file).resolve() for file in files]:
        raise click.UsageError(f"{output} holds the tasks, and would lose those that fail. Name another file.")
    return outcomes.run_batch(_tasks, files, strategy=strategy, output=output, proposing=True, **others)


def _tasks(batch: Batch, files: tuple[str, ...]) -> Iterator[Case]:
    for file in files:
        for task in batch.cases([file], needs_mutation=False):
            if task.instruction or task.goal:
                yield task
            else:
                complain(f'{file}: {preview(task.name)} has no "instruction" and no "goal", so nothing is asked for.')
                batch.count("unreadable", Status.BAD_INPUT)
