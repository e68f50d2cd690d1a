"""Lays a case's two outcomes side by side, part by part."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from engine.proof.cases import json_text
from engine.proof.results import CaseResult, Outcome

_ROWS_SHOWN = 20
_NUMBER_OR_TIME = re.compile(r"-?\d(?:[\d.:+ -]*\d)?")

Row = tuple[str, ...]


@dataclass(frozen=True)
class Line:
    """A row, or a single value."""

    cells: Row
    # The places of the cells that the other side does not match. Empty where it has the same row.
    marked: frozenset[int]


@dataclass(frozen=True)
class Side:
    lines: list[Line]
    left_out: int


@dataclass(frozen=True)
class Part:
    label: str
    source: Side
    java: Side
    differs: bool


def side_by_side(case: CaseResult, columns: Mapping[str, Sequence[str]] | None = None) -> list[Part]:
    source, java = _parts(case.source, columns or {}), _parts(case.java, columns or {})
    # The proof decides what differs: it knows, for one, that the server's wording of an error need not agree.
    differs = case.status == "differs"
    parts = []
    for label in source | java:
        left, right = source.get(label, []), java.get(label, [])
        sides = _side(left, right if differs else left), _side(right, left if differs else right)
        parts.append(Part(label, *sides, differs and left != right))
    return parts


def shown(value: Any) -> str:
    """A value in a form that tells NULL, the text `NULL` and trailing blanks apart."""
    if value is None:
        return "NULL"
    if isinstance(value, list | dict):
        return json_text(value)
    if not isinstance(value, bool) and _NUMBER_OR_TIME.fullmatch(str(value)):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def _parts(outcome: Outcome | None, columns: Mapping[str, Sequence[str]]) -> dict[str, list[Row]]:
    if outcome is None:
        return {}
    parts: dict[str, list[Row]] = {"Ends": [("normally",)]}
    if error := outcome.get("error"):
        parts["Ends"] = [(f"with error {error.get('sqlstate')}", shown(error.get("message")))]
    if exception := outcome.get("exception"):
        parts["Ends"] = [("with an exception", shown(exception))]
    if stopped := outcome.get("stopped"):
        parts["Ends"] = [("without an answer", shown(stopped))]
    if "returns" in outcome:
        parts["Returns"] = _rows([[outcome["returns"]]])
    for name, value in outcome.get("out", {}).items():
        parts[f"OUT {name}"] = _rows([[value]])
    for number, rows in enumerate(outcome.get("result_sets", []), 1):
        parts[f"Result set {number}"] = _rows(rows) or [("no rows",)]
    for name, value in outcome.get("variables", {}).items():
        parts[f"@{name} afterwards"] = _rows([[value]])
    for name, rows in outcome.get("temporary_tables", {}).items():
        parts[f"Temporary table {name}"] = _rows(rows) or [("no rows",)]
    for table, change in (outcome.get("tables", {}) | outcome.get("new_tables", {})).items():
        for side in ("removed", "added"):
            if rows := [_named(row, columns.get(table, ())) for row in _rows(change[side])]:
                # By length first, so that id 9 comes before id 10.
                parts[f"{table}: rows {side}"] = sorted(rows, key=lambda row: [(len(cell), cell) for cell in row])
    return parts


def _rows(rows: list[list[Any]]) -> list[Row]:
    return [tuple(map(shown, row)) for row in rows]


def _named(row: Row, names: Sequence[str]) -> Row:
    """A routine may have added a column."""
    return tuple(map("{} = {}".format, names, row)) if len(names) == len(row) else row


def _side(own: list[Row], other: list[Row]) -> Side:
    unmatched = Counter(other)
    counterparts = (Counter(other) - Counter(own)).elements()
    lines = []
    for row in own:
        unmatched[row] -= 1
        counterpart = next(counterparts, ()) if unmatched[row] < 0 else row
        pairs = enumerate(zip_longest(row, counterpart))
        lines.append(Line(row, frozenset(place for place, (mine, theirs) in pairs if mine != theirs)))
    # Of a long list, keep the lines that differ.
    kept = sorted(sorted(range(len(lines)), key=lambda place: not lines[place].marked)[:_ROWS_SHOWN])
    return Side([lines[place] for place in kept], len(lines) - len(kept))
