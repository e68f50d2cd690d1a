"""Values for single cells that may make a condition hold. The solver tries them and keeps the best."""

import datetime as dt
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from random import Random
from typing import Any

from engine.proof.data import patterns
from engine.proof.data.functions import FUNCTIONS, PARTS, add, date_format, subtract
from engine.proof.data.scalars import Period, as_moment, as_number, as_period, as_text, read
from engine.proof.data.scene import FAULTS, PATTERNS, UNSURE, Scene
from engine.proof.data.terms import MIRRORED, OPPOSITES, Call, Cell, Constant, Term, negated
from engine.proof.data.values import Values

Proposal = tuple[Cell, Any]
# Asks for any everyday value of the cell's type.
DRAWN: Any = object()

_TESTS = (*OPPOSITES, *PATTERNS, "and", "or", "not", "null", "in", "fits")
# Given the wanted result itself, these mostly give it back.
_KEEPERS = (
    "same",
    "cast",
    "coalesce",
    "abs",
    "round",
    "floor",
    "ceil",
    "greatest",
    "least",
    "lower",
    "upper",
    "trim",
    "date",
)


class Proposer:
    def __init__(self, scene: Scene, values: Values, rng: Random) -> None:
        self._values = values
        self.scene = scene
        self.rng = rng

    def proposals(self, condition: Call) -> list[Proposal]:
        """The more natural ones first."""
        found: list[Proposal] = []
        with suppress(*FAULTS):
            for proposal in self._for_condition(condition):
                found.append(proposal)
        for cell in condition.cells:
            labels = cell.type.labels
            found += [(cell, each) for each in self.rng.sample(labels, min(len(labels), 12)) or [DRAWN] * 3]
        return found

    def _for_condition(self, condition: Call) -> Iterator[Proposal]:
        name, args, value = condition.name, condition.args, self.scene.value
        if name in OPPOSITES:
            for side, other, operator in ((args[0], args[1], name), (args[1], args[0], MIRRORED[name])):
                if not isinstance(side, Constant) and (bound := value(other)) is not None and bound is not UNSURE:
                    for target in self._around(self._like(bound, side), operator):
                        yield from self._giving(side, target)
        elif name in ("and", "or"):
            for part in args:
                yield from self._giving(part, True)
        elif name == "null":
            yield from self._giving(args[0], None)
        elif name == "in":
            items = self.scene.items(args[1:])
            for item in self.rng.sample(items, min(len(items), 8)):
                yield from self._giving(args[0], item)
            yield from self._giving(args[-1], [value(args[0])])
        elif name in PATTERNS:
            yield from self._giving(args[1], value(args[0]))
            for spare in (3, 3, 1, 0):
                text = patterns.example(self.scene.expression(name, value(args[1])), self.rng, spare)
                yield from self._giving(args[0], text)
        elif name == "fits":
            yield from self._giving(args[0], self._values.key(value(args[1]), self.rng, condition.cells[0].column))
        elif name != "not":
            yield from self._giving(condition, True)
        elif isinstance(args[0], Call) and args[0].name not in _TESTS:
            yield from self._giving(args[0], False)

    def _like(self, bound: Any, side: Term) -> Any:
        """A string literal takes the type of what it is compared with."""
        if not isinstance(bound, str):
            return bound
        if isinstance(side, Cell):
            return read(bound, side.type)
        return as_moment(bound) if isinstance(self.scene.value(side), dt.datetime) else bound

    def _around(self, bound: Any, operator: str) -> list[Any]:
        """Values that stand in this relation to the bound, from well clear of it to right beside it."""
        rng = self.rng
        if operator == "=":
            return [bound]
        if isinstance(bound, bool):
            return [not bound, bound]
        if isinstance(bound, str):
            return [] if operator == "<>" else [bound + "x", bound[:-1], "Z", "0", bound]
        if isinstance(bound, dt.datetime | Period):
            day = 86_400
            seconds = (rng.randint(2, 25) * day, rng.randint(1, 4) * day, day, rng.randint(60, 9000), 1)
            steps: list[Any] = [Period(0, each) for each in seconds]
        else:
            cents = Decimal(rng.randrange(1, 100, 2)) / 100
            steps = [rng.randint(2, 40) + cents, rng.randint(1, 3) + cents, 1, cents, cents / 10, Decimal("0.01")]
        moves = [add] if ">" in operator[0] else [subtract] if operator != "<>" else rng.sample([add, subtract], 2)
        return [*(move(bound, step) for move in moves for step in steps), bound]

    def _giving(self, term: Term, target: Any) -> Iterator[Proposal]:
        """Changes after which the term has this value."""
        if isinstance(term, Cell):
            yield term, target
        elif isinstance(term, Call) and term.cells and target is not UNSURE:
            if term.name in _TESTS:
                yield from self._for_condition(term if target else negated(term))
            elif target is None:
                yield from ((cell, None) for cell in term.cells)
            else:
                with suppress(*FAULTS):
                    for inner, needed in self._undone(term, target):
                        yield from self._giving(inner, needed)

    def _undone(self, term: Call, target: Any) -> Iterator[tuple[Term, Any]]:
        """For arguments of the call, values that give the target."""
        name, args, rng = term.name, term.args, self.rng
        values = [self.scene.value(arg) for arg in args]
        if name == "date":
            # With a time of day, so that it shows whether the query drops it.
            yield args[0], as_moment(target) + dt.timedelta(seconds=rng.randrange(86_400))
        if name in ("lower", "upper"):
            yield args[0], as_text(target).swapcase()
        if name in _KEEPERS:
            yield from ((arg, target) for arg in args)
        match name:
            case "+" | "-" | "*" | "/":
                yield from self._operands(term, values, target)
            case "%":
                yield args[0], values[1] * rng.randint(1, 9) + target
            case "if":
                yield from ((args[1], target), (args[2], target), (args[0], True), (args[0], False))
            case "length":
                yield args[0], "".join(rng.choices("123456789", k=min(int(target), 300)))
            case "left" | "right" | "substring":
                old, text = as_text(values[0] or ""), as_text(target)
                start = {"left": 0, "right": max(0, len(old) - len(text))}.get(name, int(values[1]) - 1)
                yield from (
                    (args[0], old[:start].ljust(start, "x") + text + end) for end in (old[start + len(text) :], "")
                )
            case "date_trunc":
                yield from ((args[1], as_moment(target) + dt.timedelta(hours=h)) for h in (rng.randrange(600), 0))
            case "last_day":
                yield args[0], as_moment(target).replace(day=rng.randint(1, 28))
            case "part":
                unit, number = (values[0], int(target)) if values[0] in PARTS else ("month", int(target) * 3)
                moment = as_moment(values[1])
                yield args[1], moment.replace(**{"day": min(moment.day, 28), unit: number})  # type: ignore[arg-type]
            case "format":
                moment = dt.datetime.strptime(as_text(target), date_format(values[1]))
                yield from ((args[0], moment + dt.timedelta(hours=hours)) for hours in (rng.randrange(600), 0))
            case "in_units":
                unit = as_period(f"1 {values[1]}")
                yield args[0], Period(0, float(unit.days * (as_number(target) + Decimal("0.5")) * 86_400))
            case "interval":
                yield args[0], as_period(target).days / as_period(f"1 {values[1]}").days
            case "concat":
                text = as_text(target)
                for place, arg in enumerate(args):
                    before, after = ("".join(map(as_text, side)) for side in (values[:place], values[place + 1 :]))
                    yield arg, text.removeprefix(before).removesuffix(after)

    def _operands(self, term: Call, values: list[Any], target: Any) -> Iterator[tuple[Term, Any]]:
        left, right = values
        undo = FUNCTIONS[{"+": "-", "-": "+", "*": "/", "/": "*"}[term.name]]
        with suppress(*FAULTS):
            yield term.args[0], undo(target, right)
        with suppress(*FAULTS):
            yield term.args[1], undo(target, left) if term.name in "+*" else FUNCTIONS[term.name](left, target)
