"""The defaults of a request to a model. They stand apart from the client, so that a command's help need not load it."""

from typing import Final, Literal

type Effort = Literal["low", "medium", "high", "unset"]

DEFAULT_TEMPERATURE: Final = 0.2  # the paper's
DEFAULT_EFFORT: Final[Effort] = "medium"  # the paper's
DEFAULT_TIMEOUT: Final = 300.0  # seconds with no byte for any request: a CPU can take minutes to read a few prompts
DEFAULT_IN_FLIGHT: Final = 64
