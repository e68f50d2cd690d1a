"""Reads what stands before a routine's body."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from engine.options import Dialect
from engine.sql.catalog import Catalog
from engine.sql.classify import Opening
from engine.sql.cursor import Cursor, span_of, split_at_commas
from engine.sql.do_blocks import string_content
from engine.sql.module import Parameter, Routine, ScriptStatement
from engine.sql.session import DEFAULT_SEARCH_PATH, setting_values, user_schemas
from engine.sql.source import Span, Untranslatable
from engine.sql.tokens import Token, TokenKind, iter_tokens
from engine.sql.type_names import UndefinedType, name_or_string, parse_type
from engine.sql.types import VOID, Kind, SqlType, array_of

Mode = Literal["in", "out", "inout", "variadic", "table"]

_MODES: dict[str, Mode] = {"IN": "in", "OUT": "out", "INOUT": "inout", "VARIADIC": "variadic"}
_KINDS: dict[str, Literal["procedure", "function", "trigger"]] = {"PROCEDURE": "procedure", "TRIGGER": "trigger"}
_EVENTS = ("INSERT", "UPDATE", "DELETE", "TRUNCATE")
_MYSQL_IDLE = (
    *("LANGUAGE SQL", "DETERMINISTIC", "NOT DETERMINISTIC"),
    *("CONTAINS SQL", "NO SQL", "READS SQL DATA", "MODIFIES SQL DATA"),
)
_POSTGRES_IDLE = ("IMMUTABLE", "STABLE", "VOLATILE", "NOT", "LEAKPROOF", "WINDOW", "EXTERNAL", "RESTRICT")


def cursor_after_opening(
    statement: ScriptStatement, opening: Opening, dialect: Dialect
) -> tuple[Cursor, Untranslatable | None]:
    """A cursor over as much as can be cut into tokens, and the fault that stopped it."""
    tokens: list[Token] = []
    fault = None
    try:
        tokens.extend(iter_tokens(statement.span, dialect, statement.sql_mode or frozenset()))
    except Untranslatable as error:
        fault = error
    cursor = Cursor(tokens, dialect)
    cursor.index = len(opening.words)
    return cursor, fault


def read_routine(statement: ScriptStatement, opening: Opening, catalog: Catalog) -> Routine:
    """The routine that a CREATE defines, with `problem` set if need be. Its id is its bare name."""
    cursor, fault = cursor_after_opening(statement, opening, catalog.dialect)
    path = statement.search_path
    unnamed = f"unnamed_line_{statement.span.line}"
    kind = _KINDS.get(opening.object, "function")
    routine = Routine(unnamed, unnamed, catalog.schema_for((unnamed,), path), kind, statement, search_path=path)
    try:
        cursor.accept("IF", "NOT", "EXISTS")
        name = cursor.qualified_name()
        routine.id = routine.name = name[-1]
        routine.schema = catalog.schema_for(name, path)
        if catalog.dialect is Dialect.MYSQL:
            routine.search_path = (routine.schema,)
        else:
            routine.search_path = tuple(dict.fromkeys(path + DEFAULT_SEARCH_PATH))
        HeaderReader(cursor, catalog, routine.search_path).read(routine)
    except Untranslatable as error:
        routine.problem = error
    routine.problem = fault or routine.problem
    return routine


class HeaderReader:
    def __init__(self, cursor: Cursor, catalog: Catalog, search_path: Sequence[str]) -> None:
        self.cursor = cursor
        self.catalog = catalog
        self.search_path = search_path
        self.is_mysql = catalog.dialect is Dialect.MYSQL

    def read(self, routine: Routine) -> None:
        if routine.kind == "trigger":
            self._trigger(routine)
        elif self.is_mysql:
            self._mysql_routine(routine)
        else:
            self._postgres_routine(routine)

    def parameters(self, mode: Mode = "in") -> list[Parameter]:
        span = self.cursor.peek().span
        items = split_at_commas(self.cursor.parenthesized())
        if not all(items):
            raise Untranslatable(span, "the parameter list has a comma too many")
        return [self._parameter(Cursor(item, self.cursor.dialect), mode) for item in items]

    def option(self, routine: Routine) -> bool:
        """Take one characteristic, as CREATE and ALTER both write it."""
        return self._mysql_option(routine) if self.is_mysql else self._postgres_option(routine)

    def _parameter(self, cursor: Cursor, mode: Mode) -> Parameter:
        mode = _mode(cursor) or mode
        name = None
        if self.is_mysql or mode == "table" or not self._is_bare_type(cursor):
            name = cursor.name()
            mode = (None if self.is_mysql else _mode(cursor)) or mode
        type_ = self._type(cursor)
        default = None
        if cursor.accept_any("DEFAULT", "="):
            default = self._rest(cursor, "a default")
        elif not cursor.at_end:
            raise cursor.error("a comma or )")
        return Parameter(name, type_, mode, default)

    def _is_bare_type(self, cursor: Cursor) -> bool:
        start = cursor.index
        with suppress(UndefinedType):
            parse_type(cursor, self.catalog, self.search_path)
        is_bare = cursor.at_end or cursor.peek().key in ("DEFAULT", "=")
        cursor.index = start
        return is_bare

    def _type(self, cursor: Cursor) -> SqlType:
        type_ = parse_type(cursor, self.catalog, self.search_path, variable=True)
        return type_ if self.is_mysql else self._without_sizes(type_)

    def _without_sizes(self, type_: SqlType) -> SqlType:
        """PostgreSQL discards the sizes of parameters and results, unless a domain holds them."""
        if type_.domain or any(type_ is own for own in self.catalog.types.values()):
            return type_
        if type_.element:
            return array_of(self._without_sizes(type_.element))
        name = "interval" if type_.kind is Kind.INTERVAL else type_.name
        is_char = type_.kind is Kind.TEXT and name == "char"
        return replace(
            type_, name="bpchar" if is_char else name, precision=None, scale=None, length=None, collation=None
        )

    def _rest(self, cursor: Cursor, expected: str) -> Span:
        if cursor.at_end:
            raise cursor.error(expected)
        tokens, cursor.index = cursor.tokens[cursor.index : -1], len(cursor.tokens) - 1
        return span_of(tokens)

    def _mysql_routine(self, routine: Routine) -> None:
        cursor = self.cursor
        if cursor.at("RETURNS") and cursor.peek(2).key == "SONAME":
            raise Untranslatable(cursor.peek().span, "it is loaded from a library, and has no SQL body")
        routine.parameters = self.parameters()
        routine.security_definer = True
        if routine.kind == "function":
            cursor.expect("RETURNS")
            routine.returns = self._type(cursor)
        while self.option(routine):
            pass
        routine.body = self._rest(cursor, "the routine's body")

    def _mysql_option(self, routine: Routine) -> bool:
        cursor = self.cursor
        if cursor.at("COMMENT") and cursor.peek(1).kind is TokenKind.STRING:
            cursor.next()
            routine.comment = cursor.string() or None
        elif cursor.accept("SQL", "SECURITY"):
            routine.security_definer = cursor.next().key == "DEFINER"
        else:
            return any(cursor.accept(*phrase.split()) for phrase in _MYSQL_IDLE)
        return True

    def _postgres_routine(self, routine: Routine) -> None:
        cursor = self.cursor
        routine.parameters = self.parameters()
        if cursor.accept("RETURNS", "TABLE"):
            routine.parameters += self.parameters("table")
            routine.returns_set = True
        elif not cursor.at("RETURNS", "NULL") and cursor.accept("RETURNS"):
            routine.returns_set = cursor.accept("SETOF")
            routine.returns = self._type(cursor)
        if routine.returns.kind is Kind.OTHER and routine.returns.name in ("trigger", "event_trigger"):
            routine.kind = "trigger"
        if any(parameter.mode in ("out", "inout") for parameter in routine.parameters):
            routine.returns = VOID
        while not cursor.at_end:
            if cursor.accept("LANGUAGE"):
                routine.language = name_or_string(cursor).lower()
            elif cursor.accept("AS"):
                routine.body = self._quoted_body()
            elif cursor.at("RETURN") or cursor.at("BEGIN", "ATOMIC"):
                routine.body = self._rest(cursor, "the routine's body")
            elif not self.option(routine):
                raise cursor.error("an option of the routine, or its body")
        if routine.body is None:
            raise cursor.error("the routine's body")

    def _quoted_body(self) -> Span:
        cursor = self.cursor
        first, text = cursor.peek(), cursor.string()
        # A string in single quotes may go on in the next line.
        while first.span.text.endswith("'") and cursor.peek().kind is TokenKind.STRING:
            text += cursor.string()
        if cursor.accept(","):
            cursor.string()
        return string_content(replace(first, value=text))

    def _postgres_option(self, routine: Routine) -> bool:
        cursor = self.cursor
        if cursor.accept("STRICT") or cursor.accept("RETURNS", "NULL", "ON", "NULL", "INPUT"):
            routine.strict = True
        elif cursor.accept("CALLED", "ON", "NULL", "INPUT"):
            routine.strict = False
        elif cursor.accept("SECURITY"):
            routine.security_definer = cursor.next().key == "DEFINER"
        elif cursor.accept_any("PARALLEL", "COST", "ROWS"):
            cursor.next()
        elif cursor.accept("SUPPORT"):
            cursor.qualified_name()
        elif cursor.accept("SET"):
            self._setting(routine)
        elif cursor.accept("RESET"):
            self._reset(routine, None if cursor.accept("ALL") else ".".join(cursor.qualified_name()).lower())
        else:
            return bool(cursor.accept_any(*_POSTGRES_IDLE))
        return True

    def _setting(self, routine: Routine) -> None:
        cursor = self.cursor
        name = "timezone" if cursor.accept("TIME", "ZONE") else ".".join(cursor.qualified_name()).lower()
        if cursor.accept("FROM", "CURRENT"):
            values = tuple(self.search_path) if name == "search_path" else ("from current",)
        else:
            cursor.accept_any("TO", "=")
            if cursor.accept("DEFAULT"):
                self._reset(routine, name)
                return
            start = cursor.index
            while cursor.next().key in ("-", "+") or cursor.accept(","):
                pass
            values = setting_values(cursor.tokens[start : cursor.index])
        routine.settings[name] = ", ".join(values)
        if name == "search_path":
            routine.search_path = user_schemas(values)

    def _reset(self, routine: Routine, name: str | None) -> None:
        routine.settings = {other: value for other, value in routine.settings.items() if name not in (None, other)}
        if "search_path" not in routine.settings:
            routine.search_path = tuple(dict.fromkeys(routine.statement.search_path + DEFAULT_SEARCH_PATH))

    def _trigger(self, routine: Routine) -> None:
        cursor = self.cursor
        routine.trigger_events = tuple(token.key for token in cursor.until(("ON",)) if token.key in _EVENTS)
        cursor.expect("ON")
        routine.trigger_table = cursor.qualified_name()
        if self.is_mysql:
            cursor.expect("FOR", "EACH", "ROW")
            if cursor.accept_any("FOLLOWS", "PRECEDES"):
                name_or_string(cursor)
            routine.body = self._rest(cursor, "the trigger's body")
            return
        table = self.catalog.table(routine.trigger_table, self.search_path)
        routine.schema = table.schema if table else self.catalog.schema_for(routine.trigger_table, self.search_path)
        cursor.until(("EXECUTE",))
        cursor.expect("EXECUTE")
        cursor.accept_any("FUNCTION", "PROCEDURE")
        routine.trigger_function = cursor.qualified_name()


def _mode(cursor: Cursor) -> Mode | None:
    if cursor.accept("IN", "OUT"):
        return "inout"
    word = cursor.accept_any(*_MODES)
    return _MODES[word] if word else None
