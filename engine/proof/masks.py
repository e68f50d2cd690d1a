"""Finds the cells in which runs of the original differ from each other, and holds the Java to everything else."""

import json
import operator
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from engine.proof.likeness import UUID, Leeway, is_alike
from engine.proof.results import VARIES, Outcome
from engine.proof.values import Row

# The keys that lead to a value or to a list of rows.
Path = tuple[Any, ...]
# For each cell of a row, its value in each run.
Pattern = list[tuple[str | None, ...]]


class Unsteady(Exception):
    """The runs differ in more than cells, so there is nothing to hold the Java to."""


@dataclass
class Masking:
    # The Java's outcome, where each row that is like one of the first run has been replaced by that row.
    java: Outcome
    # The first run, with VARIES in each masked cell.
    steady: Outcome
    places: list[str] = field(default_factory=list)


def mask(
    runs: Sequence[Outcome],
    java: Outcome,
    ordered: Sequence[bool],
    columns: Mapping[str, Sequence[str]],
    leeway: Leeway,
) -> Masking:
    """`ordered` is by result set, and `columns` gives the tables' column names. Raises Unsteady."""
    parts = [dict(parts_of(run)) for run in runs]
    if any(_frame(run, own) != _frame(runs[0], parts[0]) for run, own in zip(runs, parts, strict=True)):
        raise Unsteady
    masking, java_parts = Masking(deepcopy(java), deepcopy(runs[0])), dict(parts_of(java))
    for path in parts[0]:
        samples = [own[path] for own in parts]
        if all(rows == samples[0] for rows in samples):
            continue
        order_counts = path[0] == "result_sets" and all(ordered[path[1] : path[1] + 1])
        patterns, keeps_order = _patterns(samples)
        if order_counts and not keeps_order:
            masking.places.append(f"{_label(path)}: the order of the rows")
        varying = sorted({place for row in patterns for place, cell in enumerate(row) if len(set(cell)) > 1})
        masking.places += (place_of(path, column, columns) for column in varying)
        steady = [[cell[0] if len(set(cell)) == 1 else VARIES for cell in row] for row in patterns]
        _put(masking.steady, path, steady)
        if path in java_parts:
            rows = _replaced(patterns, java_parts[path], order_counts and keeps_order, leeway)
            _put(masking.java, path, rows)
    return masking


def repeats_keys_alike(runs: Sequence[Outcome], java: Outcome) -> bool:
    """A new UUID that the original returns and also stores must be one value in the Java too."""

    def repeats(outcome: Outcome) -> list[int]:
        return sorted(Counter(UUID.findall(json.dumps(outcome))).values())

    return repeats(java) in map(repeats, runs)


def parts_of(outcome: Outcome) -> Iterator[tuple[Path, list[Row]]]:
    """A single value is given as one row of one cell."""
    if "returns" in outcome:
        yield ("returns",), [[outcome["returns"]]]
    if "error" in outcome:
        yield ("error", "message"), [[outcome["error"]["message"]]]
    for key in ("out", "variables"):
        yield from (((key, name), [[value]]) for name, value in outcome.get(key, {}).items())
    yield from ((("result_sets", number), rows) for number, rows in enumerate(outcome.get("result_sets", [])))
    yield from ((("temporary_tables", name), rows) for name, rows in outcome.get("temporary_tables", {}).items())
    for key in ("tables", "new_tables"):
        for table, change in outcome.get(key, {}).items():
            yield from (((key, table, side), rows) for side, rows in change.items())


def _is_single(path: Path) -> bool:
    return path[0] in ("returns", "error", "out", "variables")


def _frame(outcome: Outcome, parts: Mapping[Path, list[Row]]) -> object:
    sizes = {path: list(map(len, rows)) for path, rows in parts.items()}
    return sizes, outcome.get("error", {}).get("sqlstate"), outcome.get("structure")


def _put(outcome: Outcome, path: Path, rows: list[list[Any]]) -> None:
    reduce(operator.getitem, path[:-1], outcome)[path[-1]] = rows[0][0] if _is_single(path) else rows


def _patterns(samples: list[list[Row]]) -> tuple[list[Pattern], bool]:
    """Pairs the runs' rows by the columns that hold the same values each time. Also says if they keep their order."""
    first = samples[0]
    steady = [
        place
        for place in range(len(first[0]))
        if all(Counter(row[place] for row in rows) == Counter(row[place] for row in first) for rows in samples)
    ]

    def key(row: Row) -> tuple[str | None, ...]:
        return tuple(row[place] for place in steady)

    paired, keeps_order = [[row] for row in first], True
    for rows in samples[1:]:
        if Counter(map(key, rows)) != Counter(map(key, first)):
            raise Unsteady
        keeps_order &= list(map(key, rows)) == list(map(key, first))
        free = defaultdict(list)
        for row in rows:
            free[key(row)].append(row)
        # Rows that are there again unchanged go first, so that no other takes their place.
        again = set(map(tuple, rows))
        for group in sorted(paired, key=lambda group: tuple(group[0]) not in again):
            group.append(_take_closest(group[0], free[key(group[0])]))
    return [list(zip(*group, strict=True)) for group in paired], keeps_order


def _take_closest(row: Row, others: list[Row]) -> Row:
    return others.pop(max(range(len(others)), key=lambda place: sum(map(operator.eq, row, others[place]))))


def _replaced(patterns: list[Pattern], rows: list[Row], in_order: bool, leeway: Leeway) -> list[Row]:
    """Each pattern answers for one row at most, so a missing, extra or wrong row stays in sight."""

    def fits(pattern: Pattern, row: Row) -> bool:
        return len(pattern) == len(row) and all(
            is_alike(cell, value, leeway) for cell, value in zip(pattern, row, strict=True)
        )

    taken: dict[int, int] = {}

    def seat(number: int, tried: set[int]) -> bool:
        """One step of a bipartite matching: a free row if there is one, or else one whose pattern can move."""
        for place in sorted(range(len(rows)), key=taken.__contains__):
            if place not in tried and fits(patterns[number], rows[place]):
                tried.add(place)
                if place not in taken or seat(taken[place], tried):
                    taken[place] = number
                    return True
        return False

    for number, pattern in enumerate(patterns):
        if not in_order:
            seat(number, set())
        elif number < len(rows) and fits(pattern, rows[number]):
            taken[number] = number
    places = sorted(range(len(rows)), key=lambda place: taken.get(place, place))
    return [[cell[0] for cell in patterns[taken[place]]] if place in taken else rows[place] for place in places]


def _label(path: Path) -> str:
    match path:
        case ("returns",):
            return "the result"
        case ("error", _):
            return "the error's message"
        case ("out", name):
            return f"OUT {name}"
        case ("variables", name):
            return f"@{name}"
        case ("result_sets", number):
            return f"result set {number + 1}"
    return str(path[1])


def place_of(path: Path, column: int, columns: Mapping[str, Sequence[str]]) -> str:
    if _is_single(path):
        return _label(path)
    names = columns.get(path[1], ()) if path[0] == "tables" else ()
    return f"{path[1]}.{names[column]}" if column < len(names) else f"{_label(path)}, column {column + 1}"
