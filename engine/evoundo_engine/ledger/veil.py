"""Masks lines taken from files, or written about them. A line alone may not show a secret that its file's tree does."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Final, Self

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.masking import MASK, Masker
from evoundo_engine.harness.secrets import secret_spans
from evoundo_engine.harness.tree import ABSENT, Opaque, Value
from evoundo_engine.ledger.files import File
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.trees import syntax_among, tree_of

_SMALL: Final = 20  # a container up to this size is masked whole, since a neighbour may name what a value is
_SHORTEST: Final = 4  # anything shorter would match ordinary text
_WORD: Final = re.compile(r"""[^\s"',:=]{16,}""")


class Veil:
    def __init__(self) -> None:
        self._trees: list[Value] = []
        self._texts: list[str] = []

    def add(self, name: str, *versions: File) -> Self:
        syntax = syntax_among(name, *versions)
        for file in versions:
            tree, text = tree_of(file, syntax), file.text or ""
            if tree is ABSENT and syntax != "text":
                # Nothing tells where a word of a broken file is kept, so each is judged as a variable's value would be.
                tree = {"env": _WORD.findall(text)}
            self._trees.append(tree)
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
        masked = []
        for line in lines:
            for secret in secrets:
                line = line.replace(secret, MASK)
            masked.append(Masker().mask(line))
        return masked

    def secrets(self, text: str) -> set[str]:
        """The files' secrets that `text` holds, line by line. Only values that it could hold are looked at."""
        found: set[str] = set()
        for tree in self._trees:
            part = _pruned(tree, text)
            found.update(_hidden(part, Masker().mask(part)))
        for source in self._texts:
            if "PRIVATE KEY" in source:
                found.update(source[start:end] for start, end in secret_spans(source))
        return {piece for secret in found for piece in spellings(secret) if piece in text}


def spellings(value: str) -> set[str]:
    """The ways in which a value, or a line of it, may stand in a file."""
    escaped = (json.dumps(value, ensure_ascii=flag)[1:-1] for flag in (True, False))
    pieces = {*escaped, *(line.strip() for line in value.splitlines()), value.replace("'", "''")}
    return {piece for piece in pieces if len(piece) >= _SHORTEST and "\n" not in piece}


def _pruned(value: Value, text: str) -> Value:
    if isinstance(value, dict):
        small = len(value) <= _SMALL
        return {key: _pruned(child, text) for key, child in value.items() if small or _may_show(child, text)}
    if isinstance(value, list):
        after = [*value[1:], None]
        pairs = zip(value, after, strict=False)
        return [_pruned(item, text) for item, following in pairs if _may_show(item, text) or _may_show(following, text)]
    return value


def _may_show(value: Value, text: str) -> bool:
    if type(value) is str:
        # A secret may be only a part of a longer value, or be escaped where it is written.
        return value in text or not value.isalnum()
    return isinstance(value, dict | list | Opaque) or (type(value) is int and str(value) in text)


def _hidden(value: Value, masked: Value) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _hidden(list(value.values()), list(masked.values()))
    elif isinstance(value, list):
        for pair in zip(value, masked, strict=False):
            yield from _hidden(*pair)
    elif isinstance(value, Opaque):
        yield from _hidden(value.text, masked.text)
    elif masked == MASK:
        yield str(value)
    elif masked != value and isinstance(value, str):
        yield from (value[start:end] for start, end in secret_spans(value))
