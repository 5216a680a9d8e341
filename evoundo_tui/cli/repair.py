from pathlib import Path
from typing import Any

import click

from evoundo_tui.cli import options, outcomes
from evoundo_tui.cli.batch import Batch
from evoundo_tui.cli.output import Status
from evoundo_tui.cli.repair_options import in_flight, repairing


@click.command("repair")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False))
@options.judging
@repairing
@in_flight
@outcomes.record
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write the repaired cases to this file.")
@options.as_json
def command(**arguments: Any) -> Status:
    """Revise each case's witness, recovery and contract until its undo is admitted. The mutation never changes.

    The built-in solver writes the repairs, or with --server, a model.
    """
    return outcomes.run_batch(Batch.cases, **arguments)
