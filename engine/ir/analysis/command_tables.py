"""Finds the tables that DDL and the like name."""

from collections.abc import Sequence

from engine.sql.select_list import find_keyword, outermost
from engine.sql.tokens import Token

_MODIFIERS = frozenset(
    "TEMPORARY TEMP LOCAL GLOBAL UNLOGGED NO_WRITE_TO_BINLOG UNIQUE FULLTEXT SPATIAL MATERIALIZED".split()
)
_BEFORE_NAME = frozenset("TABLE TABLES VIEW IF NOT EXISTS ONLY CONCURRENTLY".split())
_OF_LISTS = frozenset("DROP TRUNCATE LOCK ANALYZE OPTIMIZE CHECK CHECKSUM REPAIR REFRESH RENAME".split())
_NEED_NO_NOUN = ("TRUNCATE", "LOCK", "ANALYZE")


def command_tables(tokens: Sequence[Token]) -> list[int] | None:
    """The indexes of the names that stand without a database or schema. None for a command that is not known here."""
    keys = [*(token.key for token in tokens), "", ""]
    starts = _starts(tokens, keys)
    if starts is None:
        return None
    return [index for index in starts if index < len(tokens) and tokens[index].is_name and keys[index + 1] != "."]


def _starts(tokens: Sequence[Token], keys: Sequence[str]) -> list[int] | None:
    def past(words: frozenset[str], index: int) -> int:
        return past(words, index + 1) if keys[index] in words else index

    verb, noun = keys[0], keys[past(_MODIFIERS, 1)]
    first = past(_BEFORE_NAME, past(_MODIFIERS, 1))
    later = list(outermost(tokens, first))
    if noun == "INDEX":
        on = find_keyword(tokens, ("ON",))
        return None if on is None else [past(_BEFORE_NAME, on + 1)]
    if verb in _OF_LISTS and (noun in ("TABLE", "TABLES", "VIEW") or verb in _NEED_NO_NOUN):
        if "HISTOGRAM" in keys:
            return [first]
        return [first, *(past(_BEFORE_NAME, index + 1) for index in later if keys[index] in (",", "TO"))]
    if (verb, noun) == ("CREATE", "TABLE"):
        after = first + (3 if keys[first + 1] == "." else 1)
        after += keys[after] == "("
        return [first, *[after + 1] * (keys[after] == "LIKE")]
    if (verb, noun) == ("ALTER", "TABLE"):
        # MySQL moves a renamed table to the connection's database.
        renames = (index + 1 for index in later if keys[index] == "RENAME")
        targets = [at + (keys[at] in ("TO", "AS")) for at in renames if keys[at] not in ("COLUMN", "INDEX", "KEY")]
        return [first, *targets, *(index + 2 for index in later if keys[index : index + 2] == ["WITH", "TABLE"])]
    return None
