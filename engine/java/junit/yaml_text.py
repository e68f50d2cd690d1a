"""The little YAML that a case file needs. The tests read every scalar as text, so quotes only keep the syntax."""

import re
from typing import Any

from engine.proof.results import VARIES

_BARE = re.compile(r"-?\d+(?:\.\d+)?|\d{4}-\d\d-\d\d")
_KEY = re.compile(r"(?!null\Z|Null\Z|NULL\Z)\w[\w.-]*")
_NOT_PLAIN = re.compile(r": | #|[: ]\Z")
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def flow(value: Any) -> str:
    """On one line."""
    if value is None:
        return "null"
    if value == VARIES:
        return "<varies>"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name(key)}: {flow(item)}" for key, item in value.items()) + "}"
    return value if _BARE.fullmatch(value) else _quoted(value)


def name(text: str) -> str:
    return text if _KEY.fullmatch(text) else _quoted(text)


def statement(sql: str) -> str:
    """SQL as an item of a list, with its own quotes left readable where YAML allows."""
    return sql if sql[:1].isalpha() and sql.isprintable() and not _NOT_PLAIN.search(sql) else _quoted(sql)


def comment(text: str) -> str:
    return "# " + "".join(each if each.isprintable() else " " for each in text)


def block(key: str, lines: list[str]) -> list[str]:
    """Nothing, where there is nothing under the key."""
    return [f"{name(key)}:", *(f"  {line}" if line else "" for line in lines)] if lines else []


def item(lines: list[str]) -> list[str]:
    return [f"- {lines[0]}", *(f"  {line}" for line in lines[1:])]


def _quoted(text: str) -> str:
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character in _ESCAPES or character.isprintable():
        return _ESCAPES.get(character, character)
    return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08x}"
