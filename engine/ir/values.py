"""The typed expressions that built-ins take and give. `expressions.py` has the rest."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from engine.sql.types import SqlType

# As the owner of an `Apply`: the RoutineSession bean, for what only the connection knows, such as the clock.
SESSION = "RoutineSession"


@dataclass(frozen=True, eq=False)
class Expr:
    """A value whose Java type is exactly that of `type`, or its primitive where it cannot be NULL."""

    type: SqlType

    @cached_property
    def operands(self) -> tuple["Expr", ...]:
        """In the order in which Java works them out."""
        found = []
        for name in self.__dataclass_fields__:
            value = getattr(self, name)
            if isinstance(value, Expr):
                found.append(value)
            elif isinstance(value, tuple):
                found += [item for item in value if isinstance(item, Expr)]
        return tuple(found)


@dataclass(frozen=True, eq=False)
class Literal(Expr):
    """By kind: bool, int, Decimal, float, str, bytes, date, time, datetime, a tuple of Literals, or None for NULL."""

    value: object


@dataclass(frozen=True, eq=False)
class Keyword(Expr):
    """An argument that is syntax, such as the MONTH of TIMESTAMPDIFF. A built-in consumes it; it never reaches Java."""

    word: str


@dataclass(frozen=True, eq=False)
class NamedArgument(Expr):
    """`name => value`. A built-in consumes it; it never reaches Java."""

    name: str
    value: Expr


@dataclass(frozen=True, eq=False)
class Constant(Expr):
    """A static field, such as ChronoUnit.MONTHS. `owner` is a support class or a fully qualified JDK class."""

    owner: str
    name: str


class Nulls(Enum):
    # NULL if, and only if, an argument is.
    STRICT = "strict"
    NEVER = "never"
    MAYBE = "maybe"


@dataclass(frozen=True, eq=False)
class Apply(Expr):
    """A call of a static method of a support class, or of a fully qualified JDK class."""

    owner: str
    method: str
    args: tuple[Expr, ...]
    nulls: Nulls = Nulls.STRICT
    # Whether it can raise an SQL error.
    may_fail: bool = False
    # Whether two calls with equal arguments can differ.
    volatile: bool = False
    # Plain Java with the same meaning, used when no argument can be NULL, such as "{0}.add({1})".
    plain: str | None = None
