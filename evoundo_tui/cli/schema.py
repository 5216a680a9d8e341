import click

from evoundo_engine.language.schema import case_schema
from evoundo_tui.cli.output import say_json


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of a case. Save it, and name that file in a case's "$schema" field."""
    say_json(case_schema(), indent=2)
