"""What a mask must not excuse: Java that draws no new value, or that does not use the one it drew."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from engine.proof.masks import Path, parts_of, place_of
from engine.proof.results import Outcome

Column = tuple[Path, int]


def misused_draws(
    runs: Sequence[Outcome], java_runs: Sequence[Outcome], columns: Mapping[str, Sequence[str]]
) -> Iterator[str]:
    """Only a column that is new in each of the original's `runs` counts, so a die that repeats itself is no fault."""
    source, java = list(map(_columns, runs)), list(map(_columns, java_runs))
    fresh = [each for each in source[0] if each in java[0] and len({run.get(each) for run in source}) == len(runs)]
    for column in fresh:
        if len({run.get(column) for run in java}) == 1:
            yield f"The original gives {place_of(*column, columns)} a new value in each run, and the Java the same one."
    for one, other in combinations(fresh, 2):
        if all(run.get(one) == run.get(other) for run in source) and java[0][one] != java[0][other]:
            places = " and ".join(place_of(*column, columns) for column in (one, other))
            yield f"The original gives {places} the same value, and the Java does not."


def _columns(outcome: Outcome) -> dict[Column, frozenset[str | None]]:
    return {
        (path, place): frozenset(values)
        for path, rows in parts_of(outcome)
        for place, values in enumerate(zip(*rows, strict=False))
    }
