"""Whether a record's own type allows what a counterfactual put in it."""

import dataclasses
from contextlib import suppress
from typing import Any, TypeAliasType, get_args, get_type_hints

import msgspec

from evoundo_engine.live.leaves import SCALARS
from evoundo_engine.live.shapes import descends_from


def complaints(item: Any) -> set[str]:
    """The fields that break their annotations, and "" if the class refuses the whole. This runs its validators."""
    cls = type(item)
    try:
        if descends_from(cls, "pydantic", "BaseModel"):
            cls.model_validate({name: getattr(item, name) for name in cls.model_fields}, by_name=True, by_alias=False)
            return set()
        if isinstance(item, msgspec.Struct):
            cls(**msgspec.structs.asdict(item))
        else:
            dataclasses.replace(item)
    except Exception:
        return {"", *_mistyped(item)}
    return _mistyped(item)


def _mistyped(item: Any) -> set[str]:
    hints = {}
    with suppress(Exception):  # an annotation may name what only a type checker imports
        hints = get_type_hints(type(item), include_extras=True)
    return {name for name, hint in hints.items() if _breaks(getattr(item, name, None), hint)}


def _breaks(value: Any, hint: Any) -> bool:
    try:
        while isinstance(hint, TypeAliasType):
            hint = hint.__value__
        if isinstance(value, dict) and get_args(hint) and any(each is None for each in value.values()):
            value, hint = None, get_args(hint)[-1]
        if type(value) in SCALARS:
            msgspec.convert(value, hint)
    except msgspec.ValidationError, TypeError:
        return True
    except NameError:  # an alias is evaluated only now, and may name what only a type checker imports
        pass
    return False
