"""The table in which a dialect declares its built-ins. Translation and the tests against the server both read it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from engine.ir.values import Apply, Expr, Nulls
from engine.sql.types import SqlType

# Makes an argument fit a parameter's type, or answers None where it cannot.
Coerce = Callable[[Expr, SqlType], Expr | None]
# A result type that depends on the fitted arguments; None where the call has no exact Java form.
Typer = Callable[[Sequence[Expr]], SqlType | None]
# The whole call from the fitted arguments, for what a row of the table cannot say.
Builder = Callable[[Sequence[Expr]], Expr | None]


@dataclass(frozen=True)
class Builtin:
    """One form of a function or operator. A name may have several, which are tried in the order declared."""

    name: str
    params: tuple[SqlType, ...]
    result: SqlType | Typer
    # "Owner.method", where the owner is a support class or a fully qualified JDK class; or a builder.
    java: str | Builder
    nulls: Nulls = Nulls.STRICT
    may_fail: bool = False
    volatile: bool = False
    plain: str | None = None
    # How many of the last parameters may be left out.
    optional: int = 0
    # Whether the last parameter repeats.
    variadic: bool = False
    # Calls for the tests, as SQL, where values drawn from `params` would say little: formats, units, patterns.
    examples: tuple[str, ...] = ()

    def params_for(self, count: int) -> tuple[SqlType, ...] | None:
        """The parameter types of a call with this many arguments, or None if it takes no such number."""
        extra = count - len(self.params)
        if extra < -self.optional or (extra > 0 and not self.variadic):
            return None
        return self.params[:count] + self.params[-1:] * extra

    def fit(self, args: Sequence[Expr], coerce: Coerce) -> tuple[Expr, ...] | None:
        params = self.params_for(len(args))
        if params is None:
            return None
        fitted = tuple(
            value for arg, param in zip(args, params, strict=True) if (value := coerce(arg, param)) is not None
        )
        return fitted if len(fitted) == len(args) else None

    def type_of(self, fitted: Sequence[Expr]) -> SqlType | None:
        return self.result if isinstance(self.result, SqlType) else self.result(fitted)

    def apply(self, fitted: Sequence[Expr]) -> Expr | None:
        if not isinstance(self.java, str):
            return self.java(fitted)
        result = self.type_of(fitted)
        if result is None:
            return None
        owner, _, method = self.java.rpartition(".")
        return Apply(result, owner, method, tuple(fitted), self.nulls, self.may_fail, self.volatile, self.plain)


class Registry:
    def __init__(self) -> None:
        self._forms: dict[str, list[Builtin]] = {}

    def declare(
        self,
        names: str,
        params: Sequence[SqlType],
        result: SqlType | Typer,
        java: str | Builder,
        *,
        nulls: Nulls = Nulls.STRICT,
        may_fail: bool = False,
        volatile: bool = False,
        plain: str | None = None,
        optional: int = 0,
        variadic: bool = False,
        examples: Sequence[str] = (),
    ) -> None:
        """`names` are synonyms, separated by spaces."""
        for name in names.split():
            form = Builtin(
                name, tuple(params), result, java, nulls, may_fail, volatile, plain, optional, variadic, tuple(examples)
            )
            self._forms.setdefault(name, []).append(form)

    def __contains__(self, name: str) -> bool:
        return name in self._forms

    def __iter__(self) -> Iterator[Builtin]:
        for forms in self._forms.values():
            yield from forms

    def forms(self, name: str) -> Sequence[Builtin]:
        return self._forms.get(name, ())

    def resolve(self, name: str, args: Sequence[Expr], *passes: Coerce) -> tuple[Builtin, tuple[Expr, ...]] | None:
        """The first form that the arguments fit. Each pass tries every form, so put the strictest pass first."""
        for coerce in passes:
            for form in self.forms(name):
                fitted = form.fit(args, coerce)
                if fitted is not None:
                    return form, fitted
        return None

    def call(self, name: str, args: Sequence[Expr], *passes: Coerce) -> Expr | None:
        found = self.resolve(name, args, *passes)
        return found[0].apply(found[1]) if found else None
