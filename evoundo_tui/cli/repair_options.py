"""The options of the commands that run the repair loop."""

from functools import wraps
from typing import Any

import click

from evoundo_engine.synthesis.loop import DEFAULT_BUDGET, Strategy
from evoundo_tui.cli.options import Callback


def repairing(command: Callback) -> Callback:
    """Adds the repair loop's options, and passes them on as `strategy`."""

    @click.option(
        "--budget", type=click.IntRange(min=0), default=DEFAULT_BUDGET, show_default=True, help="Attempts for a case."
    )
    @wraps(command)
    def with_strategy(budget: int, **others: Any) -> int | None:
        return command(strategy=Strategy(budget=budget), **others)

    return with_strategy
