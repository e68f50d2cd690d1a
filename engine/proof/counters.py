"""Which tables' counters a case may draw on. MySQL takes up to 90 ms to set one back, so the others are left alone."""

import re

from engine.proof.calls import Call
from engine.sql.module import Module

_WORD = re.compile(r"[\w$]+")
_NAME = r"(?:`[^`]+`|[\w$]+)"
_TARGET = re.compile(
    r"(?i)\b(?:INSERT|REPLACE)\b(?:\s+(?:LOW_PRIORITY|DELAYED|HIGH_PRIORITY|IGNORE|INTO)\b)*"
    rf"\s*(?:{_NAME}\s*\.\s*)?({_NAME})"
)
# SQL whose target cannot be read from its text, or that looks at the counters themselves.
_UNREADABLE = re.compile(
    r"(?i)\b(?:PREPARE|information_schema|SHOW\s+(?:TABLE|CREATE))\b|\b(?:INSERT|REPLACE|INTO)\s*(?:/\*|--|#|\")"
)


class Counters:
    def __init__(self, module: Module) -> None:
        self._routines = [(each.name.lower(), each.statement.span.text) for each in module.routines]
        self._triggers = [each.statement.span.text for each in module.routines if each.kind == "trigger"]
        tables = module.catalog.tables.values()
        self._views = {table.name.lower() for table in tables if table.kind == "view"}
        self._keys = {
            table.name.lower(): column.name.lower()
            for table in tables
            for column in table.columns
            if column.auto_increment
        }
        self._known: dict[str, set[str] | None] = {}

    def drawn_on(self, call: Call) -> set[str] | None:
        """The tables' bare names in lower case. None where it may be any."""
        found = set()
        for each in (*call.before, call):
            if each.unit.id not in self._known:
                self._known[each.unit.id] = self._targets(
                    each.routine.statement.span.text if each.routine else each.unit.source
                )
            if (targets := self._known[each.unit.id]) is None:
                return None
            found |= targets
        for table, rows in (call.case.rows or {}).items():
            name = table.rpartition(".")[2].lower()
            keys = (
                {column.lower(): value for column, value in row.items()}.get(self._keys.get(name, "")) for row in rows
            )
            if any(key in (None, 0, "0") for key in keys):
                found.add(name)
        return found

    def _targets(self, source: str) -> set[str] | None:
        texts = [source, *self._triggers]
        for text in texts:
            words = set(_WORD.findall(text.lower()))
            texts += [body for name, body in self._routines if name in words and body not in texts]
        targets = {name.strip("`").lower() for text in texts for name in _TARGET.findall(text)}
        return None if targets & self._views or any(map(_UNREADABLE.search, texts)) else targets
