"""Masks lines taken from files, or written about them. A line alone may not show a secret that its file's tree does."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import Final, Self

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.masking import MASK, Masker
from evoundo_engine.harness.secrets import secret_spans
from evoundo_engine.harness.tree import ABSENT, Opaque, Value
from evoundo_engine.ledger.files import File
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.spelling import guessed_tree, spellings, unusual_spellings
from evoundo_engine.ledger.trees import syntax_among, tree_of

_SMALL: Final = 20  # a container up to this size is masked whole, since a neighbour may name what a value is
_LONG: Final = 20_000  # characters, from which it is quicker to mask every value than to sift them
_PART: Final = re.compile(r"[A-Za-z0-9]{5,}")


class Veil:
    def __init__(self) -> None:
        self.trees: list[Value] = []
        self._sources: dict[str, list[str]] = {}  # of the strings that are spelled in an unusual way
        self._texts: list[str] = []

    def add(self, name: str, *versions: File) -> Self:
        syntax = syntax_among(name, *versions)
        for file in versions:
            tree, text = tree_of(file, syntax), file.text or ""
            if tree is ABSENT and syntax != "text":
                tree = guessed_tree(text)
            elif tree is not ABSENT and text:
                for value, source in unusual_spellings(text, syntax):
                    self._sources.setdefault(value, []).append(source)
            self.trees.append(tree)
            self._texts.append(text)
        return self

    def add_settings(self, session: Session) -> Self:
        """Today's settings files, from which a secret may have been copied."""
        for name in session.settings:
            with suppress(BadInput):
                self.add(name, session.read(name))
        return self

    def mask(self, lines: Sequence[str]) -> list[str]:
        secrets = sorted(self.secrets("\n".join(lines)), key=len, reverse=True)
        known = re.compile("|".join(map(re.escape, secrets)) or "(?!)")
        return [Masker().mask(known.sub(MASK, line)) for line in lines]

    def secrets(self, text: str) -> set[str]:
        """The files' secrets that `text` holds, line by line. Only values that it could hold are looked at."""
        found: set[str] = set()
        may_show = _sieve(text, self._sources) if len(text) < _LONG else lambda _: True
        for tree in {id(tree): tree for tree in self.trees}.values():
            part = _pruned(tree, may_show)
            for value, secret in _hidden(part, Masker().mask(part)):
                found.update([secret], (source for source in self._sources.get(value, ()) if secret not in source))
        for source in self._texts:
            if "PRIVATE KEY" in source:
                found.update(source[start:end] for start, end in secret_spans(source))
        return {piece for secret in found for piece in spellings(secret) if piece in text}


def _sieve(text: str, always: Container[str]) -> Callable[[Value], object]:
    """Tells cheaply which values could have a secret that shows in `text`: whole, escaped, or as a part of them."""
    parts = sorted({word for word in _PART.findall(text) if len(word) >= 16 or not word.isalpha()})
    # Any character but plain ASCII, and any quote or backslash, may be spelled otherwise in the text.
    has_part = re.compile("|".join([r"""[^ !#-&(-\[\]-~]""", *map(re.escape, parts)])).search

    def may_show(value: Value) -> object:
        if type(value) is str:
            return value in text or value in always or has_part(value)
        return isinstance(value, dict | list | Opaque) or (type(value) is int and str(value) in text)

    return may_show


def _pruned(value: Value, may_show: Callable[[Value], object]) -> Value:
    if isinstance(value, dict):
        small = len(value) <= _SMALL
        return {key: _pruned(child, may_show) for key, child in value.items() if small or may_show(child)}
    if isinstance(value, list):
        kept = list(compress(range(len(value)), map(may_show, value)))
        with_flags = sorted({*kept, *(index - 1 for index in kept if index)})
        return [_pruned(value[index], may_show) for index in with_flags]
    return value


def _hidden(value: Value, masked: Value) -> Iterator[tuple[str, str]]:
    """Each value that was masked, with each secret in it."""
    if isinstance(value, dict):
        yield from _hidden(list(value.values()), list(masked.values()))
    elif isinstance(value, list):
        for pair in zip(value, masked, strict=False):
            yield from _hidden(*pair)
    elif isinstance(value, Opaque):
        yield from _hidden(value.text, masked.text)
    elif isinstance(masked, str) and masked != value:
        text = str(value)
        yield from [(text, text)] if masked == MASK else []
        yield from ((text, text[start:end]) for start, end in secret_spans(text))
