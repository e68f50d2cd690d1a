"""Finds the rules that hold for some units."""

from collections.abc import Collection, Mapping
from typing import cast

from engine.report.advice import MatchedRule, RiskLevel
from rules.models import HIGHEST_RISK_FIRST, Rule


def match_rules(features_by_unit: Mapping[str, Collection[str]], dialect: str) -> list[MatchedRule]:
    """Highest risk first. Every active rule counts, so one for a single dialect cannot hide a riskier one for all."""
    present = {feature for features in features_by_unit.values() for feature in features}
    rules = Rule.objects.filter(is_active=True, feature__in=present, dialect__in=("", dialect))
    return [
        MatchedRule(
            rule_id=rule.pk,
            name=rule.name,
            feature=rule.feature,
            pattern=rule.pattern,
            confidence=rule.confidence,
            risk=cast(RiskLevel, rule.risk),
            advice=rule.advice,
            units=[unit for unit, features in features_by_unit.items() if rule.feature in features],
        )
        for rule in rules.order_by(HIGHEST_RISK_FIRST, "pk")
    ]
