"""What can go wrong in production that replaying single calls does not show."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from engine.findings import Finding
from engine.report.advice import MatchedRule, RiskLevel
from engine.translation import Unit


class Risk(BaseModel):
    feature: str
    level: RiskLevel
    text: str


def risks_of(unit: Unit, rules: Sequence[MatchedRule]) -> list[Risk]:
    """`rules` come with the highest risk first."""
    own = (rule for rule in rules if unit.id in rule.units and rule.advice)
    return [Risk(feature=rule.feature, level=rule.risk, text=rule.advice) for rule in own]


def calls_for_a_person(unit: Unit, rules: Sequence[MatchedRule], coverage: float | None) -> Iterator[Finding]:
    causes = [
        ("high-risk-rule", f'It matches the high-risk rule "{rule.name}". {rule.advice}'.strip())
        for rule in rules
        if rule.risk == "high" and unit.id in rule.units and unit.kind != "trigger"
    ]
    # Rules translate what no case reaches as they translate the rest. A model may have left it out.
    if unit.by_model and coverage != 1:
        causes.append(("model-unproved", "A model wrote its Java, and the proof does not hold for all of it."))
    for code, message in causes:
        yield Finding(code=code, severity="review", message=message, file=unit.file, line=unit.line)
