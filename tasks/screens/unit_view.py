"""What a task's page shows of one unit."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext_lazy as _

from engine.proof.results import CaseResult
from engine.report.highlighting import highlighted_lines
from engine.report.model import UnitReport
from engine.report.outcomes import shown, side_by_side
from tasks.models import TaskUnit

_SHORTFALLS = {
    "statement": _("never ran"),
    "arm": _("has an arm that was never taken"),
    "handler": _("never caught an error"),
    "query": _("never found a row"),
    "change": _("never changed a row"),
}


@dataclass(frozen=True)
class Line:
    number: int
    html: str
    # `reached`, `missed` or empty.
    mark: str


def code_lines(
    text: str, language: str, first: int = 1, reached: Collection[int] = (), missed: Collection[int] = ()
) -> list[Line]:
    lines = enumerate(highlighted_lines(text, language), first)
    return [Line(at, html, "missed" if at in missed else "reached" if at in reached else "") for at, html in lines]


def unit_view(unit: TaskUnit, dialect: str) -> dict[str, Any]:
    report = UnitReport.model_validate(unit.detail)
    missed = {point.line for point in report.missed}
    reached = set(unit.reached_lines) if report.coverage is not None else set()
    return {
        "report": report,
        "source": code_lines(report.source, dialect, report.line, reached, missed),
        "listings": [(each, code_lines(each.text, each.language, each.line)) for each in report.listings],
        "missed": [(point, _SHORTFALLS[point.kind]) for point in report.missed],
        "case": _case_view(report.differing[0], unit.detail["columns"]) if report.differing else None,
    }


def _case_view(case: CaseResult, columns: Mapping[str, list[str]]) -> dict[str, Any]:
    return {
        "name": case.name,
        "differences": case.differences,
        "arguments": _values(case.args),
        "is_seeded": case.rows is None,
        "tables": [(table, list(map(_values, rows))) for table, rows in (case.rows or {}).items() if rows],
        "before": [f"{call.routine}({_values(call.args)})" for call in case.before],
        "parts": [(part, (part.source, part.java)) for part in side_by_side(case, columns)],
    }


def _values(by_name: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {shown(value)}" for name, value in by_name.items())
