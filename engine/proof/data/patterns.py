"""LIKE patterns and regular expressions: whether a text matches, and a text that does."""

import re
import string
import warnings
from functools import lru_cache
from random import Random
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from engine.proof.data.scalars import Unfit

_ALPHABET = string.ascii_letters + string.digits + " -_.@+/:"
_CLASSES = {"alpha": "A-Za-z", "digit": "0-9", "alnum": "A-Za-z0-9", "upper": "A-Z", "lower": "a-z", "space": r"\s"}
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s", "NOT_DIGIT": r"\D", "NOT_WORD": r"\W", "NOT_SPACE": r"\S"}
_LONGEST = 200


def like_expression(pattern: str, *, similar: bool = False) -> str:
    """The regular expression of a pattern of LIKE, or of SIMILAR TO."""
    pieces = re.findall(r"\\.|%+|.", pattern, re.DOTALL)
    keeps = (piece if similar and piece != "." else re.escape(piece[-1]) for piece in pieces)
    wild = (".*" if p[0] == "%" else "." if p == "_" else kept for p, kept in zip(pieces, keeps, strict=True))
    return f"^(?:{''.join(wild)})$"


@lru_cache(maxsize=512)
def _compiled(expression: str) -> tuple[re.Pattern[str], re.Pattern[str], Any]:
    plain = re.sub(r"\[:(\w+):\]", lambda match: _CLASSES.get(match[1], r"\w"), expression)
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(plain, re.DOTALL), re.compile(plain, re.DOTALL | re.IGNORECASE), _parser.parse(plain)
    except (re.error, OverflowError, RecursionError):
        raise Unfit(expression) from None


def matches(text: str, expression: str, ignores_case: bool) -> bool:
    if len(text) > _LONGEST:
        raise Unfit(text)
    return _compiled(expression)[1 if ignores_case else 0].search(text) is not None


def example(expression: str, rng: Random, spare: int) -> str:
    """`spare` is how often a repeat may go beyond its least."""

    def spell(items: Any) -> str:
        return "".join(piece(str(operation), value) for operation, value in items)[:_LONGEST]

    def piece(operation: str, value: Any) -> str:
        match operation:
            case "LITERAL":
                return chr(value)
            case "ANY" | "NOT_LITERAL":
                return rng.choice(string.ascii_lowercase)
            case "IN":
                return rng.choice(_members(value) or "?")
            case "BRANCH":
                return spell(rng.choice(value[1]))
            case "SUBPATTERN":
                return spell(value[3])
            case "MAX_REPEAT" | "MIN_REPEAT":
                times = min(value[0] + rng.randint(0, spare), value[1], _LONGEST)
                return "".join(spell(value[2]) for _ in range(times))
        return ""

    return spell(_compiled(expression)[2])


def _members(items: Any) -> str:
    listed = ""
    for operation, value in items:
        if str(operation) == "LITERAL":
            listed += chr(value)
        elif str(operation) == "RANGE":
            listed += "".join(map(chr, range(value[0], min(value[1], value[0] + 60) + 1)))
        elif str(operation) == "CATEGORY":
            listed += "".join(re.findall(_CATEGORIES[str(value).removeprefix("CATEGORY_")], _ALPHABET))
    return "".join(each for each in _ALPHABET if each not in listed) if str(items[0][0]) == "NEGATE" else listed
