"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from evoundo_engine.language.surfaces import Language
from evoundo_engine.verifier.verdict import LANGUAGES, PROTOCOLS, Protocol, Settings

type Callback = Callable[..., int | None]

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a case, and nothing else.")
case_name = click.option("--case", "name", metavar="NAME", help="Which case, where the file holds several.")


def judging(command: Callback) -> Callback:
    """Adds the verifier's options, and passes them on as `settings`."""

    @click.option(
        "--protocol",
        type=click.Choice(PROTOCOLS),
        default="strict",
        show_default=True,
        help="strict decides for every possible state; paper samples 50.",
    )
    @click.option(
        "--language",
        type=click.Choice(LANGUAGES),
        default="L1",
        show_default=True,
        help="L0 limits the undo to config, prompts, routing and tools.",
    )
    @click.option("--seed", type=int, default=0, show_default=True, help="Picks the sampled states.")
    @wraps(command)
    def with_settings(protocol: Protocol, language: Language, seed: int, **others: Any) -> int | None:
        return command(settings=Settings(protocol, language, seed), **others)

    return with_settings
