"""Finds the entries of `{...}` and `[...]`, which JSON and TOML write alike."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable

from evoundo_engine.documents.nodes import MAX_DEPTH, TOO_DEEP, Entry, Node, as_map, error_at


class BracketScanner(ABC):
    blank: re.Pattern[str]  # white space and comments

    def __init__(self, text: str, allow_repeats: bool = False) -> None:
        self.text = text
        self._allow_repeats = allow_repeats

    @abstractmethod
    def key(self, start: int) -> tuple[Hashable, int]:
        """The key at `start`, and the position after its separator."""

    @abstractmethod
    def leaf(self, start: int) -> Node: ...

    def skip(self, position: int) -> int:
        blank = self.blank.match(self.text, position)
        return blank.end() if blank else position

    def node(self, start: int, depth: int) -> Node:
        text = self.text
        if not text.startswith(("{", "["), start):
            return self.leaf(start)
        if depth >= MAX_DEPTH:
            raise error_at(text, start, TOO_DEEP)
        is_map = text[start] == "{"
        close = "}" if is_map else "]"
        entries: list[Entry] = []
        position = self.skip(start + 1)
        while not text.startswith(close, position):
            if position == len(text):
                raise error_at(text, position, f'the file ends before the closing "{close}"')
            name, after_key = self.key(position) if is_map else (None, position)
            child = self.node(self.skip(after_key), depth + (len(name) if isinstance(name, tuple) else 1))
            entries.append(Entry(name, position, child))
            position = self.skip(child.end)
            if text.startswith(",", position):
                position = self.skip(position + 1)
            elif position < len(text) and text[position] != close:
                raise error_at(text, position, f'expected "," or "{close}"')
        value = as_map(text, entries, self._allow_repeats) if is_map else [entry.node.value for entry in entries]
        return Node(value, start, position + 1, "flow", entries)
