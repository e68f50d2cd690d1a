"""Edge values of each type, and the patterns that the built-ins with a literal argument are tried with."""

import itertools
import math
import random
import struct
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

from engine.ir.builtins.postgres.types import BPCHAR, NUMERIC, VARCHAR, key_of
from engine.sql.types import Kind, SqlType

# It has daylight saving, and was not always a whole number of hours from UTC.
ZONE = "America/New_York"
CHAR_3 = replace(BPCHAR, name="char", length=3)
VARCHAR_4 = replace(VARCHAR, length=4)
NUMERIC_6_2 = replace(NUMERIC, precision=6, scale=2)
MOOD = SqlType(Kind.ENUM, "mood", labels=("sad", "ok", "开心"))

_seeded = random.Random(2)
_SMALL = [0, 1, -1, 2, -2, 3, 5, 7, 12, -13, 31, 59, 100, 365, 2024]
_DECIMALS = """0 0.00 1 -1 0.5 -0.5 1.5 2.5 0.005 -0.005 200.025 1.10 1000.00 21 365.0 9999 10000 9999.995 0.0001
    0.00009999 1.0375 32767.5 2147483647.5 -2147483648.4 9223372036854775807.5 123456789012345678901234.567890
    0.000000000000000000001234"""
_FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 1.5, 2.5, -2.5, 0.1, 1 / 3, 59.9999996, 1e-5, 123456.7, 1234567.0, 1e15, 1e23]
_FLOATS += [2.0**-44, 2147483647.5, 1.7e9, math.inf, -math.inf, math.nan]
_DATES = "2024-01-31 2024-02-29 2023-02-28 2023-08-30 2024-12-30 2021-01-03 2000-01-01 1999-12-31 2024-03-10 0987-06-05"
_MOMENTS = [
    *("2024-01-31 00:00", "2024-02-29 12:00", "2023-03-31 23:59:59.999999", "2024-03-10 02:30", "2024-03-09 02:30"),
    *("2024-11-03 01:30", "2024-11-02 01:30:15.5", "1999-12-31 08:07:06.5", "2021-01-03 13:04:05.123456"),
    "1969-07-20 20:17:40.000001",
]
TEXTS = [
    *("", " ", "a", "A", "ab", "abc  ", "  abc", "a,b,,c", ",", "Hello wORLD_x 2nd", "O'Neil", 'a"b', "a\\b", "a\nb"),
    *("中文字符", "文", "Éßǆ", "😀a😀", "select", "12.5", "a%", "%b%", "_", "a_c", "%", "\t x　", "NULL", "a@b.cn"),
]
_VALUES = {
    "bool": [True, False],
    "int2": [*_SMALL, 32767, -32768],
    "int4": [*_SMALL, 20013, 46341, 2**31 - 1, -(2**31)],
    "int8": [*_SMALL, 2**31, 3037000500, 2**53 + 1, 2**63 - 1, -(2**63)],
    "numeric": [Decimal(text) for text in _DECIMALS.split()]
    + [Decimal(_seeded.randint(-(10**size), 10**size)).scaleb(-_seeded.randint(0, 8)) for size in range(1, 14)],
    "money": [Decimal(text) for text in ("0.00", "0.01", "-0.05", "1.25", "-1234.50", "92233720368547758.07")],
    "float4": [struct.unpack("f", struct.pack("f", value))[0] for value in (*_FLOATS, 3e38, 1e-38)],
    "float8": [*_FLOATS, 1e308, 1e-308, 5e-324, *(_seeded.uniform(-1000, 1000) for _ in range(4))],
    **dict.fromkeys(("text", "varchar", "bpchar"), TEXTS),
    "bytea": [b"", b"\x00", b"abc", b"\xff\x80\\'", bytes(range(57)), bytes(range(56)), bytes(range(130))],
    "uuid": [UUID(int=1), UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")],
    "date": [date.fromisoformat(text) for text in _DATES.split()],
    "time": [time(0), time(12), time(8, 7, 6, 500000), time(23, 59, 59, 999999), time(0, 10)],
    "timestamp": [datetime.fromisoformat(text) for text in _MOMENTS],
    "timestamptz": [datetime.fromisoformat(f"{text}{zone}") for text in _MOMENTS for zone in ("-05:00", "-04:00")]
    + [datetime.fromisoformat("2024-06-30 23:00+08:00") + timedelta(microseconds=1)],
    "interval": [
        *("0", "1 mon", "-1 mon", "30 days", "1 day", "24:00:00", "6 mons", "1 year 2 mons 3 days 04:05:06.789"),
        *("-1 year -2 mons +3 days -04:05:06", "1 mon -1 day", "100:00:00.000001", "-45 days +25:00", "170000 years"),
    ],
    "enum mood": list(MOOD.labels),
    "json": ['{"a":  1}'],
    "name": ["postgres"],
}
# What users type, for each type that text is cast to.
_NUMBER_TEXTS = """0|-0|+7| 42 |1.5|-.5|5.|1e3|1.5E-2|1e|1_000|1__0|0x1F|0b101|0o17|12abc|1 2|32768|2147483648|
    -2147483648|9223372036854775808|99999999999x|9999.995|1e400|1e-400|1,000|１２|--1"""
_TIME_TEXTS = """2024-02-29|2023-02-29|2024-13-01|2024-1-5|2024/01/05|2024.01.05|20240105|20241305|1/2/2024|13/1/2024|
    01-02-03|0000-01-01| 2024-01-05 |2024-01-05 13:04|2024-01-05T13:04:05.678|2024-01-05 13:04:05.1234565|
    2024-01-05 24:00:00|2024-01-05 25:00|2024-01-05 10:60|2024-01-05 23:59:60|2024-01-05 1:04 PM|2024-01-05 12:00 am|
    2024-01-05 13:04:05+08|2024-01-05 13:04:05 -03:30|2024-01-05T13:04:05Z|2024-01-05 13:04 UTC|2024-01-05 13:04+16|
    2024-03-10 02:30|2024-11-03 01:30|1800-01-01 00:00|Jan 5 2024|January 5, 2024|5 Jan 2024|05-JAN-24|2024-Jan-05|
    0044-03-15 BC|infinity|-infinity|epoch|2024年1月5日|2024-01|2024|13:04|24:00|13:04:05.5|25:00|1:04 pm|130405"""
SPELLINGS = {
    **dict.fromkeys(("int2", "int4", "int8", "numeric"), _NUMBER_TEXTS),
    **dict.fromkeys(("float4", "float8"), f"{_NUMBER_TEXTS}|NaN|-Infinity|inf|1e39"),
    **dict.fromkeys(("date", "time", "timestamp", "timestamptz"), _TIME_TEXTS),
    "money": "12|$1,234.5|-$5|$-5|(5.25)|1.005|1.004|5-|1e3|12abc|99999999999999999999",
    "bool": "t|TRUE| yes |on|o|of|1|0|2|n|fals|truee",
    "bytea": r"\x4142|\x41 42|\x4|\xzz|a\\b|\101\000|a\b|中",
    "uuid": "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11|{a0eebc999c0b4ef8bb6d6bb9bd380a11}|a0eebc99-9c0b|1-1-1-1-1",
    "interval": """1 day|1day|3 DAYS|-2 months|+ 3 days|1.5 years|1.5 mons|1.5 weeks|0.3 days|1.5 hours|90 min|
        1.0000005 s|5|1 2:03|1 day 02:03:04.5|-02:03|1:02.5|1:61|1-6|1-13|@ 1 year 2 mons ago|1 day 1 day|days|
        1 fortnight|1 week 2 days|2 hours 30|1 2 hours|P1Y2M3DT4H5M6.5S|P2W|PT90M|P|3000000000 days|200000000 years|
        1 century|250 ms|1 year, 2 days|3天|.5 day|1 quarter|7 weeks|2 yrs|45 secs|1 month - 1 day""",
    "int4[]": '{}|{1,2}|{ 1 , NULL }|{"1"}|{1,}|{a}|1,2|{1',
    "text[]": r'{}|{a,b}|{"a,b",NULL,"NULL",""}|{a b , c}|{a\,b}|{"a\"b"}|{a"b}|{,}|{中,null}',
    "enum mood": "ok|OK|开心",
}
_UNITS = """microseconds milliseconds second seconds minute HOUR day days week month months quarter year years decade
    century millennium dow isodow doy isoyear epoch""".split()
_REGEXES = [
    *(
        "",
        "a",
        "^a",
        "c *$",
        r"^\d+$",
        r"\d+\.?\d*",
        "[^a-z]",
        "[[:alpha:]]+",
        r"\s+",
        r"\W",
        r"(\w+) (\w+)",
        "b*",
        ",",
    ),
    *(r"^[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}$", "[一-龥]+", "^.{3}$", "a.b", "^(a|ab)(c)?", r"[\w&-]", "a$"),
]
_DATE_FORMATS = [
    *("YYYY-MM-DD HH24:MI:SS.MS", "yyyymmddhh24miss", "Month DD, YYYY", "FMMonth FMDD, YY", "MON mon Mon Dy DY dy"),
    *(
        'YYYY"年第"Q"季度"',
        "YYYY年MM月DD日",
        "Day DAY FMday D ID DDD",
        "IYYY-IW WW",
        "HH12:MI AM hh pm US",
        "FMHH24 FMMS",
    ),
    *('YYYY-MM-DD"T"HH24', "YYYY-MM-DD T HH24", "MONTH month FMYY FMYYYY FMDDD", "ddDAY MMDdd"),
]
_NUMBER_FORMATS = """999|000|0000|FM000000|FM999|9|990.99|999.99|FM999.99|FM990.00|FM9.90|FM999.09|999,999,990.00|
    FM999G999G990D00|FM9,999|0,000|9,099.0|S999.9|FMS990.9|S000|999MI|FM999.9MI|$9,999.99|FM$999,990.00|990.0%|
    FM999999999999999999999999990.0000|fm00|9.000"""
PATTERNS = {
    **dict.fromkeys(("extract", "date_part", "date_trunc"), _UNITS),
    **dict.fromkeys(("~", "~*", "!~", "!~*", "regexp_like", "regexp_replace", "substring"), _REGEXES),
    **dict.fromkeys(("regexp_match", "regexp_split_to_array"), _REGEXES),
    **dict.fromkeys(("encode", "decode"), ("hex", "BASE64")),
    **dict.fromkeys(("to_date", "to_timestamp"), ("YYYY-MM-DD", "yyyymmdd", "DD/MM/YYYY", "YYYY年MM月DD日", "YYYYMM")),
    "to_timestamp": ("YYYY-MM-DD HH24:MI:SS", "YYYYMMDDHH24MISS"),
    "timezone": ("utc", "Asia/Shanghai", "Europe/London", "Asia/Nowhere"),
    "convert_to": ("UTF8",),
    "flags": ("g", "i", "gi"),
}
# Arguments for which ordinary values say little, or would fill the memory: by name and place.
ARGUMENTS = {
    **{(name, 1): [None, *_SMALL] for name in ("lpad", "rpad", "repeat", "round", "trunc", "right")},
    **{(name, 1): [None, *_SMALL[:-1]] for name in ("^", "power", "pow")},
    **{(name, 0): [None, 2024, 2023, 0, -1, 1] for name in ("make_date", "make_timestamp")},
    **{(name, 1): [1, 2, 12, 13] for name in ("make_date", "make_timestamp")},
    **{(name, 2): [1, 28, 29, 31, 0] for name in ("make_date", "make_timestamp")},
    **dict.fromkeys((("make_time", 0), ("make_timestamp", 3)), (0, 1, 23, 24, 25)),
    **dict.fromkeys((("make_time", 1), ("make_timestamp", 4)), (0, 0, 59, 60)),
    **dict.fromkeys((("make_time", 2), ("make_timestamp", 5)), (None, 0, 1, 59, 60, 61, -1)),
    ("chr", 0): [None, 0, -1, 65, 20013, 0x1F600, 0xD800, 0x110000],
    ("decode", 0): [None, "", "4142", "41 42", "4 1", "414", "zz", "YWJj", "YQ==", "YW\nI=", "YQ", "=a", "中"],
    ("like_escape", 1): [None, "", "a", "\\", "%", "ab"],
    ("regexp_replace", 2): [None, "", "$1", r"<\1|\&\\\3>", r"\x"],
    ("format", 0): [
        *(None, "", "%s", "%I", "%L", "%s%%", "%s and %s", "%2$s %1$s %s", "%5s|", "%-5L|", "%", "%d", "%0$s", "$1 \\"),
    ],
}


def split(text):
    return [part.removeprefix("\n").lstrip(" ") if part.startswith("\n") else part for part in text.split("|")]


def patterns(name, first):
    if name == "to_char":
        return split(_NUMBER_FORMATS) if first.is_number else _DATE_FORMATS
    return PATTERNS[name]


def date_texts():
    texts = (
        "2024-02-29|2023-02-29|2024-1-5|20240105|2024015|2024|05/01/2024|5.1.2024|2024年1月5日| 2024 - 01 - 05|abc||"
    )
    texts += "2024-xx-01|2024-00-00|2024-01-05 13:04:05|2024-01-05 24:00|20240105130405|2024-01-05 junk|99999999999-1-1"
    return [None, *split(texts)]


def values(type_):
    """NULL, and values that a variable of exactly this type can hold."""
    if type_.element:
        null, first, second, *rest = values(type_.element)
        return [None, [], [first], [second, first, second], [first, null], [null], [second, *rest[:12]]]
    found = _VALUES[key_of(type_)]
    if type_.length is not None:
        found = [text.ljust(type_.length * (type_.name == "char")) for text in found if len(text) <= type_.length]
    if type_.precision is not None:
        found = [round(value, type_.scale) + 0 for value in found if abs(value) < 9999]
    return [None, *found]


def rows(columns, limit=150):
    """Every combination, or a seeded choice of them."""
    if math.prod(map(len, columns)) <= limit:
        return list(itertools.product(*columns))
    choice = random.Random(len(columns))
    return [tuple(choice.choice(column) for column in columns) for _ in range(limit)]
