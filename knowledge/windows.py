"""Cuts text to the embedder's window, so that no part of it goes unread."""

from collections.abc import Iterator

from knowledge.cutting import last_cut
from knowledge.embedders.base import Embedder


def entry_windows(embedder: Embedder, head: str, content: str) -> list[str]:
    """Each begins with the head. One that would take over half the window is shortened, and also embedded alone."""
    if embedder.size(whole := f"{head}\n{content}") <= embedder.window:
        return [whole]
    short = head[: _fitting(embedder, "", head, embedder.window // 2)]
    rest = [] if short == head else windows(embedder, head)
    return [*windows(embedder, content, f"{short}\n"), *rest]


def windows(embedder: Embedder, text: str, prefix: str = "") -> Iterator[str]:
    while text := text.strip():
        end = _fitting(embedder, prefix, text, embedder.window)
        yield prefix + text[:end]
        text = text[end:]


def _fitting(embedder: Embedder, prefix: str, text: str, room: int) -> int:
    # Few tokens are longer than eight characters, and a longer try would only take longer to measure.
    end = last_cut(text, 0, room * 8)
    while end > 1 and (size := embedder.size(prefix + text[:end])) > room:
        end = last_cut(text, 0, max(1, end * room // size))
    return end
