"""Paths as people write them: `listeners["on_error"]["pager"]`, or `config["allow"][2]` for an item with no id."""

import re
from collections.abc import Hashable, Iterable
from json import JSONDecodeError, loads
from json.encoder import encode_basestring

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.tree import Path

_HEAD = re.compile(r"\s*([^\W\d]\w*)?\s*")
_KEY = re.compile(r'\[\s*(?:("(?:[^"\\]|\\.)*+")|([0-9]{1,18}))\s*\]\s*', re.DOTALL)


def format_address(path: Path) -> str:
    head = path[0] if path else None
    if isinstance(head, str) and head.isascii() and head.isidentifier():
        return head + "".join(map(_bracket, path[1:]))
    return "".join(map(_bracket, path))


def parse_address(address: str) -> Path:
    head = _HEAD.match(address)
    assert head is not None  # the pattern matches nothing too
    path: list[Hashable] = [head[1]] if head[1] else []
    position = head.end()
    while key := _KEY.match(address, position):
        text, index = key.groups()
        try:
            path.append(int(index) if index else loads(text) if "\\" in text else text[1:-1])
        except JSONDecodeError:
            break
        position = key.end()
    if position < len(address) or not path:
        raise BadInput('an address is a surface followed by keys in double quotes, as in config["timeout_sec"].')
    return tuple(path)


class Region:
    """Some paths, and all that lies beneath them. A contract is one."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._roots = set(paths)
        self._above = {path[:depth] for path in self._roots for depth in range(len(path))}

    def covers(self, path: Path) -> bool:
        """Whether all of `path` is inside."""
        return path in self._roots or any(path[:depth] in self._roots for depth in range(len(path)))

    def reaches(self, path: Path) -> bool:
        """Whether any part of `path` is inside."""
        return path in self._above or self.covers(path)


def _bracket(key: Hashable) -> str:
    return f"[{encode_basestring(key) if isinstance(key, str) else key}]"
