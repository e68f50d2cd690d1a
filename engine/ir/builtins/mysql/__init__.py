"""What MySQL 8.4's scalar expressions mean inside a stored routine."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property, partial

from engine.ir.builtins.mysql import arguments, arithmetic, comparisons, conversions, dates, folding, texts, types
from engine.ir.builtins.mysql.mode import DEFAULT_SQL_MODE, Mode
from engine.ir.builtins.mysql.server_types import is_surprising, server_type
from engine.ir.builtins.registry import Registry
from engine.ir.semantics import Conversion, Operands
from engine.ir.values import Expr, Literal
from engine.sql.types import UNKNOWN, SqlType


@cache
def _declarations(mode: Mode) -> Registry:
    table = Registry()
    for topic in (arithmetic, texts, dates):
        topic.declare(table, mode)
    return table


class MySqlSemantics:
    """`collation` is the database's default; `sql_mode` is the routine's, or None for the server's default."""

    def __init__(self, collation: str = "utf8mb4_0900_ai_ci", sql_mode: frozenset[str] | None = None) -> None:
        modes = DEFAULT_SQL_MODE if sql_mode is None else frozenset(mode.upper() for mode in sql_mode)
        self.mode = Mode(collation.lower(), modes)

    @cached_property
    def lenient(self) -> "MySqlSemantics":
        """For the places where strict mode only warns: conditions of IF, CASE and loops, SET @x, and result sets."""
        twin = copy(self)
        twin.mode = replace(self.mode, lenient=True)
        return twin

    @property
    def builtins(self) -> Registry:
        return _declarations(self.mode)

    def number(self, text: str) -> Literal:
        return folding.number(text)

    def string(self, value: str) -> Literal:
        return types.string(value)

    def call(self, name: str, args: Sequence[Expr]) -> Expr | None:
        return self.builtins.call(name, args, partial(arguments.fit, self.mode))

    def result_type(self, name: str, args: Sequence[Expr]) -> SqlType | None:
        if is_surprising(name, args):
            return UNKNOWN
        if translated := self.call(name, args):
            return translated.type
        return server_type(self.mode, name, args) or (UNKNOWN if name in self.builtins else None)

    def convert(self, value: Expr, target: SqlType, how: Conversion) -> Expr | None:
        return conversions.convert(self.mode, value, target, how)

    def common_type(self, values: Sequence[Expr]) -> SqlType:
        return comparisons.common_type(self.mode, values)

    def operands(self, left: Expr, right: Expr, *, ordered: bool) -> Operands | None:
        return comparisons.operands(self.mode, left, right)

    def truth(self, value: Expr) -> Expr | None:
        return comparisons.truth(self.mode, value)
