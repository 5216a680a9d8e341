"""The user's settings file, which chooses a theme and rebinds keys."""

import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from evoundo_engine.errors import BadInput


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    theme: str = "dark"
    keys: dict[str, str | list[str]] = {}


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "evoundo-tui"


def config_path() -> Path:
    return config_folder() / "config.toml"


def load_config() -> Config:
    return read_settings(config_path(), Config) if config_path().is_file() else Config()


def read_settings[T](path: Path, kind: type[T]) -> T:
    import tomli

    try:
        data: dict[str, Any] = tomli.loads(path.read_text("utf-8-sig"))
        return msgspec.convert(data, kind)
    except UnicodeDecodeError:
        raise BadInput(f"{path}: it is not UTF-8 text. Save the file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: {error}.") from None
