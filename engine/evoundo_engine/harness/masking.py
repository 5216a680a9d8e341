"""Hides credentials on the way out: to a screen, a message, a prompt or an export."""

from collections.abc import Iterator
from typing import Final, cast

from msgspec import Struct, structs

from evoundo_engine.harness.secrets import is_secret, secret_spans
from evoundo_engine.harness.tree import Opaque, Path, Value

MASK: Final = "<masked>"
_SHORTEST: Final = 6  # of the secrets that are looked for inside text
_FEW: Final = 100
_RECENT: Final = 50_000  # texts whose search is remembered
_CONTAINERS: Final = (dict, list, tuple, Struct)

# In a struct with a `path`, such as an operation, an edit or a residual, these hold what is kept at that path.
_VALUE_FIELDS = frozenset({"value", "old", "new", "before", "recovered", "equals"})


class Masker:
    """Masks trees, text and structs. It remembers each secret, and so finds it again under an innocent name."""

    def __init__(self, *sources: object) -> None:
        self._known: set[str] = set()
        self._lengths: dict[str, set[int]] = {}  # of the known secrets, by how they open
        self._spans: dict[int, list[tuple[int, int]]] = {}  # by the hash of a recent text, which may itself be large
        self._copies: dict[tuple[int, Path], tuple[Value, Value]] = {}  # in one call: steps share their values
        self.found_any = False
        for source in sources:
            self.mask(source)

    def mask[T](self, value: T, path: Path = ()) -> T:
        """A copy of `value`, which is kept at `path`, with each credential replaced by `MASK`."""
        try:
            return cast(T, self._mask(value, path))
        finally:
            self._copies = {}

    def _mask(self, value: Value, path: Path) -> Value:
        if path and type(value) in (str, int) and is_secret(value, path):
            return self._hide(str(value))
        if type(value) is str:
            return self._mask_text(value)
        if not isinstance(value, _CONTAINERS):
            return value
        if (copy := self._copies.get((id(value), path))) is None:
            copy = self._copies[id(value), path] = value, self._mask_within(value, path)  # held, so its id stays
        return copy[1]

    def _mask_within(self, value: Value, path: Path) -> Value:
        if isinstance(value, dict):
            # In {"name": "API_KEY", "value": ...}, the name says what the value is.
            name = value.get("key", value.get("name"))
            return {
                self._mask(key, ()): self._mask(child, (*path, name if key == "value" and type(name) is str else key))
                for key, child in value.items()
            }
        if isinstance(value, list):
            # In ["--token", "abc"], the flag does.
            return [
                self._mask(item, (*path, flag) if _is_flag(flag) else path)
                for flag, item in zip([None, *value], value, strict=False)
            ]
        if type(value) is tuple:
            return tuple(self._mask(item, ()) for item in value)
        if isinstance(value, Opaque):
            return Opaque(value.kind, self._mask(value.text, path))
        if isinstance(value, Struct):
            kept_at = getattr(value, "path", ())
            fields = {
                name: self._mask(getattr(value, name), kept_at if name in _VALUE_FIELDS else ())
                for name in value.__struct_fields__
            }
            return structs.replace(value, **fields)
        return value

    def _mask_text(self, text: str) -> str:
        if len(text) < _SHORTEST:
            return text
        if (spans := self._spans.get(hash(text))) is None:
            if len(self._spans) >= _RECENT:
                self._spans = {}
            spans = self._spans[hash(text)] = list(secret_spans(text))
        if not spans and not self._known:
            return text
        pieces, position = [], 0
        for start, end in sorted([*spans, *self._known_spans(text)], key=lambda span: (span[0], -span[1])):
            if start >= position:
                pieces += [text[position:start], self._hide(text[start:end])]
            position = max(position, end)
        return "".join(pieces) + text[position:]

    def _known_spans(self, text: str) -> Iterator[tuple[int, int]]:
        # With many secrets, it is quicker to ask which of them could start somewhere in the text.
        many = len(self._lengths) > _FEW
        openings = {text[start : start + _SHORTEST] for start in range(len(text))} if many else self._lengths
        for opening in openings:
            start = text.find(opening) if opening in self._lengths else -1
            while start >= 0:
                ends = [start + length for length in self._lengths[opening]]
                yield from ((start, end) for end in ends if text[start:end] in self._known)
                start = text.find(opening, start + 1)

    def _hide(self, secret: str) -> str:
        self.found_any = True
        # A short or plain word would also match ordinary text, so it is masked only where it is named a secret.
        if len(secret) >= (16 if secret.isalpha() else _SHORTEST):
            self._known.add(secret)
            self._lengths.setdefault(secret[:_SHORTEST], set()).add(len(secret))
        return MASK


def _is_flag(item: Value) -> bool:
    """Whether `item` is an option whose value may come next."""
    return isinstance(item, str) and item.startswith("-") and "=" not in item and not item.startswith("--no-")
