"""Finds the rules that hold for some units."""

from collections.abc import Collection, Mapping
from typing import Literal, cast

from pydantic import BaseModel

from rules.models import HIGHEST_RISK_FIRST, Rule

Risk = Literal["high", "medium", "low"]


class Match(BaseModel):
    """A copy of the rule as it stood, which a later change to the rule leaves alone."""

    rule_id: int
    name: str
    feature: str
    pattern: str
    confidence: float
    risk: Risk
    advice: str
    units: list[str]


def match_rules(features_by_unit: Mapping[str, Collection[str]], dialect: str) -> list[Match]:
    """Highest risk first. Every active rule counts, so one for a single dialect cannot hide a riskier one for all."""
    present = {feature for features in features_by_unit.values() for feature in features}
    rules = Rule.objects.filter(is_active=True, feature__in=present, dialect__in=("", dialect))
    return [
        Match(
            rule_id=rule.pk,
            name=rule.name,
            feature=rule.feature,
            pattern=rule.pattern,
            confidence=rule.confidence,
            risk=cast(Risk, rule.risk),
            advice=rule.advice,
            units=[unit for unit, features in features_by_unit.items() if rule.feature in features],
        )
        for rule in rules.order_by(HIGHEST_RISK_FIRST, "pk")
    ]
