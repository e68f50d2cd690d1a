"""Expressions as Java. SQL's three truth values become Java's two wherever only TRUE, or only FALSE, matters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol

from engine.ir import expressions as ir
from engine.ir.statements import Try
from engine.ir.values import SESSION, Apply, Constant, Expr, Literal
from engine.java import names
from engine.java.literals import literal
from engine.java.locals import Locals
from engine.java.records import components
from engine.java.source_file import LIBRARY_CLASSES, PRIMITIVES, JavaFile, class_of
from engine.sql.types import Kind

ASSIGNMENT, TERNARY, OR, AND, EQUALITY, RELATION, UNARY, PRIMARY = range(8)
_TESTS = {
    "=": "equal",
    "<>": "notEqual",
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
}
_OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_LOGIC = ir.Not | ir.Junction | ir.Comparison | ir.AnyOf | ir.IsNull | ir.IsTrue


@dataclass(frozen=True)
class Code:
    text: str
    precedence: int = PRIMARY
    # None where it may be either.
    primitive: bool | None = False

    def at_least(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"


class Neighbours(Protocol):
    """What a service reaches outside the method being written. Each gives the text before the arguments."""

    def query(self, run: ir.RunQuery) -> str: ...

    def attempt(self, run: ir.AttemptQuery, arguments: str, *, are_final: bool) -> str:
        """The whole call."""

    def routine(self, call: ir.CallRoutine, arguments: str) -> str:
        """The whole call."""

    def bean(self, name: str) -> str: ...

    def rollback_mark(self, guarded: Try) -> str | None:
        """The bean with which its handler keeps the transaction alive, if it needs one."""

    def constant(self, value: ir.Named) -> str: ...

    def worked_out(self, value: ir.ClassConstant, code: str) -> str: ...

    def logger(self) -> str: ...


def is_primitive(variable: ir.Variable) -> bool:
    return variable.role != "parameter" and not variable.nullable and class_of(variable.type) in PRIMITIVES


class Expressions:
    def __init__(self, file: JavaFile, neighbours: Neighbours, variables: Locals) -> None:
        self.file = file
        self.neighbours = neighbours
        self.variables = variables

    def value(self, expr: Expr) -> Code:
        match expr:
            case ir.Named():
                return Code(self.neighbours.constant(expr), primitive=expr.type.kind is Kind.INTEGER)
            case ir.ClassConstant():
                return Code(self.neighbours.worked_out(expr, self.value(expr.value).text))
            case Literal(value=tuple() as items):
                return self._list(ir.ListOf(expr.type, items))
            case Literal(value=Decimal() as number) if number.is_zero() and number.as_tuple().exponent == -2:
                # By far the commonest constant. BigDecimal.ZERO would print as 0, and not as 0.00.
                return Code(self.neighbours.constant(ir.Named(expr.type, number, "zero with two places")))
            case Literal():
                text = literal(self.file, expr)
                is_plain = expr.value is not None and class_of(expr.type) in PRIMITIVES
                return Code(text, UNARY if text.startswith("-") else PRIMARY, is_plain)
            case Constant():
                return Code(f"{self.file.use(expr.owner)}.{expr.name}", primitive=None)
            case ir.Read():
                return Code(self.variables.name(expr.variable), primitive=is_primitive(expr.variable))
            case ir.Remember():
                text = f"{self.variables.name(expr.variable)} = {self.value(expr.value).text}"
                return Code(text, ASSIGNMENT, is_primitive(expr.variable))
            case ir.Present():
                return self.value(expr.value)
            case Apply():
                return self._apply(expr)
            case ir.Conditional():
                return self._conditional(expr)
            case ir.Coalesce():
                return self._coalesce(expr)
            case ir.AttemptQuery():
                are_final = self.variables.changing.isdisjoint(ir.variables_read(expr))
                text = self.neighbours.attempt(expr, self.listed(expr.args), are_final=are_final)
                return Code(text, primitive=not expr.query.element)
            case ir.RunQuery():
                return Code(
                    f"{self.neighbours.query(expr)}({self.listed(expr.args)})", primitive=not expr.query.element
                )
            case ir.CallRoutine():
                return Code(self.neighbours.routine(expr, self.listed(expr.args)))
            case ir.Method():
                text = f"{self.receiver(expr.receiver)}.{expr.name}({self.arguments(expr.args)})"
                return Code(text, primitive=not expr.nullable and class_of(expr.type) in PRIMITIVES)
        return self._truth_value(expr) if isinstance(expr, _LOGIC) else self._structure(expr)

    def _structure(self, expr: Expr) -> Code:
        match expr:
            case ir.FieldOf():
                return Code(f"{self.receiver(expr.row)}.{components(expr.row.type)[expr.index]}()")
            case ir.WithField():
                method = f"with{names.pascal(components(expr.type)[expr.index])}"
                return Code(f"{self.receiver(expr.row)}.{method}({self.value(expr.value).text})")
            case ir.NewRow():
                return Code(f"new {self.file.type(expr.type)}({self.listed(expr.values)})")
            case ir.New():
                name = re.sub(r"<.*>", "<>", self.file.type(expr.type))
                return Code(f"new {name}({self.arguments(expr.args)})")
            case ir.EmptyRow():
                return Code(f"{self.file.type(expr.type)}.EMPTY")
            case ir.ListOf():
                return self._list(expr)
            case ir.MapList():
                items = self.receiver(expr.items)
                with self.variables.block():
                    item = self.variables.declare(expr.item)
                    return Code(f"{items}.stream().map({item} -> {self.value(expr.value).text}).toList()")
        raise TypeError(f"no Java for {type(expr).__name__}")

    def receiver(self, expr: Expr) -> str:
        """A value with nothing around it from which Java could infer its type."""
        text = self.value(expr).at_least(PRIMARY)
        element = expr.type.element
        return f"List.<{self.file.type(element)}>of()" if element and text == "List.of()" else text

    def listed(self, args: Iterable[Expr]) -> str:
        return ", ".join(self.value(arg).text for arg in args)

    def arguments(self, args: Iterable[Expr]) -> str:
        """A bare null could mean any overload, or no varargs at all."""
        codes = ((self.value(arg).text, arg) for arg in args)
        return ", ".join(f"({self.file.type(arg.type)}) null" if text == "null" else text for text, arg in codes)

    def _list(self, expr: ir.ListOf) -> Code:
        if expr.growing:
            return Code(f"new {self.file.use('ArrayList')}<>()")
        if not any(map(ir.nullable, expr.items)):
            return Code(f"{self.file.use('List')}.of({self.arguments(expr.items)})")
        return Code(f"{self.file.use('Arrays')}.asList({self.arguments(expr.items)})")

    def _apply(self, expr: Apply) -> Code:
        if expr.owner in ir.BEANS:
            args = self.listed(expr.args) if expr.owner == SESSION else self.arguments(expr.args)
            return Code(
                f"{self.neighbours.bean(expr.owner)}.{expr.method}({args})",
                primitive=expr.owner != SESSION and expr.type.kind is Kind.INTEGER,
            )
        if not any(map(ir.nullable, expr.args)) and expr.plain and (plain := self._plain(expr.plain, expr)):
            return plain
        text = f"{self.file.static(expr.owner, expr.method)}({self.arguments(expr.args)})"
        return Code(text, primitive=None if "." in expr.owner else False)

    def _plain(self, form: str, expr: Apply) -> Code | None:
        args = [self.value(arg) for arg in expr.args]
        if form == "{0}":
            return args[0]
        if any(f"{{{index}}}." in form and arg.primitive is not False for index, arg in enumerate(args)):
            return None
        if expr.type.kind is Kind.DECIMAL:
            # Money would be add(a, b) on one line and a.add(b) on the next.
            return None
        for name in set(re.findall(r"\b[A-Z]\w+", form)) & LIBRARY_CLASSES.keys():
            self.file.use(name)

        def filled(place: re.Match[str]) -> str:
            stands_alone = form[: place.start()].endswith(("(", ", ")) and form[place.end() :].startswith((")", ","))
            return args[int(place[1])].at_least(ASSIGNMENT if stands_alone else PRIMARY)

        is_call = " " not in re.sub(r"(?<=\w)\(.*\)", "", form) and form[0] not in "-~!"
        is_number = class_of(expr.type) in PRIMITIVES
        return Code(re.sub(r"\{(\d+)\}", filled, form), PRIMARY if is_call else TERNARY, None if is_number else False)

    def _conditional(self, expr: ir.Conditional) -> Code:
        then, otherwise = self.value(expr.then), self.value(expr.otherwise)
        if ir.nullable(expr) and "null" not in (then.text, otherwise.text):
            # With one primitive arm, Java would unbox the other and fail on a null.
            then, otherwise = self._boxed(then, expr), self._boxed(otherwise, expr)
        text = f"{self.when(True, expr.condition).at_least(OR)} ? {then.at_least(OR)} : {otherwise.at_least(TERNARY)}"
        is_boxed = "null" in (then.text, otherwise.text) or then.primitive is otherwise.primitive is False
        return Code(text, TERNARY, False if is_boxed else (then.primitive or otherwise.primitive) or None)

    def _boxed(self, code: Code, expr: Expr) -> Code:
        name = class_of(expr.type)
        if code.primitive is False or name not in PRIMITIVES:
            return code
        return Code(
            f"Boolean.{code.text.upper()}" if code.text in ("true", "false") else f"{name}.valueOf({code.text})"
        )

    def _coalesce(self, expr: ir.Coalesce) -> Code:
        last = next((index for index, each in enumerate(expr.values) if not ir.nullable(each)), len(expr.values) - 1)
        if last == 0:
            return self.value(expr.values[0])
        return Code(f"{self.file.static('Logic', 'coalesce')}({self.arguments(expr.values[: last + 1])})")

    def _truth_value(self, expr: Expr) -> Code:
        if not ir.nullable(expr):
            return self.when(True, expr)
        args = self.arguments(expr.operands)
        if isinstance(expr, ir.Comparison):
            return Code(
                f"{self.file.static('Logic', 'test')}({args}, {self.file.use('Compare')}::{_TESTS[expr.operator]})"
            )
        method = expr.operator.lower() if isinstance(expr, ir.Junction) else "not" if isinstance(expr, ir.Not) else "in"
        return Code(f"{self.file.static('Logic', method)}({args})")

    def when(self, truth: bool, expr: Expr) -> Code:
        """Java's true where the condition has this value, and false where it has the other or is NULL."""
        match expr:
            case Literal():
                return Code(str(expr.value is truth).lower(), primitive=True)
            case ir.Not():
                return self.when(not truth, expr.operand)
            case ir.Junction():
                symbol, rank = ("&&", AND) if (expr.operator == "AND") == truth else ("||", OR)
                # && under || gets brackets too, as most teams like it.
                sides = [self.when(truth, side) for side in (expr.left, expr.right)]
                texts = [side.text if side.precedence == rank else side.at_least(EQUALITY) for side in sides]
                return Code(f" {symbol} ".join(texts), rank, True)
            case ir.IsTrue():
                return (
                    self.when(truth, expr.operand)
                    if truth or not ir.nullable(expr.operand)
                    else self._not(self.when(True, expr.operand))
                )
            case ir.IsNull():
                operand = self.value(expr.operand)
                if operand.primitive is False:
                    return Code(f"{operand.at_least(RELATION)} {'==' if truth else '!='} null", EQUALITY, True)
                return Code(
                    f"{self.file.use('Objects')}.{'isNull' if truth else 'nonNull'}({operand.text})", primitive=True
                )
            case ir.Comparison():
                return self._comparison(truth, expr)
            case ir.AnyOf():
                method = self.file.static("Compare", "isAnyOf" if truth else "isNoneOf")
                return Code(f"{method}({self.arguments(expr.operands)})", primitive=True)
        value = self.value(expr)
        if ir.nullable(expr):
            return Code(f"{self.file.static('Logic', 'isTrue' if truth else 'isFalse')}({value.text})", primitive=True)
        return value if truth else self._not(value)

    @staticmethod
    def _not(code: Code) -> Code:
        return Code(f"!{code.at_least(UNARY)}", UNARY, True)

    def _comparison(self, truth: bool, expr: ir.Comparison) -> Code:
        sides = (expr.left, expr.right)
        if expr.operator == "<=>":
            same = Code(f"{self.file.static('Compare', 'same')}({self.arguments(sides)})", primitive=True)
            return same if truth else self._not(same)
        operator = expr.operator if truth else _OPPOSITES[expr.operator]
        if all(side.type.kind is Kind.INTEGER and not ir.nullable(side) for side in sides):
            left, right = map(self.value, sides)
            # On two boxes, == would compare identity.
            if operator not in ("=", "<>") or left.primitive or right.primitive:
                symbol = {"=": "==", "<>": "!="}.get(operator, operator)
                return Code(f"{left.at_least(UNARY)} {symbol} {right.at_least(UNARY)}", EQUALITY, True)
        return Code(f"{self.file.static('Compare', _TESTS[operator])}({self.arguments(sides)})", primitive=True)
