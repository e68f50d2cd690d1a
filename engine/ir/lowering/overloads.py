"""Matches a call's arguments to a routine's parameters."""

from collections.abc import Sequence

from engine.ir.semantics import Conversion, Semantics
from engine.ir.shapes import without_modifiers
from engine.ir.values import Expr, NamedArgument
from engine.sql.module import Parameter, Routine
from engine.sql.types import Kind

_NO_MATCH = -100


def passed_parameters(routine: Routine) -> list[Parameter]:
    """A CALL names a procedure's OUT parameters too; a function's are left out."""
    left_out = ("table",) if routine.kind == "procedure" else ("table", "out")
    return [parameter for parameter in routine.parameters if parameter.mode not in left_out]


def match_arguments(routine: Routine, names: Sequence[str | None]) -> list[list[int]] | None:
    """For each passed parameter, the indexes of its arguments: none for a default, several for a VARIADIC."""
    parameters = passed_parameters(routine)
    places: list[list[int]] = [[] for _ in parameters]
    known = [parameter.name for parameter in parameters]
    for index, name in enumerate(names):
        if name is not None and name in known:
            places[known.index(name)].append(index)
        elif name is None and (index < len(parameters) or (parameters and parameters[-1].mode == "variadic")):
            places[min(index, len(parameters) - 1)].append(index)
        else:
            return None
    return places if all(place or each.default for place, each in zip(places, parameters, strict=True)) else None


def choose_overload(
    candidates: Sequence[Routine], args: Sequence[Expr], semantics: Semantics, *, exactly: bool = False
) -> Routine | None:
    names = [arg.name if isinstance(arg, NamedArgument) else None for arg in args]
    values = [arg.value if isinstance(arg, NamedArgument) else arg for arg in args]
    scored = []
    for routine in candidates:
        if (places := match_arguments(routine, names)) is not None:
            pairs = zip(passed_parameters(routine), places, strict=True)
            scores = [_score(values[index], parameter, semantics) for parameter, place in pairs for index in place]
            if not exactly or all(score >= 2 for score in scores):
                scored.append((sum(scores), routine))
    return max(scored, key=lambda entry: entry[0])[1] if scored else None


def _score(value: Expr, parameter: Parameter, semantics: Semantics) -> float:
    wanted, given = without_modifiers(parameter.type), value.type
    if parameter.mode == "variadic" and wanted.element and not given.element:
        # A plain array parameter is the better match for an array.
        wanted = wanted.element
    elif parameter.mode == "variadic":
        return 2.5 if given.name == wanted.name else 0
    if given.name == wanted.name or parameter.mode == "out":
        return 3
    if given.kind in (Kind.UNTYPED, Kind.NULL, Kind.UNKNOWN):
        return 2 if wanted.kind is Kind.TEXT else 1
    if given.kind is wanted.kind is Kind.TEXT:
        return 2
    if given.kind is Kind.ROW or wanted.kind is Kind.ROW:
        return 0 if given.kind is wanted.kind else _NO_MATCH
    if semantics.convert(value, wanted, Conversion.IMPLICIT) is None:
        return _NO_MATCH
    return 1.5 if wanted.kind is Kind.DOUBLE else 1
