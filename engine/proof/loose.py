"""Writes a loose statement out with a case's values in place of its parameters."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from engine.proof.calls import Call
from engine.proof.database import NotRun

_NUMBER_TYPE = re.compile(r"(?:tiny|small|medium|big)?int(?:eger|[248])?\b|decimal|numeric|double|float|real")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_IN_LIST = re.compile(r"\bIN\s*\(\s*\Z", re.I)


def statement_text(call: Call, literal: Callable[[Any, str], str]) -> str:
    """`literal` writes a value of an SQL type."""
    original, binding = call.unit.original, call.unit.binding
    if original is None:
        raise NotRun("The statement could not be read, so it has no parameters to fill.")
    types = {parameter.name: parameter.sql_type.lower() for parameter in binding.parameters} if binding else {}

    def written(value: Any, sql_type: str) -> str:
        # As text, MySQL would reckon with a number as a double, and refuse it after LIMIT.
        is_number = isinstance(value, str) and _NUMBER_TYPE.match(sql_type) and _NUMBER.fullmatch(value)
        return literal(Decimal(value) if is_number else value, sql_type)

    parts = [original.texts[0]]
    for name, after in zip(original.parameters, original.texts[1:], strict=True):
        value = call.args[name]
        is_list = isinstance(value, list) or (value is None and types.get(name, "").endswith("[]"))
        values = value if is_list and _IN_LIST.search(parts[-1]) else [value]
        if not values:
            raise NotRun(f"SQL has no NULL or empty list, so {name} needs a value in it.")
        parts += [f" {', '.join(written(each, types.get(name, '')) for each in values)} ", after]
    return "".join(parts)
