"""Makes each rounding go up, go down, and start from exactly half."""

from fractions import Fraction
from math import gcd, lcm

from engine.proof.search.candidates import Place
from engine.proof.search.features import is_kept, rounding, unit_of
from engine.proof.search.scales import decimal, position, same
from engine.proof.search.steering import Target, suspects
from engine.proof.search.trials import Attempt, Trials

_FRACTIONS = {"half": Fraction(1, 2), "up": Fraction(7, 10), "down": Fraction(3, 10)}
_MOST_NUDGES = 4


class Roundings:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        # Sites, each with whether its result reached the outcome.
        self._tried: set[tuple[int, bool]] = set()

    def refine(self, base: Attempt) -> None:
        seen_here = [each for each in base.trace.observations if each.site.kind == "rounding" and rounding(each)]
        own = (each.site for each in seen_here if each.site.unit == self._trials.subject.unit.id and base.ends_well)
        for site in dict.fromkeys(own):
            passes = [each for each in base.trace.observations if each.site is site]
            turn = next((turn for turn, each in enumerate(passes) if rounding(each) not in (None, "exact")), 0)
            target = Target(base, site, turn)
            account = (site.number, is_kept(target.seen, base.trace))
            if rounding(target.seen) and not {account, (site.number, True)} & self._tried and self._wanted(target):
                self._tried.add(account)
                if not self._directly(target) and not self._solve(target) and rounding(target.seen) != "exact":
                    self._solve(self._with_round_factors(target))

    def _wanted(self, target: Target) -> list[str]:
        grade = "kept" if is_kept(target.seen, target.base.trace) else "shown"
        return [way for way in _FRACTIONS if ("rounding", target.site.number, way, grade) not in self._trials.seen]

    def _directly(self, target: Target) -> bool:
        """An argument that is rounded as it comes in. The caller can send more places than its type keeps."""
        before, after = target.seen.values
        arguments = self._trials.editor.arguments(target.base.candidate)
        place = next((each for each in arguments if each.scale.is_number and same(each.value, before)), None)
        if place is None or place.scale.step == 1:
            return False
        unit = unit_of(after)
        even = (position(before) or 0) // (2 * unit) * 2
        for way in self._wanted(target)[:1]:
            self._trials.change(
                target.base, place, decimal((even + _FRACTIONS[way]) * unit, len(str(unit.denominator)))
            )
        return True

    def _factors(self, target: Target) -> list[Place]:
        ranked = suspects(self._trials, target.base, target.site.operands)
        factors = (place for far, place in ranked if far < 9 and place.scale.is_number and place.path)
        return [place for place in factors if not place.is_key and place.scale.of(place.value)]

    def _with_round_factors(self, target: Target) -> Target:
        """With 4.1237 for a rate, hardly any amount gives exactly half a cent. With 4, many do."""
        candidate = target.base.candidate
        for place in self._factors(target)[: 2 * _MOST_NUDGES]:
            if place.scale.places and (value := place.scale.at(Fraction(f"{float(place.value):.0e}"))):
                candidate = self._trials.editor.changed(candidate, place, value) or candidate
        attempt = self._trials.run(candidate)
        seen = target.seen_in(attempt)
        return Target(attempt, target.site, target.turn) if attempt and seen and rounding(seen) else target

    def _solve(self, target: Target) -> bool:
        """Whether it found the half."""
        if not _may_be_inexact(target):
            return False
        before, unit = position(target.seen.values[0]) or Fraction(), unit_of(target.seen.values[1])
        factors = sorted(self._factors(target)[:_MOST_NUDGES], key=lambda place: -float(place.value) / place.scale.step)
        for place in factors[:3]:
            scale, start = place.scale, place.scale.of(place.value) or Fraction()
            size = scale.nudge(start)
            value = scale.at(start + size)
            seen = target.seen_in(None if value is None else self._trials.change(target.base, place, value))
            if seen is None or (moved := position(seen.values[0])) in (None, before):
                continue
            assert moved is not None
            per_step = (moved - before) / size * scale.step / unit
            if per_step.denominator == 1 and rounding(target.seen) == "exact":
                continue
            for way in self._wanted(target):
                steps = _steps_to(way, before / unit, per_step)
                if steps and (value := scale.at(start + steps * scale.step)) is not None:
                    self._trials.change(target.base, place, value)
            if "half" not in self._wanted(target):
                return True
        return False


def _may_be_inexact(target: Target) -> bool:
    """A sum of cents is never rounded, whatever the cents are."""
    before, after = target.seen.values
    return unit_of(before) < unit_of(after) or rounding(target.seen) != "exact"


def _steps_to(way: str, units: Fraction, per_step: Fraction) -> int | None:
    """How many steps bring a number of units to such a fraction."""
    if way != "half":
        return round((_FRACTIONS[way] - units) % 1 / per_step) or 1
    # A quotient was cut off somewhere, so its exact value has to be guessed back.
    missing, per_step = ((_FRACTIONS[way] - units) % 2).limit_denominator(10**5), per_step.limit_denominator(10**5)
    common = lcm(missing.denominator, per_step.denominator)
    stride, goal, period = int(per_step * common), int(missing * common), 2 * common
    shared = gcd(stride, period)
    if not stride or goal % shared:
        return None
    return goal // shared * pow(stride // shared, -1, period // shared) % (period // shared)
