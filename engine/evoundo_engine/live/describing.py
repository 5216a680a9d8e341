"""Trees of live objects as JSON. An object is named, never printed: its `repr` could leak, raise or run on."""

from collections.abc import Hashable
from enum import Enum
from functools import partial
from math import isfinite
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, Final

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.tree import Path, Value
from evoundo_engine.live.leaves import KIND, SCALARS, Held, Kind, is_value, leaf
from evoundo_engine.live.snapshot import Snapshot
from evoundo_engine.live.view import View

ROOT: Final = "harness"  # a harness with no keys of its own stands under this one
EXTRAS: Final = "look_into"  # and here stand the named objects that it does not reach
TYPE: Final = "<type>"

_LONGEST_INTEGER: Final = 10_000  # in bits; Python refuses to print much more


class Describer:
    """Gives each leaf one text, and no two the same: the second `<Client>` is `<Client #2>`."""

    def __init__(self, first: Snapshot | None = None) -> None:
        """States that are all later than `first` share what they have in common with it."""
        self._texts: dict[Held, str] = {}
        self._counts: dict[str, int] = {}
        self._first = first and View(first, observed=True)
        self._described: dict[int, Value] = {}  # by node, of the first state

    def view(self, snapshot: Snapshot) -> View:
        return self._first.at(snapshot) if self._first else View(snapshot, observed=True)

    def state(self, snapshot: Snapshot) -> dict[str, Value]:
        view = self.view(snapshot)
        tree = view.whole if snapshot.entries[id(snapshot.root)][1].keyed else {ROOT: view.whole}
        if snapshot.extras:
            tree = {**tree, EXTRAS: [view.tree(item) for item in snapshot.extras]}
        state: dict[str, Value] = self.describe(tree)
        return state

    def describe(self, tree: Value) -> Value:
        cls = type(tree)
        if cls is str:
            return tree if tree.isascii() else tree.encode(errors="backslashreplace").decode()
        if cls is dict or cls is list:
            if (described := self._described.get(id(tree))) is None:
                described = self._map(tree) if cls is dict else [self.describe(child) for child in tree]
                if self._first and self._first.origin(tree) is not None:
                    self._described[id(tree)] = described
            return described
        if cls is Kind:
            return f"<type {_name(type(tree.item))}>"
        if cls is Held:
            return self._text(tree)
        if cls is float and not isfinite(tree):
            return f"<{tree}>"
        return self._text(leaf(tree)) if cls is int and tree.bit_length() > _LONGEST_INTEGER else tree

    def address(self, path: Path) -> str:
        return format_address(tuple(key if type(key) is int else self._key(key) for key in path))

    def _map(self, tree: dict[Hashable, Value]) -> Value:
        if KIND in tree and issubclass(type(tree[KIND].item), set | frozenset):
            # As items and not as keys, a set's members are masked by the name that the set is kept under.
            members = sorted((self.describe(key) for key in tree if key is not KIND), key=repr)
            return [*members, self.describe(tree[KIND])]
        return {self._key(key): self.describe(child) for key, child in tree.items()}

    def _key(self, key: Hashable) -> str:
        if key is KIND:
            return TYPE
        text: str = self.describe(key if type(key) is str or type(key) is Held else leaf(key))
        return text

    def _text(self, held: Held) -> str:
        if held not in self._texts:
            label = self.describe(_label(held))
            count = self._counts[label] = self._counts.get(label, 0) + 1
            self._texts[held] = f"<{label}>" if count == 1 else f"<{label} #{count}>"
        return self._texts[held]


def _label(held: Held) -> str:
    item, cls = held.item, type(held.item)
    if cls is int and item.bit_length() > _LONGEST_INTEGER:
        return f"int of {item.bit_length():,} bits"
    if cls is bytes:
        return f"{len(item):,} bytes"
    if cls in SCALARS or (cls is tuple and all(type(each) in (str, int, bool) for each in item)):
        return repr(item)
    if is_value(cls):
        return f"{cls.__name__} {item}"
    if issubclass(cls, Enum):
        return f"{cls.__name__}.{item._name_}"
    if isinstance(held.key, tuple) and held.key[:1] == ("levels up",):
        return f"the {_name(cls)} {held.key[1]} up"
    if cls is partial:
        return f"partial of {_label(leaf(item.func))}"
    if cls is MethodType:
        return f"method {_name(item.__func__ if type(item.__func__) is FunctionType else type(item.__func__))}"
    if cls is FunctionType or cls is BuiltinFunctionType:
        return f"function {_name(item)}"
    if cls is ModuleType:
        return f"module {item.__name__}"
    return f"class {_name(item)}" if issubclass(cls, type) else _name(cls)


def _name(named: Any) -> str:
    return str(named.__qualname__).rpartition("<locals>.")[2]
