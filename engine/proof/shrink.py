"""Makes a case that differs smaller, for as long as it still differs."""

import time
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from engine.proof.cases import Case, Rows
from engine.proof.data.maker import RowMaker
from engine.proof.results import CaseResult

MOST_STEPS = 80
MOST_SECONDS = 10.0
Change = dict[str, Any]


def shrink(case: Case, maker: RowMaker, differs: Callable[[Case], CaseResult | None]) -> CaseResult | None:
    """`differs` runs a case on both sides. Gives None if nothing smaller differs."""
    deadline = time.monotonic() + MOST_SECONDS
    smallest: CaseResult | None = None
    tried: set[str] = set()
    while len(tried) < MOST_STEPS and time.monotonic() < deadline:
        changes = (each for each in _simpler(case, maker) if each[0] not in tried)
        if (step := next(changes, None)) is None:
            break
        tried.add(step[0])
        candidate = case.model_copy(update=step[1])
        if result := differs(candidate):
            case, smallest = candidate, result
    return smallest


def _simpler(case: Case, maker: RowMaker) -> Iterator[tuple[str, Change]]:
    """The largest steps first, each with words that stay the same while the rest of the case shrinks."""
    for place, earlier in enumerate(case.before):
        yield f"call {earlier}", {"before": case.before[:place] + case.before[place + 1 :]}
    rows = case.rows or {}
    size = max(map(len, rows.values()), default=0)
    while size:
        for table, own in reversed(rows.items()):
            for start in range(0, len(own), size):
                if fewer := _without(maker, rows, table, range(start, min(start + size, len(own)))):
                    yield f"rows {table} {own[start : start + size]}", fewer
        size //= 2
    for name, value in case.args.items():
        for simple in _simpler_values(value):
            yield f"argument {name} {simple!r}", {"args": case.args | {name: simple}}


def _without(maker: RowMaker, rows: Rows, table: str, places: range) -> Change | None:
    for row in [rows[table][place] for place in reversed(places)]:
        # It may have gone already, with a row that it refers to.
        if row in rows.get(table, ()):
            if (fewer := maker.without_row(rows, table, rows[table].index(row))) is None:
                return None
            rows = fewer
    return {"rows": {name: own for name, own in rows.items() if own}}


def _simpler_values(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [value[:1], value[-1:]] * (len(value) > 1)
    if isinstance(value, bool) or not isinstance(value, int | Decimal) or not Decimal(value).is_finite():
        return []
    return [simple for simple in dict.fromkeys((1, int(value))) if len(str(simple)) < len(str(value))]
