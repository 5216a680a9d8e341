"""The examples and themes that come with the package."""

from pathlib import Path
from typing import Literal


def bundled(name: Literal["sessions", "themes"]) -> Path:
    """A wheel holds these folders inside the package, and a checkout beside it."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
