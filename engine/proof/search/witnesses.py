"""Finds, for each test and each rounding, a case whose outcome would show if it went the wrong way.

To reach one is not enough: a later cap, assignment or error may hide its answer. So the answer is spoiled on purpose.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

from engine.ir.probes import ValueSite
from engine.proof.search.features import leaves, rounding, state, writes
from engine.proof.search.trials import Attempt, Trials
from engine.proof.tracing.trace import Observation, Spoil, Trace

# A site, and how its operands stand or which way it rounds.
Goal = tuple[ValueSite, str]
_ORDERINGS = ("<", "<=", ">", ">=")
# These give one of their operands, and have no answer of their own to spoil.
_CHOICES = ("least", "greatest", "coalesce")
_MOST_STARTS = 4
_MOST_VARIATIONS = 16
_FACTORS = (Fraction(1, 7), Fraction(3), Fraction(1, 43), Fraction(37), Fraction(2003))


class Witnesses:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._found: dict[Goal, Attempt] = {}
        self._moving: dict[Attempt, set[int]] = {}

    def seek(self) -> None:
        """Every goal gets its first try before any gets its second, since the budget may end at any time."""
        starts = self._starts()
        for turn in range(_MOST_STARTS):
            for goal, own in starts.items():
                if goal not in self._found and own:
                    # A case that is a witness already costs no further place.
                    own.sort(key=lambda each: turn > 0 or each not in self._found.values())
                    self._try(goal, own.pop(0))
        starts = self._starts()
        for (site, _), own in list(starts.items()):
            for way in ("up", "down") if site.kind == "rounding" else ():
                starts.setdefault((site, way), own)
        varied = {goal: self._variations(own[:_MOST_STARTS]) for goal, own in starts.items()}
        for _ in range(_MOST_VARIATIONS):
            for goal, variations in varied.items():
                for attempt in islice(variations, goal not in self._found):
                    self._try(goal, attempt)

    def _starts(self) -> dict[Goal, list[Attempt]]:
        """For each goal the attempts that meet it: the best of each way through the unit, and then the others."""
        trials = self._trials
        starts: dict[Goal, list[Attempt]] = defaultdict(list)
        ordinary = (each for each in trials.attempts if not each.candidate.is_last_resort)
        for attempt in sorted(ordinary, key=lambda each: (each.merit, -each.candidate.size), reverse=True):
            own = (seen for seen in attempt.trace.observations if seen.site.unit == trials.subject.unit.id)
            for goal in dict.fromkeys((seen.site, way) for seen in own if (way := _way(seen))):
                starts[goal].append(attempt)
        for own_starts in starts.values():
            firsts = {each.path: each for each in reversed(own_starts)}.values()
            own_starts.sort(key=lambda each: each not in firsts)
        return starts

    def _try(self, goal: Goal, attempt: Attempt) -> None:
        site, way = goal
        passes = (seen for seen in attempt.trace.observations if seen.site is site)
        if not (bits := sum(1 << turn for turn, seen in enumerate(passes) if _way(seen) == way)):
            return
        spoiled = self._trials.trace(attempt.candidate, Spoil(site.number, bits))
        if _differing(attempt.trace, spoiled) and _differing(attempt.trace, spoiled) - self._moving_places(attempt):
            self._found[goal] = attempt
            self._trials.credit(attempt, ("witness", site.number, way))

    def _moving_places(self, attempt: Attempt) -> set[int]:
        """Those of the outcome that differ from run to run anyway, such as a new id."""
        if attempt not in self._moving and self._trials.subject.reads_moving_values:
            self._moving[attempt] = _differing(attempt.trace, self._trials.trace(attempt.candidate))
        return self._moving.get(attempt, set())

    def _variations(self, bases: list[Attempt]) -> Iterator[Attempt]:
        """Other sizes of the numbers that the unit reads, and further rows. A change that keeps the way is built on."""
        trials, editor = self._trials, self._trials.editor
        for turn in cycle(range(len(bases))):
            base = bases[turn]
            named = (cell for cell in editor.cells(base.candidate) if cell.name in trials.subject.words)
            places = [each for each in (*editor.arguments(base.candidate), *named) if each.scale.is_number]
            places = [each for each in places if not each.is_key and each.value is not None]
            if not (places := [*places, *editor.row_counts(base.candidate)]):
                return
            place = trials.rng.choice(places)
            size = (place.scale.of(place.value) or Fraction(1)) * trials.rng.choice(_FACTORS)
            value = (
                place.scale.at(size + trials.rng.randint(1, 9) * place.scale.step) if place.path else place.value + 1
            )
            attempt = (None if value is None else trials.change(base, place, value)) or base
            if attempt.ends_well >= base.ends_well and len(attempt.points) >= len(base.points) - 2:
                bases[turn] = attempt
            yield attempt


def _way(seen: Observation) -> str | None:
    """None where a wrong answer is no likely mistake, or cannot be given."""
    site = seen.site
    if site.kind == "rounding":
        return way if (way := rounding(seen)) != "exact" else None
    found = state(seen)
    if site.operation in _CHOICES or (found == "null" and site.kind != "null test"):
        return None
    return "<>" if found in ("<", ">") and site.operation not in _ORDERINGS else found


def _outcome(trace: Trace) -> list[Any]:
    if trace.error or trace.exception or trace.unusable:
        return [trace.error, trace.exception, trace.unusable]
    written = [[run.site.number, run.args, run.rows] for run in trace.queries if writes(run) and run.rows]
    return list(leaves([trace.value, written]))


def _differing(first: Trace, second: Trace) -> set[int]:
    ours, theirs = _outcome(first), _outcome(second)
    if len(ours) != len(theirs):
        return {-1}
    return {place for place, (one, other) in enumerate(zip(ours, theirs, strict=True)) if one != other}
