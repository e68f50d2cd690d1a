"""What rules, knowledge and a model added to a migration. None of it is evidence."""

from typing import Literal, get_args

from pydantic import BaseModel

RiskLevel = Literal["high", "medium", "low"]
# The gravest first.
RISK_LEVELS: tuple[RiskLevel, ...] = get_args(RiskLevel)


class MatchedRule(BaseModel):
    """A copy of the rule as it stood, which a later change to the rule leaves alone."""

    rule_id: int
    name: str
    feature: str
    pattern: str
    confidence: float
    risk: RiskLevel
    advice: str
    units: list[str]


class Source(BaseModel):
    entry_id: int
    title: str
    source: str


class Knowledge(BaseModel):
    naming: str = ""
    patterns: str = ""
    snippets: str = ""
    sources: list[Source] = []
    # Such as that the search went by text alone.
    notices: list[str] = []


class Issue(BaseModel):
    severity: RiskLevel
    category: str
    file: str | None
    line: int | None
    message: str
    suggestion: str


class ModelReview(BaseModel):
    passed: bool
    manual_review_required: bool
    summary: str
    suggestions: list[str]
    issues: list[Issue]

    @property
    def asks_for_a_person(self) -> bool:
        return not self.passed or self.manual_review_required or any(each.severity == "high" for each in self.issues)


class Usage(BaseModel):
    purpose: str
    model: str
    prompt: str
    calls: int
    tokens_in: int
    tokens_out: int


class Advice(BaseModel):
    rules: list[MatchedRule] = []
    knowledge: Knowledge | None = None
    review: ModelReview | None = None
    usage: list[Usage] = []
