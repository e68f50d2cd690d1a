"""What has to be known of a whole routine before its first statement can be lowered."""

import itertools
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cached_property
from typing import Literal

from engine.ir.lowering.schema import Schema
from engine.options import Dialect
from engine.sql import expression_tree as expr
from engine.sql import statement_tree as tree
from engine.sql.cursor import Cursor
from engine.sql.expression_parser import Grammar
from engine.sql.gotos import lists_in
from engine.sql.limits import require_length
from engine.sql.module import Routine
from engine.sql.mysql_body import MySqlBodyParser
from engine.sql.oracle.expression_parser import OracleGrammar
from engine.sql.oracle.scopes import Subprogram
from engine.sql.postgres_body import PostgresBodyParser
from engine.sql.source import Span, Untranslatable
from engine.sql.tokens import TokenKind, tokenize

_STATUS_WORDS = {"FOUND": "found", "ROW_COUNT": "row count", "FOUND_ROWS": "found rows"}
_LOGICAL = (expr.Not, expr.Logical, expr.Comparison, expr.Is, expr.Between, expr.In)
_JOINERS = ("||", "concat", "concat_ws", "format", "if", "coalesce", "ifnull", "replace")
_PREFERENCES: dict[str, Literal["variable", "column"]] = {"use_variable": "variable", "use_column": "column"}


class Survey:
    def __init__(self, routine: Routine, schema: Schema) -> None:
        body = readable_body(routine, ("sql", "plpgsql", "plsql"))
        self.routine = routine
        self.grammar = Grammar(schema.catalog, routine.search_path, routine.statement.sql_mode or frozenset())
        self.tokens = tokenize(body, schema.dialect, self.grammar.sql_mode)
        self.prefers: Literal["variable", "column", "neither"] = "variable"
        self.statements = self._parse()
        keys = {token.key for token in self.tokens}
        self.statuses = {status for word, status in _STATUS_WORDS.items() if word in keys}
        if schema.dialect is Dialect.MYSQL:
            self.statuses.discard("found")
        if schema.dialect is Dialect.ORACLE:
            self.statuses = {"row count"} if "SQL" in keys else set()
        self.words = keys
        self.calls = [each.name for each in self.walk() if isinstance(each, tree.Call)]

    def _parse(self) -> list[tree.Statement]:
        if isinstance(self.routine, Subprogram) and self.routine.block:
            self.prefers, self.grammar = "column", OracleGrammar(self.grammar.catalog, self.grammar.search_path)
            return [self.routine.block]
        parser: MySqlBodyParser | PostgresBodyParser
        if self.grammar.dialect is Dialect.MYSQL:
            parser = MySqlBodyParser(self.tokens, self.grammar)
        else:
            parser = PostgresBodyParser(self.tokens, self.grammar)
            if self.routine.language == "sql":
                self.prefers = "column"
                return parser.sql_function_body()
            setting = self.routine.settings.get("plpgsql.variable_conflict", "")
            self.prefers = _PREFERENCES.get(parser.options().get("variable_conflict", setting), "neither")
        statement = parser.statement()
        while parser.cursor.accept(";"):
            pass
        if not parser.cursor.at_end:
            raise parser.cursor.error("the end of the routine")
        return [statement]

    def walk(self) -> Iterator[tree.Statement]:
        return iter(self._all_statements)

    @cached_property
    def _all_statements(self) -> list[tree.Statement]:
        return [each for statement in self.statements for each in statement.walk()]

    @cached_property
    def watches_no_data(self) -> bool:
        conditions = (
            part for statement in self.walk() for part in statement.parts() if isinstance(part, tree.Condition)
        )
        return any(each.kind in ("not found", "warning") or each.value in ("02000", "1329") for each in conditions)

    def created_tables(self) -> Iterator[str]:
        for statement in self.walk():
            if isinstance(statement, tree.Sql) and isinstance(statement.query, tree.StaticQuery):
                cursor = Cursor(statement.query.tokens, self.grammar.dialect)
                if cursor.accept("CREATE") and len(cursor.until(("TABLE",))) < 3 and cursor.accept("TABLE"):
                    cursor.accept("IF", "NOT", "EXISTS")
                    yield from cursor.qualified_name()[-1:] if cursor.peek().is_name else ()

    @cached_property
    def values(self) -> dict[str, list[expr.Node | None]]:
        """What is assigned to each name, in any block; None for what does not come from an expression."""
        values: dict[str, list[expr.Node | None]] = defaultdict(list)
        for statement in self.walk():
            match statement:
                case tree.DeclareVariable(default=expr.Node() as default):
                    for name in statement.names:
                        values[name.lower()].append(default)
                case tree.Assign():
                    for target, value in statement.pairs:
                        values[variable_key(target)].append(value)
            for target in _other_targets(statement):
                values[variable_key(target)].append(None)
        values.pop("", None)
        return dict(values)

    @cached_property
    def set_by_handlers(self) -> set[str]:
        handlers = (statement for statement in self.walk() if isinstance(statement, tree.Handler))
        assignments = (inner for handler in handlers for inner in handler.walk() if isinstance(inner, tree.Assign))
        return {variable_key(target) for assignment in assignments for target, _ in assignment.pairs}

    def holds_truth(self, name: str) -> bool:
        """Whether a variable is only ever given 0, 1 or the outcome of a test."""
        return all(map(_is_truth, self.values.get(name.lower(), [None])))

    @cached_property
    def statement_texts(self) -> set[str]:
        """The variables in which the text of a dynamic statement is put together."""
        parameters = {(parameter.name or "").lower() for parameter in self.routine.parameters}
        pending = [statement.text for statement in self.walk() if isinstance(statement, tree.Prepare)]
        parts = (part for statement in self.walk() for part in statement.parts())
        pending += [part.text for part in parts if isinstance(part, tree.DynamicQuery)]
        found: set[str] = set()
        while pending:
            for piece in text_pieces(pending.pop()):
                key = variable_key(piece)
                values = [value for value in self.values.get(key, [None]) if value]
                is_assigned_plainly = len(values) == len(self.values.get(key, [None]))
                if key not in found and key not in parameters and is_assigned_plainly and self._has_text(key):
                    found.add(key)
                    pending += values
        return found

    def _has_text(self, key: str, seen: frozenset[str] = frozenset()) -> bool:
        """Whether some of the routine's own words come into a variable."""
        pieces = (piece for value in self.values.get(key, ()) if value for piece in text_pieces(value))
        return key not in seen and any(
            isinstance(piece, expr.Value) or self._has_text(variable_key(piece), seen | {key}) for piece in pieces
        )

    def reaching(self, key: str, use: Span) -> list[expr.Node]:
        """The values assigned to a variable that it may still hold, or have been built from, at this place."""
        given = [value for value in self.values.get(key, ()) if value]
        in_handlers = any(key in _assigned_keys(each) for each in self.walk() if isinstance(each, tree.Handler))
        start, end = 0, use.start
        for owner in () if in_handlers else (each for each in self.walk() if _holds(each.span, use)):
            # A later pass of a loop brings what is assigned further down.
            end = max(end, owner.span.end) if isinstance(owner, tree.Loop | tree.ForRange | tree.ForQuery) else end
            for body in (each for each in _bodies(owner) if any(_holds(inner.span, use) for inner in each)):
                for earlier in (each for each in body if isinstance(each, tree.Assign)):
                    for target, value in earlier.pairs:
                        is_fresh = all(variable_key(part) != key for part in value.walk())
                        if variable_key(target) == key and is_fresh and value.span.end <= use.start:
                            start, end = value.span.start, use.start
        return given if in_handlers else [value for value in given if start <= value.span.start < end]

    @cached_property
    def set_before(self) -> dict[Span, set[str]]:
        """By statement, the variables that every way to it has assigned."""
        found: dict[Span, set[str]] = {}

        def after(statements: list[tree.Statement], known: set[str]) -> set[str]:
            for statement in statements:
                found[statement.span] = known
                is_choice = isinstance(statement, tree.Choice)
                ends = [after(body, known) for body in (_bodies if is_choice else lists_in)(statement)]
                known = set.intersection(*ends) if is_choice else known | set(map(variable_key, written_by(statement)))
            return known

        after(self.statements, set())
        return found

    def may_be_unset(self, use: expr.Node) -> bool:
        """Whether this is a variable for a statement's text that some way here leaves NULL."""
        key = variable_key(use)
        if key not in self.statement_texts:
            return False
        declared = (each for each in self.walk() if isinstance(each, tree.DeclareVariable) and each.default)
        if any(key == name.lower() for each in declared for name in each.names):
            return False
        return not any(key in known for span, known in self.set_before.items() if _holds(span, use.span))

    @cached_property
    def reads_messages(self) -> bool:
        diagnostics = (each for each in self.walk() if isinstance(each, tree.GetDiagnostics))
        return any(item == "MESSAGE_TEXT" for each in diagnostics for _, item in each.items)

    @cached_property
    def user_variables_set_by_sql(self) -> set[str]:
        """Those assigned inside a query, whose type cannot be told."""
        in_sql = (
            part.tokens for statement in self.walk() for part in statement.parts() if isinstance(part, tree.StaticQuery)
        )
        pairs = (pair for tokens in in_sql for pair in itertools.pairwise(tokens))
        strings = (token.value.lower() for token in self.tokens if token.kind is TokenKind.STRING)
        in_dynamic_sql = re.findall(r"@[\w$]+", " ".join(strings)) if "PREPARE" in self.words else []
        return {
            *in_dynamic_sql,
            *(
                first.value.lower()
                for first, second in pairs
                if first.kind is TokenKind.VARIABLE and second.key == ":="
            ),
        }


def readable_body(routine: Routine, languages: Container[str]) -> Span:
    if routine.problem:
        raise routine.problem
    if routine.language not in languages or routine.body is None:
        raise Untranslatable(routine.statement.span, f"it is written in {routine.language}, not in SQL")
    require_length(routine.body)
    return routine.body


def _holds(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start < outer.end


def _bodies(statement: tree.Statement) -> list[list[tree.Statement]]:
    if isinstance(statement, tree.Choice):
        return [*(body for _, body in statement.branches), statement.otherwise or []]
    return [getattr(statement, "body", [])]


def _assigned_keys(statement: tree.Statement) -> set[str]:
    return {variable_key(target) for inner in statement.walk() for target in written_by(inner)}


def variable_key(node: expr.Node) -> str:
    if isinstance(node, expr.UserVariable):
        return f"@{node.name}"
    return node.parts[0].lower() if isinstance(node, expr.Name) and len(node.parts) == 1 else ""


def text_pieces(node: expr.Node) -> Iterator[expr.Node]:
    """The strings and variables that an expression joins or chooses among."""
    if isinstance(node, expr.Call) and node.name[-1].lower() in _JOINERS:
        for arg in node.args[node.name[-1].lower() == "if" :]:
            yield from text_pieces(arg)
    elif isinstance(node, expr.Case):
        for result in (*node.results, *filter(None, [node.otherwise])):
            yield from text_pieces(result)
    elif not isinstance(node, expr.Value) or isinstance(node.value, str):
        yield node


def written_by(statement: tree.Statement) -> list[expr.Node]:
    return (
        [target for target, _ in statement.pairs] if isinstance(statement, tree.Assign) else _other_targets(statement)
    )


def _other_targets(statement: tree.Statement) -> list[expr.Node]:
    match statement:
        case tree.Sql():
            return statement.into
        case tree.Fetch() | tree.ForQuery() | tree.ForEach():
            return statement.targets
        case tree.GetDiagnostics():
            return [target for target, _ in statement.items]
        case tree.Call():
            return list(statement.args)
    return []


def _is_truth(node: expr.Node | None) -> bool:
    if isinstance(node, expr.Number):
        return node.text in ("0", "1")
    if isinstance(node, expr.QueryTest):
        return True
    return isinstance(node, _LOGICAL) or (isinstance(node, expr.Value) and isinstance(node.value, bool))
