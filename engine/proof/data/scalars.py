"""Values as a cases file writes them, and as conditions compute with them."""

import calendar
import datetime as dt
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any
from uuid import UUID

from engine.sql.types import Kind, SqlType

NUMBERS = (Kind.INTEGER, Kind.DECIMAL, Kind.MONEY, Kind.REAL, Kind.DOUBLE)
MOMENTS = (Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
_WIDE = Context(prec=200, rounding=ROUND_HALF_UP)
_TRUE_WORDS = ("1", "t", "true", "y", "yes", "on")
_AMOUNT = re.compile(r"([-+]?\d+(?:\.\d+)?)\s*(mon|mi|[yqwdhs])", re.IGNORECASE)
_CLOCK = re.compile(r"(-?)(\d+):(\d+)(?::(\d+(?:\.\d+)?))?")
_MONTHS = {"y": 12, "q": 3, "mon": 1}
_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "mi": 60, "s": 1}


class Unfit(ValueError):
    """A value that its type cannot hold, or that cannot be computed."""


@dataclass(frozen=True)
class Period:
    """An interval, or a time of day."""

    months: int = 0
    seconds: float = 0

    @property
    def days(self) -> Decimal:
        return self.months * 30 + Decimal(self.seconds) / 86_400

    def times(self, factor: Decimal | int) -> "Period":
        return Period(int(self.months * factor), self.seconds * float(factor))

    def after(self, moment: dt.datetime) -> dt.datetime:
        year, month = divmod(moment.year * 12 + moment.month - 1 + self.months, 12)
        day = min(moment.day, calendar.monthrange(year, month + 1)[1])
        return moment.replace(year, month + 1, day) + dt.timedelta(seconds=self.seconds)


def as_number(value: Any) -> Decimal:
    if isinstance(value, Period):
        return value.days
    try:
        number = Decimal(str(value) if isinstance(value, float) else value)
    except (ArithmeticError, TypeError, ValueError):
        raise Unfit(value) from None
    if not number.is_finite():
        raise Unfit(value)
    return number


def as_moment(value: Any) -> dt.datetime:
    """In UTC, without a zone. A date is its midnight."""
    if isinstance(value, dt.datetime):
        return value
    try:
        moment = dt.datetime.fromisoformat(str(value))
        return moment.astimezone(dt.UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise Unfit(value) from None


def as_period(value: Any) -> Period:
    if isinstance(value, Period):
        return value
    if isinstance(value, Decimal | int):
        return Period(0, float(value) * 86_400)
    amounts = [(float(amount), unit.lower()) for amount, unit in _AMOUNT.findall(str(value))]
    seconds = sum(amount * _SECONDS.get(unit, 0) for amount, unit in amounts)
    if clock := _CLOCK.search(str(value)):
        seconds += (int(clock[2]) * 3600 + int(clock[3]) * 60 + float(clock[4] or 0)) * (-1 if clock[1] else 1)
    elif not amounts:
        raise Unfit(value)
    return Period(int(sum(amount * _MONTHS.get(unit, 0) for amount, unit in amounts)), seconds)


def as_text(value: Any) -> str:
    if isinstance(value, dt.datetime):
        return str(value).removesuffix(" 00:00:00")
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def as_list(value: Any) -> list[Any]:
    """A list, an outcome's JSON text of one, or a flat array as PostgreSQL writes it."""
    if isinstance(value, list):
        return value
    if isinstance(value, str) and value.startswith("{"):
        return [item.strip(' "') for item in value[1:-1].split(",") if item]
    with suppress(ValueError, TypeError):
        if isinstance(items := json.loads(value), list):
            return items
    raise Unfit(value)


def read(value: Any, type_: SqlType) -> Any:
    """A Decimal, bool, datetime, Period, list or text. What cannot be read, such as `infinity`, stays as it is."""
    if value is None:
        return None
    kind = type_.kind
    if kind is Kind.TEXT:
        return value if isinstance(value, str) else as_text(value)
    try:
        if kind in NUMBERS:
            return as_number(value)
        if kind in MOMENTS:
            return as_moment(value)
        if kind is Kind.BOOLEAN:
            return str(value).lower() in _TRUE_WORDS
        if kind in (Kind.TIME, Kind.INTERVAL):
            return as_period(value)
        if type_.element:
            return [read(item, type_.element) for item in as_list(value)]
    except Unfit:
        return value
    return value


def integer_range(type_: SqlType) -> tuple[int, int]:
    if type_.name == "year":
        return 1901, 2155
    if type_.name == "bit":
        return 0, 2 ** (type_.length or 1) - 1
    bits = type_.bits or 32
    return (0, 2**bits - 1) if type_.unsigned else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def places(type_: SqlType) -> int | None:
    """The digits after the point that a number's type keeps; None for all."""
    if type_.kind is Kind.INTEGER:
        return 0
    return 2 if type_.kind is Kind.MONEY else (type_.scale or 0) if type_.precision is not None else None


def rounded(number: Decimal, digits: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-digits), context=_WIDE)


def written(value: Any, type_: SqlType) -> Any:
    """As a column of this type would hold it, in the form of a cases file. Raises Unfit."""
    if value is None:
        return None
    kind = type_.kind
    if kind in NUMBERS:
        return _written_number(as_number(value), type_)
    if kind in MOMENTS:
        return _written_moment(as_moment(value), type_)
    if kind is Kind.BOOLEAN:
        return read(value, type_)
    if kind in (Kind.TIME, Kind.INTERVAL):
        return _written_period(as_period(value), kind)
    if type_.element:
        return [written(item, type_.element) for item in as_list(value)]
    if kind in (Kind.TEXT, Kind.ENUM):
        return _written_text(as_text(value), type_)
    if kind is Kind.UUID:
        try:
            return str(UUID(str(value)))
        except ValueError:
            raise Unfit(value) from None
    if kind is Kind.BYTES:
        data = value if str(value).startswith("\\x") else "\\x" + as_text(value).encode().hex()
        if len(data) // 2 - 1 > (type_.length or len(data)):
            raise Unfit(value)
        return data
    return as_text(value) if isinstance(value, dt.datetime | Period) else value


def _written_number(number: Decimal, type_: SqlType) -> int | Decimal:
    if number.adjusted() > 65 or (number < 0 and type_.unsigned):
        raise Unfit(number)
    digits = places(type_)
    number = rounded(number, min(12, max(0, -int(number.as_tuple().exponent))) if digits is None else digits)
    if type_.kind is Kind.INTEGER:
        low, high = integer_range(type_)
        if not low <= number <= high:
            raise Unfit(number)
        return int(number)
    if type_.precision is not None and number and number.adjusted() >= type_.precision - (digits or 0):
        raise Unfit(number)
    return number


def _written_moment(moment: dt.datetime, type_: SqlType) -> str:
    if type_.kind is Kind.DATE:
        return str(moment.date())
    return f"{moment.replace(microsecond=0) if type_.scale == 0 else moment}" + "+00:00" * (
        type_.kind is Kind.TIMESTAMPTZ
    )


def _written_period(period: Period, kind: Kind) -> str:
    days, seconds = divmod(int(period.seconds), 86_400)
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if kind is Kind.TIME and (days or period.months):
        raise Unfit(period)
    return clock if kind is Kind.TIME else f"{period.months} months {days} days {clock}"


def _written_text(text: str, type_: SqlType) -> str:
    if not type_.labels or (type_.name == "set" and {*text.split(",")} <= {"", *type_.labels}):
        if not type_.labels and type_.length is not None and len(text) > type_.length:
            raise Unfit(text)
        return text
    if text in type_.labels:
        return text
    for label in type_.labels if type_.kind is Kind.TEXT else ():
        if label.lower() == text.lower():
            return label
    raise Unfit(text)


def order(left: Any, right: Any, ignores_case: bool) -> int:
    """Negative, zero or positive, for two values that `read` gave. Text takes the other's type. Raises Unfit."""
    if isinstance(left, str) and isinstance(right, str):
        if ignores_case:
            left, right = left.lower(), right.lower()
    elif isinstance(left, dt.datetime) or isinstance(right, dt.datetime):
        left, right = as_moment(left), as_moment(right)
    elif isinstance(left, Period) or isinstance(right, Period):
        left, right = as_period(left).days, as_period(right).days
    elif isinstance(left, list) or isinstance(right, list):
        left, right = str(left), str(right)
    elif isinstance(left, bool) and isinstance(right, str):
        right = right.lower() in _TRUE_WORDS
    else:
        left, right = as_number(left), as_number(right)
    return int(left > right) - int(left < right)
