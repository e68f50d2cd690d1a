"""Makes any text fit for PostgreSQL."""

import re
from typing import Any, TypeVar, cast

Value = TypeVar("Value")
# `text` and `jsonb` refuse NUL, and a lone surrogate, as in a file name that is not UTF-8, cannot be encoded.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(value: Value) -> Value:
    """A string or JSON value with each character that cannot be stored replaced by U+FFFD."""
    return cast(Value, _cleaned(value))


def _cleaned(value: Any) -> Any:
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned(item) for item in value]
    return value
