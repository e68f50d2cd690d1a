"""The values that arguments and cells are drawn from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from fractions import Fraction
from typing import Any

from engine.ir import expressions as ir
from engine.ir.values import Literal
from engine.options import Dialect
from engine.proof.data.layout import Shape
from engine.proof.search.candidates import Candidate, Place
from engine.proof.search.scales import position, same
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
        """Each argument takes the value of the cell whose name is most like its own."""
        editor = self._trials.editor
        cells = [cell for cell in editor.cells(candidate) if cell.value is not None]
        self._rng.shuffle(cells)
        taken: list[Any] = []
        for place in editor.arguments(candidate):
            fitting = [cell for cell in cells if _fits(cell.type, place.type) and cell.value not in taken]
            cell = max(fitting, key=lambda each: _likeness(place.name, each), default=None)
            if cell and _likeness(place.name, cell) > 0.5 and not isinstance(place.value, list):
                candidate = editor.changed(candidate, place, cell.value) or candidate
                taken.append(cell.value)
        return candidate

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
            like = text.replace("%", "x").replace("_", "y") if "%" in text else text
            made += [like, like + old[len(like) :], old + like, *_matching(text)]
        fitting = (text[: place.type.length] for text in (*made, *_MIXED_TEXTS, ""))
        return [text for text in dict.fromkeys(fitting) if text != old]

    def edges(self, place: Place) -> dict[str, Any]:
        """By name, the few values that every argument should have once."""
        scale, value = place.scale, place.value
        edges: dict[str, Any] = {"null": None}
        if scale.is_number and (at := position(value)):
            largest = scale.largest or Fraction(10**15)
            numbers = {"zero": Fraction(), "negative": -at, "largest": largest}
            edges |= {name: each for name, number in numbers.items() if (each := scale.at(number)) is not None}
        elif place.type.kind is Kind.TEXT and isinstance(value, str) and value:
            edges |= {"letter case": value.swapcase(), "empty": ""}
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


def _likeness(name: str, cell: Place) -> float:
    bare = re.sub(r"^(?:[pv]|in)?_|_in$", "", name)
    return max(SequenceMatcher(None, bare, other).ratio() for other in (cell.name, cell.label.lower()))


def _matching(pattern: str) -> Iterator[str]:
    """A text for a regular expression that has no nested groups: the first choice at each place."""
    atoms = re.findall(r"(\[[^]]+\]+|\\.|[^^$()])(\{\d+[^}]*\}|[*+?])?", re.sub(r"\|[^)]*", "", pattern))
    if any(count or len(atom) > 1 for atom, count in atoms):
        text = ""
        for atom, count in atoms:
            choices = (each for each in "a1A .-_@" + atom[-1] if _accepts(atom, each))
            text += next(choices, "1") * int(next(iter(re.findall(r"\d{1,2}", count)), 1))
        yield text


def _accepts(atom: str, character: str) -> bool:
    try:
        return "[:" not in atom and bool(re.fullmatch(atom, character))
    except re.error:
        return False
