"""What every embedder offers."""

from collections.abc import Sequence
from typing import Protocol

from engine.errors import ToolError

Vector = list[float]


class NoVectors(ToolError):
    """The embedder is off, cannot be reached, or does not fit the stored vectors."""


class Embedder(Protocol):
    # Stored with each vector.
    model: str
    # The most that `size` may be of a text. A model cuts a longer one short without a word.
    window: int
    reads_chinese: bool

    def size(self, text: str) -> int: ...

    def embed(self, texts: Sequence[str]) -> list[Vector]: ...
