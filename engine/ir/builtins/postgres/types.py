"""Between `SqlType` and the names under which the server's catalog knows types, called keys here."""

from dataclasses import replace

from engine.sql.types import BIGINT, BOOLEAN, DATE, INT, SMALLINT, TEXT, UNKNOWN, VOID, Kind, SqlType, array_of

NUMERIC = SqlType(Kind.DECIMAL, "numeric")
MONEY = SqlType(Kind.MONEY, "money")
REAL = SqlType(Kind.REAL, "real")
DOUBLE = SqlType(Kind.DOUBLE, "double precision")
VARCHAR = SqlType(Kind.TEXT, "varchar")
BPCHAR = SqlType(Kind.TEXT, "bpchar")
BYTEA = SqlType(Kind.BYTES, "bytea")
TIME = SqlType(Kind.TIME, "time")
TIMESTAMP = SqlType(Kind.TIMESTAMP, "timestamp")
TIMESTAMPTZ = SqlType(Kind.TIMESTAMPTZ, "timestamptz")
INTERVAL = SqlType(Kind.INTERVAL, "interval")
UUID = SqlType(Kind.UUID, "uuid")
NAME = SqlType(Kind.OTHER, "name")

# The key of a string literal or a bare NULL.
UNTYPED_KEY = "unknown"
# The key of a value whose type shows only at run time.
OPEN_KEY = "?"
ENUM_PREFIX = "enum "

_TYPES = {
    "bool": BOOLEAN,
    "int2": SMALLINT,
    "int4": INT,
    "int8": BIGINT,
    "float4": REAL,
    "float8": DOUBLE,
    "char": SqlType(Kind.OTHER, '"char"'),
    "json": SqlType(Kind.JSON, "json"),
    "jsonb": SqlType(Kind.JSON, "jsonb"),
    "record": SqlType(Kind.ROW, "record"),
    "refcursor": SqlType(Kind.CURSOR, "refcursor"),
    **{type_.name: type_ for type_ in (NUMERIC, MONEY, TEXT, VARCHAR, BPCHAR, BYTEA, UUID, VOID)},
    **{type_.name: type_ for type_ in (DATE, TIME, TIMESTAMP, TIMESTAMPTZ, INTERVAL)},
}
_KEYS_BY_KIND = {
    **{type_.kind: key for key, type_ in _TYPES.items()},
    **dict.fromkeys((Kind.NULL, Kind.UNTYPED), UNTYPED_KEY),
    **dict.fromkeys((Kind.UNKNOWN, Kind.STATEMENT), OPEN_KEY),
}


def key_of(type_: SqlType) -> str:
    if type_.element:
        element = key_of(type_.element)
        return OPEN_KEY if element == OPEN_KEY else f"{element}[]"
    match type_.kind:
        case Kind.INTEGER:
            return f"int{type_.bits // 8}"
        case Kind.TEXT:
            return {"char": "bpchar", "bpchar": "bpchar", "varchar": "varchar"}.get(type_.name, "text")
        case Kind.JSON | Kind.OTHER:
            return type_.name.strip('"')
        case Kind.ENUM:
            return ENUM_PREFIX + type_.name
    return _KEYS_BY_KIND.get(type_.kind, OPEN_KEY)


def type_of(key: str) -> SqlType:
    if key.endswith("[]"):
        return array_of(type_of(key[:-2]))
    if key == UNTYPED_KEY:
        return TEXT
    return UNKNOWN if key == OPEN_KEY or key.startswith("any") else _TYPES.get(key, SqlType(Kind.OTHER, key))


def bare(type_: SqlType) -> SqlType:
    """Without its size and domain, as the server has it once the value has been through a function."""
    if type_.element:
        return array_of(bare(type_.element))
    if type_.kind in (Kind.ENUM, Kind.ROW, Kind.OTHER):
        return replace(type_, domain=None, precision=None)
    return replace(type_of(key_of(type_)), collation=type_.collation)


def is_padded(type_: SqlType) -> bool:
    return key_of(type_) == "bpchar"


def is_printable(type_: SqlType) -> bool:
    """Whether `Texts.output` gives the server's text. It cannot tell money from any other BigDecimal."""
    if type_.element:
        return is_printable(type_.element)
    if type_.kind is Kind.ROW:
        return bool(type_.fields) and all(is_printable(field.type) for field in type_.fields)
    return type_.kind not in (Kind.MONEY, Kind.CURSOR, Kind.STATEMENT, Kind.VOID)


def has_plain_collation(type_: SqlType) -> bool:
    """Whether equal means identical. A collation of the user's may ignore case or accents."""
    return type_.collation in (None, "C", "POSIX", "ucs_basic", "pg_c_utf8")
