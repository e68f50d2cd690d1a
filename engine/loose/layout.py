"""Breaks the lines that parameters and a spelled-out `*` make too long to read."""

from collections import Counter
from collections.abc import Iterator, Sequence

from engine.ir.analysis.statement import SqlStatement
from engine.ir.queries import LINE_BREAK
from engine.sql.select_list import outermost
from engine.sql.tokens import Token

_WIDTH = 100
# About what `#{name,jdbcType=...}` and a list of columns add to a line.
_PARAMETER_WIDTH = 25
_STAR_WIDTH = 60
_CLAUSES = frozenset("FROM WHERE GROUP HAVING ORDER LIMIT UNION SET VALUES RETURNING JOIN LEFT RIGHT INNER".split())
_JOINED_TO_NEXT = frozenset("DELETE DISTINCT WITHIN LEFT RIGHT INNER OUTER CROSS FULL NATURAL UPDATE . = + AS".split())


def break_long_lines(sql: SqlStatement) -> None:
    tokens = sql.tree.tokens
    widths: Counter[int] = Counter()
    for token in tokens:
        widths[token.span.line] += len(token.span.text) + 1
        widths[token.span.line] += _PARAMETER_WIDTH * token.value.endswith(" ")
    widths[tokens[0].span.line] += _STAR_WIDTH * any(each.item.is_star for each in sql.outputs or ())
    for index, indent in _places(tokens):
        line = tokens[index].span.line
        if widths[line] > _WIDTH and tokens[index - 1].span.end_line == line:
            sql.text.insert_before(index, LINE_BREAK + " " * indent)


def trimmed(text: str) -> str:
    """Without the blank that stood where a line now ends."""
    return text.replace(f" {LINE_BREAK}", LINE_BREAK)


def _places(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """The tokens that may start a line, each with its indent."""
    clause, in_range = "", False
    for index in outermost(tokens, 1):
        key, before = tokens[index].key, tokens[index - 1].key
        is_call = key in ("LEFT", "RIGHT") and index + 1 < len(tokens) and tokens[index + 1].key == "("
        if key in _CLAUSES and before not in _JOINED_TO_NEXT and not is_call:
            clause = key
            yield index, 0
        elif key in ("AND", "OR") and clause in ("WHERE", "HAVING") and not in_range:
            yield index, 2
        elif before == "," and clause == "SET":
            yield index, 4
        elif key == "(" and before == "VALUES" and clause == "VALUES":
            yield from ((item + 1, 8) for item in outermost(tokens, index + 1) if tokens[item].key == ",")
        in_range = key == "BETWEEN" or (in_range and key != "AND")
