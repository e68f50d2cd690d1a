"""Gets sqlglot's tree for a statement, tied back to our own tokens.

The tree is only analysed, never printed. So sqlglot is shown a mask of the statement: the same structure, with
whatever it would rename, reject or misread swapped for something plain.
"""

import logging
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from engine.options import Dialect
from engine.sql.cursor import name_of, span_of, text_of
from engine.sql.source import Untranslatable
from engine.sql.tokens import Token, TokenKind

# It warns of what it gives up on; we refuse those statements ourselves, with file and line.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

# Keywords that sqlglot also lists as functions.
_NOT_FUNCTIONS = frozenset(
    """
    AND OR XOR NOT ANY ALL SOME ARRAY EXISTS CASE LIKE ILIKE REGEXP RLIKE VALUES VALUE IN ROW COLLATE FIRST LAST
    INTERVAL LIST MAP TABLE FILTER
    """.split()
)
_MODIFIERS = ("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE")
_VERBS = ("INSERT", "REPLACE", "UPDATE", "DELETE")
_POSTGRES_OPERATORS = {
    **dict.fromkeys(("~*", "!~", "!~*", "@>", "<@", "&&", "?", "?|", "?&", "@@", "@?", "~~", "~~*", "!~~"), "LIKE"),
    **{"#>>": "->>", "#>": "->", ":=": "=>"},
}
_PLAIN_SYMBOL = re.compile(r"[-+*/%^=<>~&|()\[\],.:]|<=|>=|<>|!=|::|=>|\|\||->>?|<<|>>")


@dataclass(frozen=True)
class QueryTree:
    root: exp.Expr
    tokens: Sequence[Token]
    dialect: Dialect
    _index_at: dict[int, int]

    def index(self, node: exp.Expr) -> int | None:
        """Of the token that an identifier, literal or function name was read from."""
        return self._index_at.get(node.meta.get("start", -1))

    def name(self, node: exp.Expr) -> str:
        index = self.index(node)
        return node.name if index is None else name_of(self.tokens[index], self.dialect)

    def parts(self, node: exp.Column | exp.Table) -> tuple[str, ...]:
        return tuple(self.name(part) for part in node.parts)


def parse_query(tokens: Sequence[Token], dialect: Dialect, variables: Container[str] = ()) -> QueryTree:
    """`variables` are lower-case names that sqlglot must not take for keywords."""
    try:
        return _parse(tokens, dialect, variables)
    except Untranslatable:
        # Such a name may stand as a keyword too, as `first` does in NULLS FIRST.
        return _parse(tokens, dialect, ())


def _parse(tokens: Sequence[Token], dialect: Dialect, variables: Container[str]) -> QueryTree:
    reader = sqlglot.Dialect.get_or_raise(dialect.value)
    functions = reader.parser_class.FUNCTIONS.keys() - reader.parser_class.FUNCTION_PARSERS.keys()
    masks = [_mask(tokens, index, dialect, functions, variables) for index in range(len(tokens))]
    index_at, offset = {}, 0
    for index, mask in enumerate(masks):
        index_at[offset] = index
        offset += len(mask) + 1
    try:
        root = sqlglot.parse_one(" ".join(masks), dialect=reader)
    except ParseError as error:
        column = error.errors[0]["col"] if error.errors else 1
        near = tokens[index_at[max(offset for offset in index_at if offset < max(column, 1))]]
        raise Untranslatable(near.span, f"the SQL cannot be read near {text_of(near)[:40]!r}") from error
    except (SqlglotError, RecursionError) as error:
        raise Untranslatable(span_of(tokens), "the SQL cannot be read") from error
    if root.find(exp.Command):
        raise Untranslatable(span_of(tokens), "the SQL cannot be read")
    return QueryTree(root, tokens, dialect, index_at)


def _mask(
    tokens: Sequence[Token], index: int, dialect: Dialect, functions: Container[str], variables: Container[str]
) -> str:
    token = tokens[index]
    before = tokens[index - 1].key if index else ""
    after = tokens[index + 1].key if index + 1 < len(tokens) else ""
    match token.kind:
        case TokenKind.STRING:
            return "'" + re.sub(r"[^\w $.:-]", " ", token.value) + "'"
        case TokenKind.QUOTED if before in ("::", "AS"):
            return token.span.text.replace("\n", " ")
        case TokenKind.QUOTED | TokenKind.POSITIONAL:
            return "_name"
        case TokenKind.VARIABLE:
            return "@variable"
        case TokenKind.SYMBOL if dialect is Dialect.POSTGRES and not _PLAIN_SYMBOL.fullmatch(token.key):
            is_prefix = token.key in ("@", "|/", "||/", "!!")
            return "~" if is_prefix else _POSTGRES_OPERATORS.get(token.key, "#")
        case TokenKind.WORD if before == "::":
            return token.value
        case TokenKind.WORD:
            return _mask_word(token, before, after, index == 0, functions, variables)
    return token.value.replace("_", "")


def _mask_word(
    token: Token, before: str, after: str, first: bool, functions: Container[str], variables: Container[str]
) -> str:
    key = token.key
    if first:
        return "INSERT" if key == "REPLACE" else key
    if key in _MODIFIERS and before in (*_VERBS, *_MODIFIERS):
        return ""
    if key == "OVERRIDING" or before == "OVERRIDING" or (key == "VALUE" and before in ("SYSTEM", "USER")):
        return ""
    if before == "AS":
        return token.value if token.value.isascii() and not key[0].isdigit() else "_name"
    if after == "(" and (before, key) != ("THEN", "INSERT"):
        # Under a name that it does not know, sqlglot keeps a call's arguments as they stand.
        is_infix = key == "MOD" and (before in ("", ")") or before[0].isalnum()) and before not in ("SELECT", "WHERE")
        return "_name" if key in functions and key not in _NOT_FUNCTIONS and not is_infix else token.value
    if "." in (before, after) or token.value.lower() in variables or not key.isascii() or key[0].isdigit():
        return "_name"
    return token.value
