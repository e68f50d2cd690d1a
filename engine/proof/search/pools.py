"""The values that arguments and cells are drawn from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any

from engine.ir import expressions as ir
from engine.ir.values import Literal
from engine.options import Dialect
from engine.proof.cases import EarlierCall
from engine.proof.data.layout import Shape
from engine.proof.data.patterns import example, like_expression
from engine.proof.data.scalars import Unfit
from engine.proof.search.candidates import Candidate, Place
from engine.proof.search.scales import position, same
from engine.proof.search.subject import Subject
from engine.proof.search.trials import Trials
from engine.proof.tracing.trace import Observation
from engine.sql.types import Kind, SqlType

_JSON_KEY = re.compile(r"""->>?\s*'(?:\$\.)?(\w+)'|'\$\.(\w+)'""")
_MIXED_TEXTS = ("Ab1@example.com", "1234567890", "abc def")


class Pools:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._subject = trials.subject
        self._rng = trials.rng

    def plain_arguments(self) -> dict[str, Any]:
        """No two are equal, so that a swap shows, and dates rise from left to right, as a period's do."""
        args: dict[str, Any] = {}
        for name, type_ in self._subject.parameters.items():
            args[name] = self.other_than(Place(name, type_, None, ()), list(args.values()))
        for kind in (Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ):
            names = [name for name, type_ in self._subject.parameters.items() if type_.kind is kind]
            names = [name for name in names if not re.search("birth|dob", name, re.IGNORECASE)]
            args.update(zip(names, sorted(args[name] for name in names), strict=True))
        return args

    def other_than(self, place: Place, taken: Sequence[Any]) -> Any:
        draws = [self._draw(place.type, place.name) for _ in range(6)]
        return next((each for each in draws if not any(same(each, other) for other in taken)), draws[0])

    def from_rows(self, candidate: Candidate) -> Candidate:
        """Each argument, of the earlier calls too, takes the value of the cell whose name is most like its own."""
        cells = [cell for cell in self._trials.editor.cells(candidate) if cell.value is not None]
        self._rng.shuffle(cells)
        before = []
        for call in candidate.before:
            types = Subject(call.routine, self._subject.module, self._subject.project).parameters
            before.append(EarlierCall(routine=call.routine, args=_matched(call.args, types, cells, call.routine)))
            cells = [*(Place(name.lower(), types[name], each, ()) for name, each in before[-1].args.items()), *cells]
        args = _matched(candidate.args, self._subject.parameters, cells, self._subject.unit.name)
        return replace(candidate, args=args, before=tuple(before))

    def naming(self, candidate: Candidate, shape: Shape) -> Candidate:
        """For dynamic SQL: this table's names, in the arguments that seem to ask for one."""
        args = dict(candidate.args)
        for name, type_ in self._subject.parameters.items():
            column = self._rng.choice(shape.stored).name
            names = {"schema|database|db": shape.table.schema, "col|field|sort|order|key": column}
            names |= {"tab|tbl|rel": shape.table.name, "where|cond|filter": f"{column} IS NOT NULL"}
            named = next((text for words, text in names.items() if re.search(words, name, re.IGNORECASE)), None)
            if named and type_.kind in (Kind.TEXT, Kind.OTHER):
                args[name] = named
        return replace(candidate, args=args)

    def guesses(self, place: Place, seen: Observation) -> list[Any]:
        """What might turn a test whose operands the place does not hold as they are."""
        if place.type.kind is Kind.BOOLEAN or (place.scale.is_number and place.value in (0, 1)):
            return [type(place.value)(not place.value) if place.value is not None else place.scale.at(Fraction(1))]
        if place.value is None:
            return [self.other_than(place, ())]
        if place.type.labels:
            return [label for label in place.type.labels if label != place.value]
        parts = (part for operand in seen.site.operands for part in ir.walk(operand))
        texts = [part.value for part in parts if isinstance(part, Literal) and isinstance(part.value, str)]
        texts += [value for value in seen.values if isinstance(value, str) and seen.site.kind == "comparison"]
        if place.type.kind is not Kind.TEXT:
            return [*self._trials.values.edges(place.type)[1:4]]
        old, made = str(place.value), []
        for text in dict.fromkeys(texts):
            made += _matching(text, self._rng) or [text, text + old[len(text) :], old + text]
        fitting = (text[: place.type.length] for text in (*made, *_MIXED_TEXTS, ""))
        return [text for text in dict.fromkeys(fitting) if text != old]

    def edges(self, place: Place) -> dict[str, Any]:
        """By name, the few values that every argument should have once."""
        scale, value = place.scale, place.value
        edges: dict[str, Any] = {"null": None}
        if scale.is_number:
            at, largest = position(value), scale.largest or Fraction(10**15)
            numbers = {"zero": Fraction(), "negative": -(at or scale.step), "largest": largest, "lowest": -largest}
            edges |= {name: each for name, number in numbers.items() if (each := scale.at(number)) is not None}
        elif place.type.kind is Kind.TEXT and isinstance(value, str) and value:
            edges |= {"letter case": value.swapcase(), "empty": ""}
            if position(value) is not None:
                edges["nearly a number"] = f"{value}x"
            length = place.type.length if self._subject.module.dialect is Dialect.MYSQL else None
            if not place.type.labels and (length or 0) < 5000:
                edges["too long"] = value.ljust(length + 1 if length else 300, "x")
        elif place.type.kind is Kind.DATE:
            edges |= {"month end": "2025-01-31", "leap day": "2024-02-29"}
        elif place.type.element and self._subject.routine:
            edges["empty"] = []
        elif isinstance(value, bool):
            edges["opposite"] = not value
        return edges

    def any_value(self, place: Place, candidate: Candidate) -> Any:
        """An edge of its type, a literal of the source or its neighbour, or what another place holds."""
        editor, scale = self._trials.editor, place.scale
        others = (*editor.arguments(candidate), *editor.cells(candidate))
        pools = [
            self._trials.values.edges(place.type),
            [self._draw(place.type, place.name)],
            [other.value for other in others if _fits(other.type, place.type)],
        ]
        if scale.is_number:
            numbers = (Fraction(number) + step * scale.step for number in self._subject.numbers for step in (0, 1, -1))
            pools.append([value for number in numbers if (value := scale.at(number)) is not None])
        elif place.type.kind is Kind.TEXT and not place.type.labels:
            pools += [self._subject.texts] * 2
        elif (at := scale.of(place.value)) is not None:
            shifts = (sign * days for days in (1, 2, 7, 31, 200, 800) for sign in (1, -1))
            pools.append([value for shift in shifts if (value := scale.at(at + shift, place.value)) is not None])
        return self._rng.choice(self._rng.choice([pool for pool in pools if pool]))

    def _draw(self, type_: SqlType, name: str) -> Any:
        keys = [first or second for first, second in _JSON_KEY.findall(self._subject.source)]
        if type_.kind is Kind.JSON and keys:
            return {key: self._rng.randint(2, 99) for key in keys}
        return self._trials.values.draw(type_, self._rng, name)


def _fits(cell: SqlType, argument: SqlType) -> bool:
    return cell.kind is argument.kind or (cell.kind is Kind.ENUM and argument.kind is Kind.TEXT)


def _matched(args: dict[str, Any], types: dict[str, SqlType], cells: list[Place], routine: str) -> dict[str, Any]:
    matched: dict[str, Any] = {}
    for name, value in args.items():
        fitting = (cell for cell in cells if _fits(cell.type, types[name]) and cell.value not in matched.values())
        scored = [(_likeness(name, cell, routine), cell.value) for cell in fitting]
        score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        matched[name] = best if score > 0.6 else value
    return matched


def _likeness(name: str, cell: Place, routine: str) -> float:
    """Of several tables with such a column, the one that the routine is named after wins."""
    bare = re.sub(r"^(?:[pv]|in)?_|_in$", "", name.lower())
    table = cell.table.table.name if cell.table else ""
    return max(_ratio(bare, cell.name), _ratio(bare, table + cell.name)) + _ratio(routine, table) / 5


@lru_cache(maxsize=4096)
def _ratio(first: str, second: str) -> float:
    return SequenceMatcher(None, first.lower().replace("_", ""), second.lower().replace("_", "")).ratio()


def _matching(pattern: str, rng: Random) -> list[str]:
    """A text for it, if it seems to be a pattern of LIKE or a regular expression."""
    try:
        if re.search(r"[][^$\\*+]", pattern):
            return [example(pattern, rng, 1)]
        return [example(like_expression(pattern), rng, 1)] if "%" in pattern else []
    except Unfit:
        return []
