from pathlib import Path

import click

from evoundo_engine.recording.export import export
from evoundo_engine.recording.reader import Recording
from evoundo_tui.cli.output import say


@click.command("export")
@click.argument("source", metavar="RECORDING", type=click.Path(path_type=Path))
@click.argument("target", metavar="COPY", type=click.Path(path_type=Path))
def command(source: Path, target: Path) -> None:
    """Copy a recording for sharing, with what looks like a credential masked."""
    with Recording(source) as recording:
        recording.scan()
        found_secrets = export(recording, target)
    say(f"Wrote {target}, ", "with its secrets masked." if found_secrets else "in which nothing looked like a secret.")
