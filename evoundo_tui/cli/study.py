import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evoundo_engine.errors import SystemFault
from evoundo_engine.study.folder import REPORT, Folder
from evoundo_engine.study.plan import EXPERIMENTS, Plan
from evoundo_engine.synthesis.solver import solver
from evoundo_tui.cli.launch import launch
from evoundo_tui.cli.output import Progress, Status, say
from evoundo_tui.cli.repair_options import in_flight, serving

if TYPE_CHECKING:
    from textual.screen import Screen


@click.group("study")
def command() -> None:
    """Run the paper's experiments, and look through their results."""


@command.command("run")
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The folder of the run.")
@click.option("--seed", type=int, default=0, show_default=True, help="Picks the tasks and the sampled states.")
@click.option("--tasks", multiple=True, metavar="FILE", help="Cases of your own, in place of the generated tasks.")
@click.option("--family", "families", multiple=True, metavar="NAME", help="Only the tasks of this family.")
@click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help="At most N tasks in each experiment.")
@click.option("--only", multiple=True, type=click.Choice(list(EXPERIMENTS)), help="Only this experiment.")
@click.option("--failures", metavar="DIR", help="Repair the natural failures of this earlier run.")
@click.option(
    "--budget", type=click.IntRange(1, 100), default=Plan.budget, show_default=True, help="Attempts for a repair."
)
@serving
@in_flight
def run(out: Path, synthesizer: Any, **choices: Any) -> Status:
    """Run the study: with no --server, all that needs no model. The same command resumes an interrupted run.

    --tasks, --family and --only can each be given more than once.
    """
    from evoundo_engine.study.running import Study

    with Progress() as progress:
        study = Study(Plan(**choices), Folder(out), None if synthesizer is solver else synthesizer, progress.update)
        try:
            summary = study.run()
        except SystemFault, KeyboardInterrupt:
            say("To go on, run the same command again.", err=True)
            raise
    for finding in summary.findings:
        say(finding)
    say("The report is ", (str(out / REPORT), "name"))
    say((f"To look through it: evoundo-tui study open {shlex.quote(str(out))}", "dim"))
    return Status.OK


@command.command("open")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def open_results(folder: Path) -> Status:
    """Look through a run's tables and plots. A figure leads to its tasks, and a task to its replay."""
    study = Folder(folder)
    summary = study.read_summary()

    def screen() -> Screen[Any]:
        from evoundo_tui.screens.study.overview import StudyScreen

        return StudyScreen(study, summary)

    return launch(screen, f"The same tables are in {folder / REPORT}.")
