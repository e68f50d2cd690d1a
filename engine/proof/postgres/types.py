"""Reads PostgreSQL's text forms of values, and writes a case's values in them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import psycopg

from engine.proof.cases import json_text
from engine.proof.postgres.connection import Connection
from engine.proof.values import Row, Tree, double_text, flat, number_text, single_text, with_microseconds

_TYPE = """
    SELECT pg_catalog.format_type(t.oid, -1), t.typname, t.typtype = 'p', t.typbasetype,
           CASE WHEN t.typcategory = 'A' AND t.typinput = 'array_in'::regproc THEN t.typelem ELSE 0 END,
           coalesce(array_agg(a.attname::text ORDER BY a.attnum) FILTER (WHERE a.attnum > 0), '{}'),
           coalesce(array_agg(a.atttypid ORDER BY a.attnum) FILTER (WHERE a.attnum > 0), '{}')
    FROM pg_catalog.pg_type t LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = t.typrelid AND NOT a.attisdropped
    WHERE t.oid = %s GROUP BY t.oid"""
_QUOTED = r'"(?:[^"\\]|\\.|"")*"'
_ARRAY_TOKEN = re.compile(rf'[{{}}]|{_QUOTED}|[^,{{}}"]+', re.S)
_FIELD = re.compile(rf"({_QUOTED}|[^,]*),", re.S)


def _money(text: str) -> str:
    return "-" * ("-" in text) + re.sub(r"[^\d.]", "", text)


# What Java reads; the scale of a number is still as the server wrote it.
_PLAIN: dict[str, Callable[[str], str]] = {
    "bool": lambda text: "1" if text == "t" else "0",
    "money": _money,
    "time": with_microseconds,
    "timestamp": with_microseconds,
    "timestamptz": lambda text: re.sub(r"(:\d\d(?:\.\d+)?[-+]\d\d)$", r"\1:00", with_microseconds(text)),
}
_CANONICAL = _PLAIN | {
    "numeric": number_text,
    "money": lambda text: number_text(_money(text)),
    "float4": single_text,
    "float8": double_text,
}


@dataclass(frozen=True)
class PgType:
    """A domain is read as the type beneath it."""

    # As written in a cast, without any length or scale.
    sql: str
    name: str
    is_pseudo: bool = False
    element: "PgType | None" = None
    fields: tuple[tuple[str, "PgType"], ...] = ()

    def read(self, text: str | None, *, keep_scale: bool = False) -> Tree:
        if text is None:
            return None
        if self.element:
            return self._read_array(self.element, text, keep_scale)
        if self.fields or self.name == "record":
            texts = [_unquoted(field) if field else None for field in _FIELD.findall(text[1:-1] + ",")]
            types = [field for _, field in self.fields] or [_TEXT] * len(texts)
            return [field.read(text, keep_scale=keep_scale) for field, text in zip(types, texts, strict=True)]
        return (_PLAIN if keep_scale else _CANONICAL).get(self.name, str)(text)

    def write(self, value: Any) -> str | None:
        """Text is taken to be in the server's form already."""
        if value is None or isinstance(value, str):
            return value
        if self.element and isinstance(value, list):
            nests = not self.element.fields and self.element.name not in ("json", "jsonb")
            items = (
                self.write(item) if nests and isinstance(item, list) else _item(self.element.write(item), "NULL")
                for item in value
            )
            return "{" + ",".join(map(str, items)) + "}"
        if self.fields and isinstance(value, dict) and value.keys() <= dict(self.fields).keys():
            value = [value.get(name) for name, _ in self.fields]
        if self.fields and isinstance(value, list) and len(value) == len(self.fields):
            texts = (field.write(item) for (_, field), item in zip(self.fields, value, strict=True))
            return "(" + ",".join(_item(text, "") for text in texts) + ")"
        return format(value, "f") if isinstance(value, Decimal) else json_text(value)

    @staticmethod
    def _read_array(element: "PgType", text: str, keep_scale: bool) -> Tree:
        open_lists: list[list[Tree]] = [[]]
        for token in _ARRAY_TOKEN.findall(text[text.index("{") :]):
            if token == "{":
                open_lists.append([])
            elif token == "}":
                closed = open_lists.pop()
                open_lists[-1].append(closed)
            else:
                open_lists[-1].append(
                    None if token == "NULL" else element.read(_unquoted(token), keep_scale=keep_scale)
                )
        return open_lists[0][0]


_TEXT = PgType("text", "text")
TEXT_ARRAY = PgType("text[]", "_text", element=_TEXT)


class Types:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._known: dict[int, PgType] = {}

    def __getitem__(self, oid: int) -> PgType:
        if oid not in self._known:
            # The row type of a case's temporary table may be gone by now.
            found = self._connection.query(_TYPE, oid) or [("record", "record", True, 0, 0, [], [])]
            [(sql, name, is_pseudo, base, element, names, types)] = found
            fields = tuple(zip(names, map(self.__getitem__, types), strict=True))
            own = PgType(sql, name, is_pseudo, self[element] if element else None, fields)
            self._known[oid] = self[base] if base else own
        return self._known[oid]

    def trees(self, cursor: psycopg.Cursor[Any], *, keep_scale: bool = False) -> list[list[Tree]]:
        result = cursor.pgresult
        assert result
        types = [self[result.ftype(column)] for column in range(result.nfields)]
        return [
            [
                None
                if (raw := result.get_value(row, column)) is None
                else own.read(raw.decode(), keep_scale=keep_scale)
                for column, own in enumerate(types)
            ]
            for row in range(result.ntuples)
        ]

    def rows(self, cursor: psycopg.Cursor[Any]) -> list[Row]:
        return [list(map(flat, row)) for row in self.trees(cursor)]


def _unquoted(text: str) -> str:
    return re.sub(r'\\(.)|"(")', r"\1\2", text[1:-1], flags=re.S) if text.startswith('"') else text


def _item(text: str | None, null: str) -> str:
    return null if text is None else '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
