"""Rows that are made only when they are looked at."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any


class Chain[T](Sequence[T]):
    """Several sequences end to end, each with the function that makes a row of its items."""

    def __init__(self, *parts: tuple[Sequence[Any], Callable[[Any], T]]) -> None:
        self._parts = parts
        self._length = sum(len(items) for items, _ in parts)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        for items, make in self._parts:
            if index < len(items):
                return make(items[index])
            index -= len(items)
        raise IndexError(index)

    def __iter__(self) -> Iterator[T]:
        return (row for items, make in self._parts for row in map(make, items))
