"""Arithmetic, rounding and bit operators."""

from collections.abc import Sequence
from itertools import product

from engine.ir.builtins.postgres.forms import ANY_NUMERIC, WHOLE_DOUBLE, WHOLE_NUMERIC, declare
from engine.ir.builtins.postgres.literals import number
from engine.ir.builtins.postgres.types import DOUBLE, MONEY, NUMERIC, REAL
from engine.ir.builtins.registry import Builder
from engine.ir.values import Apply, Expr, Literal, Nulls
from engine.sql.types import BIGINT, INT, SMALLINT, Kind, SqlType

_INTEGERS = (SMALLINT, INT, BIGINT)
_OPERATORS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"}


def _integer_form(method: str, result: SqlType) -> Builder:
    def build(args: Sequence[Expr]) -> Expr:
        type_ = INT if result == SMALLINT else result
        is_safe = method in ("divide", "remainder") and _is_safe_divisor(args[1])
        plain = ("{0} / {1}" if method == "divide" else "{0} % {1}") if is_safe else None
        call = Apply(type_, "Numbers", method, tuple(args), may_fail=not is_safe, plain=plain)
        # A smallint is a Java Integer, so its limits are checked afterwards.
        return call if type_ == result else Apply(result, "Casts", "toSmallint", (call,), may_fail=True)

    return build


def _numeric_form(method: str) -> Builder:
    def build(args: Sequence[Expr]) -> Expr:
        if method in ("divide", "remainder"):
            return Apply(NUMERIC, "Numbers", method, tuple(args), may_fail=not _is_safe_divisor(args[1]))
        are_decimals = all(arg.type.kind is Kind.DECIMAL for arg in args)
        return Apply(NUMERIC, "Numbers", method, tuple(args), plain=f"{{0}}.{method}({{1}})" if are_decimals else None)

    return build


def _is_safe_divisor(value: Expr) -> bool:
    # The least integer divided by -1 overflows.
    return isinstance(value, Literal) and value.value not in (0, -1)


def _negate_numeric(args: Sequence[Expr]) -> Expr:
    [value] = args
    if isinstance(value, Literal) and (text := f"{value.value:f}") and "." in text:
        return number(text[1:] if text.startswith("-") else f"-{text}")
    return Apply(NUMERIC, "Numbers", "negate", (value,), plain="{0}.negate()")


def _float_power(args: Sequence[Expr]) -> Expr | None:
    """For other bases, the last bit of the result depends on the server's C library."""
    base, exponent = args
    if not isinstance(base, Literal) or base.value not in (2, 10) or exponent.type.is_long:
        return None
    return Apply(DOUBLE, "Floats", "powerOfTwo" if base.value == 2 else "powerOfTen", (exponent,), may_fail=True)


def _same(args: Sequence[Expr]) -> Expr:
    return args[0]


for symbol, method in _OPERATORS.items():
    for left, right in product(_INTEGERS, repeat=2):
        wider = max(left, right, key=lambda type_: type_.bits)
        if symbol != "%":
            declare(symbol, [left, right], wider, _integer_form(method, wider))
        elif left == right:
            declare("% mod", [left, right], wider, _integer_form(method, wider))
    declare("% mod" if symbol == "%" else symbol, [ANY_NUMERIC, ANY_NUMERIC], NUMERIC, _numeric_form(method))
    if symbol != "%":
        declare(symbol, [REAL, REAL], REAL, f"Floats.{method}", may_fail=True)
        declare(symbol, [DOUBLE, DOUBLE], DOUBLE, f"Floats.{method}", may_fail=True)

for type_ in _INTEGERS:
    declare("-", [type_], type_, _integer_form("negate", type_))
    declare("abs @", [type_], type_, _integer_form("abs", type_))
    declare("&", [type_, type_], type_, "Bits.bitAnd", plain="{0} & {1}")
    declare("|", [type_, type_], type_, "Bits.bitOr", plain="{0} | {1}")
    declare("#", [type_, type_], type_, "Bits.bitXor", plain="{0} ^ {1}")
    declare("~", [type_], type_, "Bits.bitNot", plain="~{0}")
for type_ in (INT, BIGINT):
    declare("<<", [type_, INT], type_, "Bits.shiftLeft", plain="{0} << {1}")
    declare(">>", [type_, INT], type_, "Bits.shiftRight", plain="{0} >> {1}")
for type_ in (*_INTEGERS, NUMERIC, REAL, DOUBLE):
    declare("+", [type_], type_, _same)
for type_ in (REAL, DOUBLE):
    declare("-", [type_], type_, "Floats.negate")
    declare("abs @", [type_], type_, "Floats.abs", plain="Math.abs({0})")

declare("-", [NUMERIC], NUMERIC, _negate_numeric)
declare("abs @", [NUMERIC], NUMERIC, "Numbers.abs", plain="{0}.abs()")
declare("round", [NUMERIC], NUMERIC, "Maths.round")
declare("round", [ANY_NUMERIC, INT], NUMERIC, "Maths.round")
declare("trunc", [NUMERIC], NUMERIC, "Maths.trunc")
declare("trunc", [ANY_NUMERIC, INT], NUMERIC, "Maths.trunc")
declare("floor", [NUMERIC], NUMERIC, "Maths.floor")
declare("ceil ceiling", [NUMERIC], NUMERIC, "Maths.ceil")
declare("sign", [NUMERIC], NUMERIC, "Maths.sign")
declare("div", [ANY_NUMERIC, ANY_NUMERIC], NUMERIC, "Maths.div", may_fail=True)
declare("sqrt", [NUMERIC], NUMERIC, "Maths.sqrt", may_fail=True)
declare("^ power pow", [NUMERIC, WHOLE_NUMERIC], NUMERIC, "Maths.power", may_fail=True)
declare("scale", [NUMERIC], INT, "Maths.scale", plain="{0}.scale()")
declare("trim_scale", [NUMERIC], NUMERIC, "Maths.trimScale")

declare("round", [DOUBLE], DOUBLE, "Floats.round", plain="Math.rint({0})")
declare("trunc", [DOUBLE], DOUBLE, "Floats.trunc")
declare("floor", [DOUBLE], DOUBLE, "Floats.floor", plain="Math.floor({0})")
declare("ceil ceiling", [DOUBLE], DOUBLE, "Floats.ceil", plain="Math.ceil({0})")
declare("sign", [DOUBLE], DOUBLE, "Floats.sign")
declare("sqrt |/", [DOUBLE], DOUBLE, "Floats.sqrt", may_fail=True)
declare("^ power pow", [WHOLE_DOUBLE, WHOLE_DOUBLE], DOUBLE, _float_power)
declare("pi", [], DOUBLE, "Floats.pi", nulls=Nulls.NEVER)
declare("random", [], DOUBLE, "java.lang.Math.random", nulls=Nulls.NEVER, volatile=True)

declare("+", [MONEY, MONEY], MONEY, "Money.addMoney", may_fail=True)
declare("-", [MONEY, MONEY], MONEY, "Money.subtractMoney", may_fail=True)
declare("/", [MONEY, MONEY], DOUBLE, "Money.moneyRatio", may_fail=True)
for type_ in (*_INTEGERS, REAL, DOUBLE):
    declare("*", [MONEY, type_], MONEY, "Money.multiplyMoney", may_fail=True)
    declare("/", [MONEY, type_], MONEY, "Money.divideMoney", may_fail=True)
