"""Finds where a text can be cut with the least harm."""

import re

_SENTENCE_END = re.compile(r"[。！？；]|[.!?;]\s")
_LINE_END, _BLANK = re.compile(r"\n"), re.compile(r"[\s，、]")
PROSE = (_SENTENCE_END, _LINE_END, _BLANK)
CODE = (_LINE_END, _BLANK)


def last_cut(text: str, start: int, limit: int, joints: tuple[re.Pattern[str], ...] = PROSE) -> int:
    """The end of a piece that begins at `start`: the best kind of joint in the later half, or else the limit."""
    if limit >= len(text):
        return len(text)
    for joint in joints:
        if found := list(joint.finditer(text, (start + limit) // 2, limit)):
            return found[-1].end()
    return limit


def first_cut(text: str, start: int, limit: int) -> int:
    """The earliest good place to begin between the two."""
    found = (joint.search(text, start, limit - 1) for joint in PROSE)
    return next((each.end() for each in found if each), start)
