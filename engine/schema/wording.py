"""Turns a person's words into SQL that can mean nothing else."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from engine.errors import InputError
from engine.options import Dialect
from engine.sql import expression_tree as tree
from engine.sql.cursor import Cursor
from engine.sql.expression_parser import Grammar, parse_expression
from engine.sql.source import SourceFile, Untranslatable
from engine.sql.tokens import Token, TokenKind, tokenize
from engine.sql.type_names import parse_type
from engine.sql.types import Kind, SqlType

MAX_SQL_LENGTH = 20_000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_UNFIT_FOR_A_NAME = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "'": "''"})
_MYSQL_NOW = r"(?i:(?:CURRENT_TIMESTAMP|LOCALTIME|LOCALTIMESTAMP)(?:\((\d?)\))?|NOW\((\d?)\))"
_VARIABLES = (TokenKind.VARIABLE, TokenKind.POSITIONAL)
_NOT_FOR_A_COLUMN = ("record", "void", "trigger", "event_trigger", "cstring", "internal")
# The longest char, and the longest varchar in utf8mb4; the most digits of a decimal.
_LIMITS = {Dialect.MYSQL: (255, 16_383, 65), Dialect.POSTGRES: (10_485_760, 10_485_760, 1000)}


@contextmanager
def field(path: str) -> Iterator[None]:
    """Names the field in whatever is wrong with it."""
    try:
        yield
    except Untranslatable as fault:
        raise InputError(f"{path}: {fault.reason}.") from None
    except InputError as fault:
        raise InputError(f"{path}: {fault}") from None


class Wording:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.is_mysql = grammar.dialect is Dialect.MYSQL

    def name(self, *parts: str) -> str:
        quote = "`" if self.is_mysql else '"'
        return ".".join(quote + part.replace(quote, quote * 2) + quote for part in parts if part)

    def names(self, names: Iterable[str]) -> str:
        return f"({', '.join(map(self.name, names))})"

    def string(self, text: str) -> str:
        if "NO_BACKSLASH_ESCAPES" in self.grammar.sql_mode or not re.search(r"[\\\n\r]", text):
            return "'" + text.replace("'", "''") + "'"
        return f"{'' if self.is_mysql else 'E'}'{text.translate(_ESCAPES)}'"

    def default(self, expression: str) -> str:
        """Anything but a constant is put in brackets, where no word of it can pass for another attribute."""
        tokens = self.tokens(expression)
        unsigned = tokens[tokens[0].key in ("-", "+") :]
        is_constant = len(unsigned) == 1 and (not unsigned[0].is_name or unsigned[0].key in ("TRUE", "FALSE"))
        if self.is_mysql:
            is_plain = self.digits_of_now(expression) is not None
        else:
            is_plain = len(tokens) == 1 or tokens[0].key == "NEXTVAL"
        return expression if is_constant or is_plain or self.bare(expression) != expression else f"({expression})"

    def bare(self, expression: str) -> str:
        """Without the brackets around the whole."""
        source = SourceFile("", expression).whole()
        cursor = Cursor(tokenize(source, self.grammar.dialect, self.grammar.sql_mode), self.grammar.dialect)
        if cursor.at("(") and cursor.parenthesized() and cursor.at_end:
            return self.bare(expression.strip()[1:-1].strip())
        return expression

    def digits_of_now(self, expression: str) -> int | None:
        match = re.fullmatch(_MYSQL_NOW, expression)
        return int(match[1] or match[2] or 0) if match else None

    def check_name(self, name: str) -> None:
        too_long = len(name) > 64 if self.is_mysql else len(name.encode(errors="replace")) > 63
        unfit_for_mysql = name.endswith(" ") or any(letter > "\uffff" for letter in name)
        if not name or too_long or _UNFIT_FOR_A_NAME.search(name) or (self.is_mysql and unfit_for_mysql):
            raise InputError(f"the server does not take {name[:80]!r} as a name.")

    def check_text(self, text: str, longest: int) -> None:
        if _UNSTORABLE.search(text):
            raise InputError("it holds a character that the server cannot store.")
        if len(text) > longest:
            raise InputError(f"it is longer than {longest} characters.")

    def tokens(self, text: str) -> list[Token]:
        self.check_text(text, MAX_SQL_LENGTH)
        *tokens, end = tokenize(SourceFile("", text).whole(), self.grammar.dialect, self.grammar.sql_mode)
        if not tokens:
            raise InputError("it is empty.")
        gaps = [text[one.span.end : other.span.start] for one, other in pairwise([*tokens, end])]
        if "".join([text[: tokens[0].span.start], *gaps]).strip():
            raise InputError("it may hold no comment.")
        if any(token.key in (";", "\\") for token in tokens):
            raise InputError("it may hold no semicolon or client command.")
        return tokens

    def expression(self, text: str, columns: Iterable[str]) -> str:
        """On one line, so that no part of it can open a statement."""
        tokens = self.tokens(text)
        node = parse_expression(tokens, self.grammar)
        is_bits = len(tokens) == 1 and tokens[0].kind in (TokenKind.BITS, TokenKind.HEX)
        is_unread = isinstance(node, tree.Foreign) and not node.operands and not is_bits
        if is_unread or any(token.key in ("SELECT", "TABLE") or token.kind in _VARIABLES for token in tokens):
            raise InputError("it must be one expression, with no query or variable.")
        fold = self.grammar.catalog.fold
        known = set(map(fold, columns))
        for part in node.walk():
            if isinstance(part, tree.Subquery | tree.QueryTest) or (part is node and isinstance(part, tree.RowOf)):
                raise InputError("it must be one expression, with no query or variable.")
            if isinstance(part, tree.Name) and fold(part.parts[-1]) not in known:
                raise InputError(f"{part.parts[-1]} is no column that it may use. A string needs single quotes.")
        return one_line(tokens)

    def type(self, text: str, collation: str | None) -> tuple[str, SqlType]:
        """`collation` is the table's own."""
        tokens = self.tokens(text)
        cursor = Cursor(tokens, self.grammar.dialect)
        type_ = parse_type(cursor, self.grammar.catalog, self.grammar.search_path, collation=collation)
        if not cursor.at_end or any(token.key == "%" for token in tokens):
            raise InputError("it must be one type, and nothing else.")
        if type_.labels and self.is_mysql:
            labels = Cursor(tokens[1:], self.grammar.dialect).parenthesized()
            if any(label.kind is not TokenKind.STRING for label in labels[::2]) or len(labels) % 2 == 0:
                raise InputError("its labels must be strings.")
        if not self._is_storable(type_.element or type_):
            raise InputError(f"the server has no column of type {one_line(tokens)[:80]}.")
        return one_line(tokens), type_

    def _is_storable(self, type_: SqlType) -> bool:
        char, varchar, digits = _LIMITS[self.grammar.dialect]
        if type_.kind is Kind.UNKNOWN or type_.name in _NOT_FOR_A_COLUMN:
            return False
        if self.is_mysql and type_.name in ("enum", "set"):
            return bool(type_.labels)
        if type_.name in ("char", "binary", "varchar", "varbinary"):
            longest = {"varchar": varchar, "varbinary": 65_532}.get(type_.name, char)
            return not self.is_mysql if type_.length is None else (not self.is_mysql) <= type_.length <= longest
        if type_.kind is Kind.DECIMAL and type_.precision is not None:
            scale_fits = not self.is_mysql or 0 <= (type_.scale or 0) <= min(type_.precision, 30)
            return 1 <= type_.precision <= digits and scale_fits
        return type_.kind not in (Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ) or 0 <= (type_.scale or 0) <= 6


def one_line(tokens: Sequence[Token]) -> str:
    """Without comments, and with one blank wherever there was any gap."""
    rest = (" " * (one.span.end < other.span.start) + other.span.text for one, other in pairwise(tokens))
    return tokens[0].span.text + "".join(rest)
