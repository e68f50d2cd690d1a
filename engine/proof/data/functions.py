"""The operators and functions that conditions commonly put around a column.

They need only be right often: the server decides what a query finds.
"""

import datetime as dt
import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from engine.proof.data.scalars import Period, as_list, as_moment, as_number, as_period, as_text, rounded

PARTS = ("year", "month", "day", "hour", "minute", "second")
_FORMAT_CODES = {
    **{"YYYY": "%Y", "MM": "%m", "DD": "%d", "HH24": "%H", "MI": "%M", "SS": "%S", "YY": "%y"},
    **{"%i": "%M", "%s": "%S", "%M": "%B", "%T": "%H:%M:%S"},
}


def date_format(pattern: str) -> str:
    """A format of DATE_FORMAT or to_char, as Python writes it."""
    return re.sub("|".join(_FORMAT_CODES), lambda match: _FORMAT_CODES[match[0]], pattern)


def add(left: Any, right: Any) -> Any:
    if isinstance(right, dt.datetime):
        left, right = right, left
    if isinstance(left, dt.datetime) or (isinstance(left, str) and isinstance(right, Period)):
        return as_period(right).after(as_moment(left))
    if isinstance(left, Period):
        return Period(left.months + as_period(right).months, left.seconds + as_period(right).seconds)
    return as_number(left) + as_number(right)


def subtract(left: Any, right: Any) -> Any:
    if isinstance(right, dt.datetime):
        return Period(0, (as_moment(left) - right).total_seconds())
    return add(left, _multiply(right, -1))


def _multiply(left: Any, right: Any) -> Any:
    if isinstance(right, Period):
        left, right = right, left
    return left.times(as_number(right)) if isinstance(left, Period) else as_number(left) * as_number(right)


def _truncated(unit: str, value: Any) -> dt.datetime:
    moment = as_moment(value)
    kept = moment.timetuple()[: PARTS.index(unit.lower()) + 1]
    year, month, day, hour, minute, second = (*kept, *(1, 1, 1, 0, 0, 0)[len(kept) :])
    return dt.datetime(year, month, day, hour, minute, second)


def _part(unit: str, value: Any) -> Decimal:
    moment = as_moment(value)
    return Decimal((moment.month + 2) // 3 if unit == "quarter" else moment.timetuple()[PARTS.index(unit)])


def _substring(text: Any, start: Any, length: Any = None) -> str:
    rest = as_text(text)[int(start) - (start > 0) :]
    return rest if length is None else rest[: int(length)]


def _last_day(value: Any) -> dt.datetime:
    return Period(1, -86_400).after(_truncated("month", value))


# Each gives NULL for a NULL argument.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": add,
    "-": subtract,
    "*": _multiply,
    "/": lambda left, right: _multiply(left, 1 / as_number(right)),
    "%": lambda left, right: as_number(left) % as_number(right),
    "abs": lambda value: abs(as_number(value)),
    "round": lambda value, digits=0: rounded(as_number(value), int(digits)),
    "floor": lambda value: Decimal(math.floor(as_number(value))),
    "ceil": lambda value: Decimal(math.ceil(as_number(value))),
    "greatest": lambda *values: max(values),
    "least": lambda *values: min(values),
    "lower": lambda text: as_text(text).lower(),
    "upper": lambda text: as_text(text).upper(),
    "trim": lambda text: as_text(text).strip(),
    "length": lambda text: Decimal(len(as_text(text))),
    "concat": lambda *texts: "".join(map(as_text, texts)),
    "left": lambda text, length: as_text(text)[: int(length)],
    "right": lambda text, length: as_text(text)[-int(length) :],
    "substring": _substring,
    "date": lambda value: _truncated("day", value),
    "date_trunc": _truncated,
    "last_day": _last_day,
    "part": _part,
    "format": lambda value, pattern: as_moment(value).strftime(date_format(pattern)),
    "interval": lambda amount, unit: as_period(f"{as_text(amount)} {unit}"),
    "in_units": lambda period, unit: Decimal(int(period.days / as_period(f"1 {unit}").days)),
    "same": lambda value: value,
    "array": lambda *items: list(items),
    "split": lambda text: as_text(text).split(","),
    "first": lambda items: as_list(items)[0],
}
