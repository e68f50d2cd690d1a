"""Finds the parts of a statement by token, so that they can be changed without printing its tree."""

from collections.abc import Container, Iterator, Sequence

from engine.sql.cursor import CLOSERS, OPENERS
from engine.sql.tokens import Token

CLAUSES = frozenset("FROM WHERE GROUP HAVING WINDOW ORDER LIMIT OFFSET FETCH UNION EXCEPT INTERSECT FOR LOCK".split())
_MODIFIERS = frozenset(
    """
    ALL DISTINCT DISTINCTROW HIGH_PRIORITY STRAIGHT_JOIN SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT
    SQL_NO_CACHE SQL_CALC_FOUND_ROWS
    """.split()
)


def outermost(tokens: Sequence[Token], start: int = 0) -> Iterator[int]:
    """Indexes from `start` of the tokens outside brackets, and of each opening one, up to an unmatched closing one."""
    depth = 0
    for index in range(start, len(tokens)):
        key = tokens[index].key
        if depth == 0:
            if key in CLOSERS:
                return
            yield index
        depth += (key in OPENERS) - (key in CLOSERS)


def find_keyword(tokens: Sequence[Token], keys: Container[str], start: int = 0) -> int | None:
    for index in outermost(tokens, start):
        before = tokens[index - 1].key if index else ""
        is_part_of_phrase = before in (".", "AS", "WITHIN") or (before, tokens[index].key) == ("DISTINCT", "FROM")
        if tokens[index].key in keys and not is_part_of_phrase:
            return index
    return None


def closing(tokens: Sequence[Token], opening: int) -> int:
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index].key in OPENERS) - (tokens[index].key in CLOSERS)
        if depth == 0:
            return index
    return len(tokens)


def list_items(tokens: Sequence[Token], start: int, stops: Container[str] = CLAUSES) -> list[range]:
    """The token ranges of a comma-separated list."""
    outside = list(outermost(tokens, start))
    if not outside:
        return []
    last = closing(tokens, outside[-1]) if tokens[outside[-1]].key in OPENERS else outside[-1]
    end = find_keyword(tokens, stops, start)
    end = last + 1 if end is None else end
    commas = [index for index in outside if index < end and tokens[index].key == ","]
    return [range(first + 1, after) for first, after in zip([start - 1, *commas], [*commas, end], strict=True)]


def output_items(tokens: Sequence[Token], start: int = 0) -> list[range]:
    """The items of the select list or RETURNING list that names a statement's result columns."""
    if (returning := find_keyword(tokens, ("RETURNING",), start)) is not None:
        return list_items(tokens, returning + 1)
    if tokens[start].key == "(":
        return output_items(tokens, start + 1)
    select = find_keyword(tokens, ("SELECT",), start)
    if select is None:
        return []
    first = select + 1
    while first < len(tokens) and tokens[first].key in _MODIFIERS:
        first += 1
    if first < len(tokens) and tokens[first].key == "ON":
        first = closing(tokens, first + 1) + 1
    return list_items(tokens, first)
