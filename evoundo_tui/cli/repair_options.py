"""The options of the commands that run the repair loop."""

from functools import wraps
from pathlib import Path
from typing import Any, Final, get_args

import click
from click.core import ParameterSource

from evoundo_engine.synthesis.feedback import DEFAULT_FEEDBACK, FEEDBACK_MODES, FeedbackMode
from evoundo_engine.synthesis.sampling import (
    DEFAULT_EFFORT,
    DEFAULT_IN_FLIGHT,
    DEFAULT_TEMPERATURE,
    DEFAULT_TIMEOUT,
    Effort,
)
from evoundo_engine.synthesis.solver import solver
from evoundo_engine.synthesis.strategy import DEFAULT_BUDGET, Strategy
from evoundo_engine.synthesis.synthesizer import Synthesizer
from evoundo_tui.cli.options import Callback

_MAX_IN_FLIGHT: Final = 4_096  # each takes a thread and a socket

# By the name of the parameter of `VllmSynthesizer` that each sets.
_MODEL_OPTIONS: Final = {
    "model": click.option("--model", metavar="NAME", help="Which of the server's models.  [default: its first]"),
    "temperature": click.option(
        "--temperature",
        type=click.FloatRange(min=0),
        default=DEFAULT_TEMPERATURE,
        show_default=True,
        metavar="NUMBER",
        help="How freely the model samples.",
    ),
    "reasoning_effort": click.option(
        "--reasoning-effort",
        type=click.Choice(get_args(Effort.__value__)),
        default=DEFAULT_EFFORT,
        show_default=True,
        help="For a model that reasons; unset leaves it to the model.",
    ),
    "max_tokens": click.option(
        "--max-tokens",
        type=click.IntRange(min=1),
        metavar="N",
        help="For a reply and its reasoning.  [default: a quarter of the context, up to 8192]",
    ),
    "constrained": click.option(
        "--unconstrained",
        "constrained",
        flag_value=False,
        default=True,
        help="Send no JSON schema, to study the model's own mistakes.",
    ),
    "prompts": click.option(
        "--prompts", type=click.Path(path_type=Path), metavar="DIR", help="A folder of prompt templates of your own."
    ),
    "timeout": click.option(
        "--timeout",
        type=click.FloatRange(min=0, min_open=True),
        default=DEFAULT_TIMEOUT,
        show_default=True,
        metavar="SECONDS",
        help="How long the server may send nothing to any request.",
    ),
}

in_flight = click.option(
    "--in-flight",
    type=click.IntRange(1, _MAX_IN_FLIGHT),
    default=DEFAULT_IN_FLIGHT,
    show_default=True,
    metavar="N",
    help="Requests to the server at once.",
)


def serving(command: Callback) -> Callback:
    """Adds --server and the model's options, and passes them on as `synthesizer`: the solver, if there is no server."""

    @wraps(command)
    def with_synthesizer(server: str | None, **others: Any) -> int | None:
        choices = {name: others.pop(name) for name in _MODEL_OPTIONS}
        return command(synthesizer=_synthesizer(server, choices), **others)

    decorated: Callback = with_synthesizer
    for option in reversed(_MODEL_OPTIONS.values()):
        decorated = option(decorated)
    about = "A vLLM server, whose model then writes the programs. Its key comes from EVOUNDO_API_KEY."
    return click.option("--server", metavar="URL", help=about)(decorated)


def repairing(command: Callback) -> Callback:
    """Adds the repair loop's options, and passes them on as `strategy`."""

    @click.option(
        "--budget", type=click.IntRange(min=0), default=DEFAULT_BUDGET, show_default=True, help="Attempts for a case."
    )
    @click.option(
        "--feedback",
        type=click.Choice(FEEDBACK_MODES),
        default=DEFAULT_FEEDBACK,
        show_default=True,
        help="What a model is told about a rejection.",
    )
    @serving
    @wraps(command)
    def with_strategy(budget: int, feedback: FeedbackMode, synthesizer: Synthesizer, **others: Any) -> int | None:
        return command(strategy=Strategy(synthesizer, budget, feedback), **others)

    return with_strategy


def _synthesizer(server: str | None, choices: dict[str, Any]) -> Synthesizer:
    if server is not None:
        from evoundo_engine.synthesis.vllm import VllmSynthesizer

        return VllmSynthesizer(server, **choices)
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in choices and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            context.fail(f"{option.opts[0]} is for a model, so it needs --server.")
    return solver
