"""How far a model may go in one run."""

from dataclasses import asdict, dataclass

from agent.models import Narrowing

# A run can do without these.
OPTIONAL_TOOLS = ("rag_search", "rule_match", "repair_code", "finish_migration")


@dataclass(frozen=True)
class Limits:
    rounds: int = 40
    calls_per_round: int = 6
    repairs: int = 3
    tokens: int = 5_000_000
    seconds: int = 4 * 3600
    withheld_tools: tuple[str, ...] = ()


def current_limits() -> Limits:
    if not (narrowing := Narrowing.objects.first()):
        return Limits()
    numbers = {
        name: min(most, given)
        for name, most in asdict(Limits()).items()
        if isinstance(given := getattr(narrowing, name), int)
    }
    return Limits(**numbers, withheld_tools=tuple(each for each in OPTIONAL_TOOLS if each in narrowing.withheld_tools))
