"""Lays a case's two outcomes side by side, part by part."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

from engine.proof.results import CaseResult, Outcome

_LINES_SHOWN = 20


@dataclass(frozen=True)
class Side:
    # Each value or row, and whether the other side lacks it.
    lines: list[tuple[str, bool]]
    left_out: int


@dataclass(frozen=True)
class Part:
    label: str
    source: Side
    java: Side
    differs: bool


def side_by_side(case: CaseResult) -> list[Part]:
    source, java = _parts(case.source), _parts(case.java)
    # The proof decides what differs: it knows, for one, that the server's wording of an error need not agree.
    marked = case.status == "differs"
    parts = []
    for label in source | java:
        left, right = source.get(label, []), java.get(label, [])
        parts.append(Part(label, _side(left, right, marked), _side(right, left, marked), marked and left != right))
    return parts


def shown(value: Any) -> str:
    """A value in a form that tells NULL, the text `NULL` and trailing blanks apart."""
    return "NULL" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def _parts(outcome: Outcome | None) -> dict[str, list[str]]:
    if outcome is None:
        return {}
    parts = {"Ends": ["normally"]}
    if error := outcome.get("error"):
        parts["Ends"] = [f"with error {error.get('sqlstate')}: {error.get('message')}"]
    if exception := outcome.get("exception"):
        parts["Ends"] = [f"with exception {exception if isinstance(exception, str) else shown(exception)}"]
    if "returns" in outcome:
        parts["Returns"] = [shown(outcome["returns"])]
    for name, value in outcome.get("out", {}).items():
        parts[f"OUT {name}"] = [shown(value)]
    for number, rows in enumerate(outcome.get("result_sets", []), 1):
        parts[f"Result set {number}"] = _rows(rows) or ["no rows"]
    for table, change in outcome.get("tables", {}).items():
        parts |= {f"{table}: rows {side}": sorted(_rows(change[side])) for side in ("removed", "added") if change[side]}
    return parts


def _rows(rows: list[list[Any]]) -> list[str]:
    return [", ".join(map(shown, row)) for row in rows]


def _side(own: list[str], other: list[str], marked: bool) -> Side:
    unmatched = Counter(other)
    lines = []
    for line in own:
        unmatched[line] -= 1
        lines.append((line, marked and unmatched[line] < 0))
    # Of a long list, keep the lines that differ.
    kept = sorted(sorted(range(len(lines)), key=lambda place: not lines[place][1])[:_LINES_SHOWN])
    return Side([lines[place] for place in kept], len(lines) - len(kept))
