"""Chooses few attempts that between them show what all of them do."""

from collections.abc import Sequence

from engine.proof.search.features import WORTH, Feature
from engine.proof.search.trials import Attempt

MOST_CASES = 36
# A case is kept for one of these even past the limit, and even if it is a last resort.
_NEEDED = ("point", "ends well", "exception")


def cover(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Greedy: each time the one that adds most, and of equals the smallest."""
    ordinary = {each for attempt in attempts if not attempt.candidate.is_last_resort for each in attempt.features}
    offers = {attempt: _offer(attempt, ordinary) for attempt in attempts}
    chosen: dict[Attempt, set[Feature]] = {}
    while offers := {attempt: offer for attempt, offer in offers.items() if offer}:
        best = max(offers, key=lambda each: (sum(WORTH[kind] for kind, *_ in offers[each]), -_cost(each)))
        if len(chosen) >= MOST_CASES and not any(kind in _NEEDED for kind, *_ in offers[best]):
            break
        chosen[best], taken = _offer(best, ordinary), offers[best]
        offers = {attempt: offer - taken for attempt, offer in offers.items()}
    for attempt in list(chosen):
        if not chosen[attempt].difference(*(offer for other, offer in chosen.items() if other is not attempt)):
            del chosen[attempt]
    return list(chosen)


def _offer(attempt: Attempt, ordinary: set[Feature]) -> set[Feature]:
    if attempt.candidate.is_last_resort:
        # Near misses start from a last resort only where no other case would show them.
        return {each for each in attempt.features - ordinary if each[0] in (*_NEEDED, "near miss")}
    return {each for each in attempt.features if WORTH[each[0]]}


def _cost(attempt: Attempt) -> int:
    return attempt.candidate.size + attempt.trace.round_trips + 10 * len(attempt.candidate.before)
