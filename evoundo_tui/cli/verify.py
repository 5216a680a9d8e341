import click

from evoundo_engine.verifier.judging import judge
from evoundo_engine.verifier.verdict import Settings
from evoundo_tui.cli import options
from evoundo_tui.cli.batch import Batch
from evoundo_tui.cli.output import Status, say_json
from evoundo_tui.cli.verdicts import say_explanation, say_headline, verdict_data


@click.command("verify")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False))
@options.judging
@options.as_json
def command(files: tuple[str, ...], settings: Settings, as_json: bool) -> Status:
    """Judge whether each case's recovery undoes its mutation, on other states too.

    A FILE is JSON, YAML or TOML with one case, or JSON Lines with one a line. Use - for JSON on standard input.
    """
    with Batch() as batch:
        for case in batch.cases(files):
            verdict = judge(case, settings)
            if as_json:
                say_json(verdict_data(verdict, case))
            else:
                say_headline(verdict)
                if not verdict.admitted:
                    say_explanation(verdict, case)
            batch.count(verdict.label, Status.OK if verdict.admitted else Status.REJECTED)
    batch.summarise(err=as_json)
    return batch.status
