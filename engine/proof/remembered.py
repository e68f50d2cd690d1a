"""A costly answer of a server, kept for as long as a cheap one shows that it cannot have changed."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Remembered(Generic[Value]):
    def __init__(self) -> None:
        self._last: tuple[object, Value] | None = None

    def as_of(self, mark: object, read: Callable[[], Value]) -> Value:
        if not self._last or self._last[0] != mark:
            self._last = mark, read()
        return self._last[1]
