"""What a dialect's operators, functions and conversions mean. `builtins/` has one implementation per dialect."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from engine.ir.values import Expr, Literal
from engine.sql.types import SqlType


class Conversion(Enum):
    # Into a variable, parameter or return value, with that type's rounding, limits and errors.
    ASSIGN = "assign"
    # CAST and `::`.
    CAST = "cast"
    # An operand widened to suit its operator or its sibling branches.
    IMPLICIT = "implicit"


@dataclass(frozen=True)
class Operands:
    """Two values made ready for the support class `Compare`."""

    left: Expr
    right: Expr


class Semantics(Protocol):
    """Wherever a method answers None, there is no exact Java form, and the database is asked at run time instead."""

    @property
    def lenient(self) -> "Semantics":
        """The same dialect where MySQL only warns: in a condition, a user variable's value and a result set."""

    def number(self, text: str) -> Literal:
        """A numeric literal, which may start with a minus."""

    def string(self, value: str) -> Literal: ...

    def call(self, name: str, args: Sequence[Expr]) -> Expr | None:
        """A function or operator by its lower-case name. `docs/built-ins.md` gives the forms of special syntax."""

    def result_type(self, name: str, args: Sequence[Expr]) -> SqlType | None:
        """The type of any built-in, aggregate and window functions too, with a Java form or not.

        UNKNOWN where it is a built-in whose type is uncertain; None where the name is no built-in.
        """

    def convert(self, value: Expr, target: SqlType, how: Conversion) -> Expr | None:
        """The value as `target`. Where nothing can change, the same Java, so that no needless call is written."""

    def common_type(self, values: Sequence[Expr]) -> SqlType:
        """The type of a CASE, COALESCE or UNION over these values; UNKNOWN if there is none."""

    def operands(self, left: Expr, right: Expr, *, ordered: bool) -> Operands | None:
        """Both sides of a comparison; `ordered` for < and >, where equality is not enough."""

    def truth(self, value: Expr) -> Expr | None:
        """The value as a BOOLEAN, for use as a condition."""
