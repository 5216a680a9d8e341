"""The one registry of actions. Keys, the footer, help, the palette and the config file all follow from it."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, Final, NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import Keys, format_key
from textual.screen import Screen

from evoundo_engine.errors import BadInput, did_you_mean
from evoundo_tui.config import config_path

ACTIONS: Final[dict[str, Binding]] = {}  # of the screens imported so far

_MODIFIERS: Final = re.compile(r"^(?:(?:ctrl|alt|shift|super)\+)+")


def action[F: Callable[..., Any]](keys: str, summary: str, *, hint: str = "", group: str = "") -> Callable[[F], F]:
    """Binds the method `action_NAME` to keys, given with spaces between them. A `hint` puts it in the footer."""

    def register(method: F) -> F:
        name = method.__name__.removeprefix("action_")
        # With priority, keys act in the order that they were typed, and skip the trip through each widget's queue.
        binding = Binding(
            ",".join(map(_key_name, keys.split())),
            name,
            hint,
            priority=True,
            tooltip=summary,
            id=name,
            group=Binding.Group(group) if group else None,
        )
        method.__dict__["binding"] = ACTIONS[name] = binding
        return method

    return register


class HasActions:
    """Gives a widget, screen or app the bindings of its `@action` methods."""

    def __init_subclass__(cls, **options: Any) -> None:
        bindings = [getattr(member, "binding", None) for member in vars(cls).values()]
        cls.BINDINGS = [binding for binding in bindings if isinstance(binding, Binding)]  # type: ignore[attr-defined]
        super().__init_subclass__(**options)


class Offer(NamedTuple):
    """An action that can be taken now."""

    node: DOMNode
    binding: Binding
    keys: list[str]  # as people write them


def offers(screen: Screen[Any]) -> list[Offer]:
    found: dict[str, Offer] = {}
    for key, active in screen.active_bindings.items():
        if active.binding.id in ACTIONS and active.enabled:
            found.setdefault(active.binding.action, Offer(active.node, active.binding, [])).keys.append(key_label(key))
    return list(found.values())


def key_label(key: str) -> str:
    return key if key in ("enter", "space", "pageup", "pagedown", "backspace") else format_key(key)


def keymap(wishes: dict[str, str | list[str]]) -> dict[str, str]:
    """Checks the config file's keys, and puts them as Textual takes them."""
    if wishes.keys() - ACTIONS.keys():
        import_screens()
    for name in wishes.keys() - ACTIONS.keys():
        raise BadInput(f'{config_path()}: there is no action "{name}".{did_you_mean(name, ACTIONS)}')
    return {name: ",".join(_checked_keys(name, keys)) for name, keys in wishes.items()}


def import_screens() -> None:
    """Completes `ACTIONS`."""
    from pkgutil import walk_packages

    for module in walk_packages(import_module("evoundo_tui.screens").__path__, "evoundo_tui.screens."):
        import_module(module.name)


def _checked_keys(name: str, keys: str | list[str]) -> Iterator[str]:
    named = [key.value for key in Keys]
    for key in (keys.split() if isinstance(keys, str) else keys) or [""]:
        key = key if len(key) == 1 else key.lower()
        bare = _MODIFIERS.sub("", key)
        if len(bare) != 1 and bare not in named:
            hint = did_you_mean(key, named) or " Put spaces between keys."
            raise BadInput(f'{config_path()}: keys.{name}: there is no key "{key}".{hint}')
        yield _key_name(key)


def _key_name(key: str) -> str:
    """Textual reads a comma as a separator."""
    return "comma" if key == "," else key
