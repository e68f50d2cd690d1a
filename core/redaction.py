"""Keeps credentials out of logs and of the audit trail."""

import re
from typing import Any, TypeVar, cast

Value = TypeVar("Value")
HIDDEN = "[redacted]"
_SECRET_WORD = r"(?:passw(?:or)?d|pwd|secret|token|api[_-]?key|secret[_-]?key|authorization|credentials?|密码)"
_SECRET_KEY = re.compile(rf"{_SECRET_WORD}$", re.I)
# In each, the first group stays.
_SECRETS_IN_TEXT = (
    re.compile(r"(://[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)"),
    re.compile(r"\b((?:Bearer|Token|Basic) )[\w.~+/=-]{16,}"),
    re.compile(rf"""({_SECRET_WORD}["']?\s*[=:：]\s*|\bIDENTIFIED\s+BY\s+)(?:'[^']*'|"[^"]*"|[^\s,;&]+)""", re.I),
    re.compile(r"()\bsk-[\w-]{16,}"),
)


def redacted(value: Value) -> Value:
    """A string or JSON value without what a key's name or the text's form marks as a secret."""
    return cast(Value, _redacted(value))


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: HIDDEN if _SECRET_KEY.search(str(key)) else _redacted(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(item) for item in value]
    for pattern in _SECRETS_IN_TEXT if isinstance(value, str) else ():
        value = pattern.sub(rf"\1{HIDDEN}", value)
    return value
