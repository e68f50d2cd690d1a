"""What a reviewer should look at first."""

from collections import defaultdict
from typing import Any

from engine.report.advice import RISK_LEVELS
from engine.report.model import Report, UnitReport
from engine.report.verdicts import VERDICTS

# That of a task whose run broke off, which ranks above any unit.
HIGHEST_RANK = 100 * len(VERDICTS)
_MOST_RISKS = 200
_MOST_UNITS_NAMED = 50


def rank(unit: UnitReport) -> int:
    """The verdict decides. Within one come findings for a person, risky features, and then what was not reached."""
    if unit.verdict == "kept":
        return 0
    for_a_person = 40 * any(finding.severity == "review" for finding in unit.findings)
    features = {"high": 30, "medium": 15, "low": 5}[unit.risks[0].level] if unit.risks else 0
    unreached = round(25 * (1 - (unit.coverage or 0)))
    return 100 * VERDICTS[::-1].index(unit.verdict) + for_a_person + features + unreached


def level_of(unit_rank: int) -> str:
    """`high` for a unit that is wrong or missing, and `low` for one that is verified with nothing to judge."""
    return "high" if unit_rank >= 400 else "medium" if unit_rank >= 130 else "low"


def cause_as_risk(cause: str) -> dict[str, Any]:
    return {"level": "high", "text": cause, "units": []}


def risks_in(report: Report) -> list[dict[str, Any]]:
    found = [("medium" if item.kind == "warning" else "high", item.message, item.units) for item in report.attention]
    partial = (unit for unit in report.units if unit.verdict in ("partial", "compiled") and unit.reason)
    found += [("medium", str(unit.reason), [unit.id]) for unit in partial]
    by_feature: dict[tuple[str, str], list[str]] = defaultdict(list)
    for unit in report.units:
        for risk in unit.risks:
            by_feature[risk.level, risk.text].append(unit.id)
    found += [(level, text, units) for (level, text), units in by_feature.items()]
    found.sort(key=lambda risk: RISK_LEVELS.index(risk[0]))
    return [
        {"level": level, "text": text, "units": units[:_MOST_UNITS_NAMED]} for level, text, units in found[:_MOST_RISKS]
    ]
