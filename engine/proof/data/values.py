"""Plain values and edge values of every type, as a cases file writes them."""

import datetime as dt
import json
import re
import string
import struct
from decimal import Decimal
from functools import cache
from random import Random
from typing import Any
from uuid import UUID

from engine.options import Dialect
from engine.proof.data.scalars import MOMENTS, NUMBERS, integer_range, places, written
from engine.sql.types import Kind, SqlType

# Dates are drawn near this day, and MySQL's clock is pinned to this moment of it, in UTC.
TODAY = dt.date(2025, 6, 18)
NOW = dt.datetime.combine(TODAY, dt.time(10, 30))

# Above what a new sequence hands out, and below the round numbers that others start from.
_KEYS = range(211, 900)
_SMALL_KEYS = range(31, 100)
# By a word of the name: the range of its whole numbers.
_RANGES = {
    **dict.fromkeys(("year", "yr", "annee"), (TODAY.year - 2, TODAY.year)),
    **dict.fromkeys(("month", "months", "mois", "term", "period", "hour", "hours"), (2, 12)),
    **dict.fromkeys(("day", "days", "jour", "age"), (2, 28)),
    **dict.fromkeys(("qty", "quantity", "count", "limit", "size", "level", "seq", "n", "num"), (2, 9)),
    **dict.fromkeys(("rate", "pct", "percent", "percentage", "ratio", "taux", "discount", "tax", "fee"), (1, 9)),
    **dict.fromkeys(("balance", "solde", "principal", "total"), (1000, 9000)),
}
_FLAG_WORDS = {"is", "has", "flag", "active", "enabled", "locked", "deleted"}
_KEY_WORDS = {"id", "no", "key", "number"}
_LATER_WORDS = {"end", "ended", "to", "until", "due", "expiry", "expires", "expiration", "maturity", "fin"}
_BIRTH_WORDS = {"birth", "birthday", "birthdate", "dob", "born", "naissance"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_EDGE_DAYS = ("2024-02-29", "2025-01-31", "2025-02-28", "2024-12-31", "2025-01-01", "2025-03-31", "2025-06-30")
_POSTGRES_OTHERS = {
    **dict.fromkeys(("inet", "cidr"), "192.0.2.{n}"),
    **dict.fromkeys(("int4range", "int8range", "numrange"), "[{n},{n}5)"),
    **dict.fromkeys(("daterange", "tsrange", "tstzrange"), "[20{n}-01-01,20{n}-03-01)"),
    **dict.fromkeys(("box", "lseg", "path", "polygon", "line"), "((0,0),({n},1))"),
    **dict.fromkeys(("bit", "varbit"), "1"),
    "point": "({n},1)",
    "circle": "<(0,0),{n}>",
    "macaddr": "02:00:00:00:00:{n}",
    "xml": "<n>{n}</n>",
    "hstore": "n=>{n}",
    "timetz": "10:{n}:00+00",
    "regclass": "pg_class",
    '"char"': "c",
}


class Values:
    def __init__(self, dialect: Dialect = Dialect.POSTGRES) -> None:
        self._is_mysql = dialect is Dialect.MYSQL

    def draw(self, type_: SqlType, rng: Random, name: str = "") -> Any:
        """An everyday value for a column or a parameter of this name, seldom the same twice."""
        kind, words = type_.kind, _words(name)
        if type_.labels:
            return rng.choice(type_.labels)
        if kind in NUMBERS:
            return _number(type_, rng, words)
        if kind in MOMENTS:
            return written(_moment(rng, words), type_)
        if type_.element:
            return [self.draw(type_.element, rng, name) for _ in range(rng.randint(2, 3))]
        match kind:
            case Kind.BOOLEAN:
                return rng.random() < 0.5
            case Kind.TIME:
                hour = rng.randint(13, 18) if _LATER_WORDS.intersection(words) else rng.randint(7, 12)
                return f"{hour:02}:{rng.randrange(60):02}:00"
            case Kind.INTERVAL:
                return f"{rng.randint(2, 40)} days"
            case Kind.UUID:
                return str(UUID(int=rng.getrandbits(128), version=4))
            case Kind.BYTES:
                size = (type_.length or 1) if type_.name == "binary" else min(type_.length or 4, 16)
                return "\\x" + rng.randbytes(size).hex()
            case Kind.JSON:
                return json.dumps({"n": rng.randint(2, 99)})
            case Kind.ROW:
                return [self.draw(field.type, rng, field.name) for field in type_.fields]
            case Kind.OTHER:
                return self._other(type_, rng)
        return _text(type_, rng, words)

    def key(self, type_: SqlType, rng: Random, name: str = "") -> Any:
        """As `draw`, for a column that identifies its row."""
        is_plain = type_.kind is Kind.INTEGER and not _RANGES.keys() & _words(name)[-1:]
        return self.draw(type_, rng, "id" if is_plain else name)

    def edges(self, type_: SqlType) -> list[Any]:
        """Values that the type can hold, at which code tends to go wrong. NULL comes first."""
        return [None, *self._edges(type_)]

    def _edges(self, type_: SqlType) -> list[Any]:
        kind = type_.kind
        if type_.labels:
            return list(type_.labels)
        if kind in NUMBERS:
            return _number_edges(type_)
        if kind in MOMENTS:
            clocks = ("00:00:00",) if kind is Kind.DATE else ("00:00:00", "23:59:59")
            return [written(f"{day} {clock}", type_) for day in (TODAY, *_EDGE_DAYS) for clock in clocks]
        if type_.element:
            plain = self.draw(type_.element, Random(0))
            return [[], [plain], [plain, plain], [plain, None]]
        match kind:
            case Kind.BOOLEAN:
                return [True, False]
            case Kind.TIME:
                return ["00:00:00", "12:00:00", "23:59:59"]
            case Kind.INTERVAL:
                return ["0 days", "1 day", "-1 day", "1 month", "1 year", "36 hours"]
            case Kind.JSON:
                return ["{}", "[]", "null"]
            case Kind.ROW:
                return [[None] * len(type_.fields)]
            case Kind.BYTES if type_.name != "binary":
                return ["\\x", "\\x00"]
            case Kind.TEXT:
                longest = ["W" * type_.length] if type_.length and type_.length <= 300 else []
                texts = ["", " ", "a", "A", "0", "Ab ", " aB", "O'Neil", "50%_", "账户", *longest]
                return [text for text in texts if len(text) <= (type_.length or len(text))]
        return []

    def _other(self, type_: SqlType, rng: Random) -> str | None:
        number = rng.randint(10, 59)
        if not self._is_mysql:
            return _POSTGRES_OTHERS.get(type_.name.rpartition(".")[2], "w{n}").format(n=number)
        # No reference system, then a point as well-known binary.
        point = struct.pack("<IBIdd", 0, 1, 1, number, 1)
        return f"\\x{point.hex()}" if type_.name in ("point", "geometry") else None


@cache
def _words(name: str) -> tuple[str, ...]:
    words = tuple(word.lower() for word in _WORD.findall(name))
    return words[1:] if len(words) > 1 and words[0] in ("p", "v", "in") else words


def _largest(type_: SqlType) -> Decimal:
    if type_.kind is Kind.INTEGER:
        return Decimal(integer_range(type_)[1])
    digits = places(type_)
    return Decimal(f"{'9' * (type_.precision or 11)}E{-(2 if digits is None else digits)}")


def _number(type_: SqlType, rng: Random, words: tuple[str, ...]) -> int | Decimal:
    largest, digits = int(_largest(type_)), places(type_)
    named = next((_RANGES[word] for word in reversed(words) if word in _RANGES), None)
    if type_.name == "year":
        return rng.randint(*_RANGES["year"])
    if digits == 0 and words and words[-1] in _KEY_WORDS and largest >= _SMALL_KEYS.stop - 1:
        return rng.choice(_KEYS if largest >= _KEYS.stop else _SMALL_KEYS)
    if digits == 0 and (largest == 1 or (type_.bits == 8 and _FLAG_WORDS.intersection(words))):
        return rng.randint(0, 1)
    low, high = named or ((2, 60) if digits == 0 else (20, 900))
    whole = rng.randint(low, high) if high <= largest else rng.randint(min(1, largest), min(largest, 99))
    if digits == 0:
        return whole
    if type_.kind in (Kind.REAL, Kind.DOUBLE) and digits is None:
        # Exact in binary, so that a stored value equals its text.
        return whole + Decimal(rng.choice(("0.25", "0.75", "0.125")))
    shown = min(digits or 2, 4 if named or not largest else 2)
    number = whole + Decimal(rng.randrange(1, 10**shown, 2)).scaleb(-shown)
    return min(number, _largest(type_))


def _number_edges(type_: SqlType) -> list[Any]:
    if type_.kind is Kind.INTEGER:
        low, high = integer_range(type_)
        return [number for number in dict.fromkeys((0, 1, -1, 2, 100, high, low)) if low <= number <= high]
    digits, largest = places(type_), _largest(type_)
    texts = ("0", "1", "-1", "0.01", "-0.01", "0.5", "2.5", "-2.5", "0.005", "10.125", "100.005", "100", "1000000")
    numbers = [number for number in map(Decimal, texts) if digits is None or number == round(number, min(digits, 3))]
    fitting = (number for number in (*numbers, largest, largest.copy_negate()) if number.copy_abs() <= largest)
    return [number for number in fitting if number >= 0 or not type_.unsigned]


def _moment(rng: Random, words: tuple[str, ...]) -> dt.datetime:
    if _BIRTH_WORDS.intersection(words):
        days = -rng.randint(7000, 22_000)
    else:
        days = rng.randint(1, 90) * (1 if _LATER_WORDS.intersection(words) else -1)
    return NOW + dt.timedelta(days=days, seconds=rng.randint(-7200, 25_000))


def _text(type_: SqlType, rng: Random, words: tuple[str, ...]) -> str:
    room, number = 60 if type_.length is None else type_.length, rng.randint(10, 999)
    if room <= 4:
        return "".join(rng.choices(string.ascii_uppercase, k=room))
    if "email" in words and room >= 20:
        return f"mail{number}@example.com"
    if {"phone", "mobile", "tel"}.intersection(words):
        return f"138{rng.randrange(10**8):08}"[-room:]
    return f"{'-'.join(words).capitalize() or 'Text'}"[: min(room - 3, 24)] + str(number)
