"""The body of a PL/pgSQL or LANGUAGE sql routine."""

from collections.abc import Sequence

from engine.sql import expression_tree as expr
from engine.sql import statement_tree as tree
from engine.sql.body_parser import BodyParser
from engine.sql.cursor import Cursor, span_of, split_at_commas, synthetic
from engine.sql.source import Untranslatable
from engine.sql.tokens import Token, TokenKind

_SQL_STARTS = frozenset(
    """
    SELECT WITH ( TABLE VALUES INSERT UPDATE DELETE MERGE CREATE DROP ALTER TRUNCATE LOCK SET RESET REFRESH ANALYZE
    NOTIFY COMMENT GRANT REVOKE REINDEX DISCARD
    """.split()
)
_RAISE_LEVELS = ("DEBUG", "LOG", "INFO", "NOTICE", "WARNING", "EXCEPTION")


class PostgresBodyParser(BodyParser):
    ELSE_IF = ("ELSIF", "ELSEIF")

    def options(self) -> dict[str, str]:
        """The `#name value` lines before the first block."""
        found = {}
        while self.cursor.accept("#"):
            name = self.cursor.name()
            found[name] = self.cursor.name()
        return found

    def sql_function_body(self) -> list[tree.Statement]:
        cursor = self.cursor
        atomic = cursor.accept("BEGIN", "ATOMIC")
        statements = []
        while not cursor.at_end and not (atomic and cursor.at("END")):
            if not cursor.accept(";"):
                statements.append(self.statement())
        return statements

    def bare_statement(self) -> tree.Statement:
        cursor = self.cursor
        label = None
        if cursor.accept("<<"):
            label = cursor.name()
            cursor.expect(">>")
        if self._at_assignment():
            target = self.target()
            self.equals()
            return tree.Assign([(target, self.expression())])
        match cursor.peek().key:
            case "DECLARE" | "BEGIN":
                return self._block(label)
            case "LOOP" | "WHILE":
                condition = self.expression("LOOP") if cursor.accept("WHILE") else None
                return tree.Loop(label, self._loop_body(label), while_true=condition)
            case "FOR" | "FOREACH":
                return self._for(label)
            case "IF":
                return self.if_statement()
            case "CASE":
                return self.case_statement()
            case "CALL":
                return self.call_statement()
            case key if key in _SQL_STARTS:
                return self.sql_statement()
        return self._simple()

    def _at_assignment(self) -> bool:
        cursor = self.cursor
        follower = cursor.peek(1).key
        return follower in (":=", "=", "[") or (follower == "." and cursor.peek(2).is_name)

    def _simple(self) -> tree.Statement:
        cursor = self.cursor
        first = cursor.next()
        match first.key:
            case "NULL":
                return tree.Nothing()
            case "EXIT" | "CONTINUE":
                label = cursor.name() if cursor.peek().is_name and not cursor.at("WHEN") else None
                return tree.Jump(first.key == "EXIT", label, self.expression() if cursor.accept("WHEN") else None)
            case "RETURN" if cursor.accept("QUERY"):
                return tree.ReturnQuery(self._query())
            case "RETURN":
                kind = tree.ReturnNext if cursor.accept("NEXT") else tree.Return
                return kind(None if cursor.at(";") else self.expression())
            case "RAISE":
                return self._raise()
            case "ASSERT":
                return tree.Assert(self.expression(","), self.expression() if cursor.accept(",") else None)
            case "PERFORM":
                opening = synthetic("SELECT TRUE" if cursor.at("FROM") else "SELECT", first.span)
                return tree.Sql(tree.StaticQuery([*opening, *cursor.until((";",))]), discards=True)
            case "EXECUTE":
                return self._execute()
            case "GET":
                stacked = cursor.accept_any("CURRENT", "STACKED") == "STACKED"
                cursor.expect("DIAGNOSTICS")
                return tree.GetDiagnostics(self.diagnostics_items(), stacked)
            case "OPEN":
                return self._open()
            case "FETCH" | "MOVE":
                return self._fetch()
            case "CLOSE":
                return tree.Close(self._cursor_name())
            case "COMMIT" | "ROLLBACK":
                _ = cursor.accept("AND", "CHAIN") or cursor.accept("AND", "NO", "CHAIN")
                return tree.Transaction("commit" if first.key == "COMMIT" else "rollback")
        raise Untranslatable(first.span, f"a statement that starts with {first.span.text[:40]!r} has no translation")

    def _block(self, label: str | None) -> tree.Statement:
        cursor = self.cursor
        declarations = []
        while not cursor.accept("BEGIN"):
            if not cursor.at("DECLARE") or cursor.peek(1).key not in ("BEGIN", "DECLARE"):
                declarations.append(self.terminated(self._declaration))
            else:
                cursor.next()
        body = self.statements("END", "EXCEPTION")
        handlers = []
        if cursor.accept("EXCEPTION"):
            while cursor.at("WHEN"):
                handlers.append(self.terminated(self._handler))
        self.end(label)
        return tree.Block(label, declarations, handlers, body)

    def _handler(self) -> tree.Handler:
        conditions: list[tree.Condition] = []
        while self.cursor.accept_any("OR" if conditions else "WHEN"):
            conditions.append(self._condition())
        self.cursor.expect("THEN")
        handler = tree.Handler(conditions, self.statements("END", "WHEN"))
        if self.cursor.tokens[self.cursor.index - 1].key == "THEN":
            # An empty handler has no semicolon of its own.
            self.cursor.tokens[self.cursor.index : self.cursor.index] = synthetic(";", self.cursor.peek().span)
        return handler

    def _condition(self) -> tree.Condition:
        if self.cursor.accept("SQLSTATE"):
            return tree.Condition("state", self.cursor.string())
        name = self.cursor.name()
        return tree.Condition("exception") if name == "others" else tree.Condition("name", name)

    def _declaration(self) -> tree.Statement:
        cursor = self.cursor
        cursor.accept("DECLARE")
        name = cursor.name()
        if cursor.accept("ALIAS", "FOR"):
            return tree.DeclareAlias(name, self.target())
        _ = cursor.accept("NO", "SCROLL") or cursor.accept("SCROLL")
        if cursor.accept("CURSOR"):
            listed = split_at_commas(cursor.parenthesized()) if cursor.at("(") else []
            if not all(len(tokens) > 1 for tokens in listed) or not cursor.accept_any("FOR", "IS"):
                raise cursor.error("a cursor's parameters, then FOR")
            parameters: list[tuple[str, Sequence[Token]]]
            parameters = [(Cursor(tokens, cursor.dialect).name(), tokens[1:]) for tokens in listed]
            return tree.DeclareCursor(name, self.rest(), parameters)
        cursor.accept("CONSTANT")
        declared = cursor.until(("NOT", "DEFAULT", ":=", "=", ";"))
        if not declared:
            raise cursor.error("a type")
        not_null = cursor.accept("NOT", "NULL")
        default = self.expression() if cursor.accept_any("DEFAULT", ":=", "=") else None
        return tree.DeclareVariable([name], declared, default, not_null)

    def _loop_body(self, label: str | None) -> list[tree.Statement]:
        self.cursor.expect("LOOP")
        body = self.statements("END")
        self.end(label, "LOOP")
        return body

    def _for(self, label: str | None) -> tree.Statement:
        cursor = self.cursor
        over_array = cursor.next().key == "FOREACH"
        targets = self.targets()
        if cursor.at("SLICE"):
            raise Untranslatable(cursor.peek().span, "arrays of more than one dimension have no translation")
        cursor.expect("IN")
        if over_array:
            cursor.expect("ARRAY")
            array = self.expression("LOOP")
            return tree.ForEach(label, self._loop_body(label), targets, array)
        reverse, start = cursor.accept("REVERSE"), cursor.index
        head = self.expression_tokens(("..", "LOOP"))
        if cursor.accept("..") and isinstance(targets[0], expr.Name):
            first, last = self.parse(head), self.expression("BY", "LOOP")
            step = self.expression("LOOP") if cursor.accept("BY") else None
            return tree.ForRange(label, self._loop_body(label), targets[0].parts[0], first, last, step, reverse)
        cursor.index = start
        query: tree.StaticQuery | tree.DynamicQuery | tree.CursorQuery
        if cursor.peek().key in _SQL_STARTS or cursor.at("EXECUTE"):
            query = self._query("LOOP")
        else:
            query = tree.CursorQuery(*self._cursor_with_arguments())
        return tree.ForQuery(label, self._loop_body(label), targets, query)

    def _query(self, *stops: str) -> tree.StaticQuery | tree.DynamicQuery:
        if self.cursor.accept("EXECUTE"):
            text = self.expression("USING", *stops)
            return tree.DynamicQuery(text, self.expressions(*stops) if self.cursor.accept("USING") else [])
        tokens = self.expression_tokens(stops)
        if not tokens:
            raise self.cursor.error("a query")
        return tree.StaticQuery(tokens)

    def _execute(self) -> tree.Statement:
        query = tree.DynamicQuery(self.expression("INTO", "USING"), [])
        statement = tree.Sql(query)
        while clause := self.cursor.accept_any("INTO", "USING"):
            if clause == "USING":
                query.using = self.expressions("INTO")
            else:
                statement.strict = self.cursor.accept("STRICT")
                statement.into = self.targets()
        return statement

    def _raise(self) -> tree.Statement:
        cursor = self.cursor
        statement = tree.Raise(cursor.accept_any(*_RAISE_LEVELS) or "EXCEPTION", None, None, [], [])
        if cursor.peek().kind is TokenKind.STRING:
            statement.pattern = ""
            while cursor.peek().kind is TokenKind.STRING:
                statement.pattern += cursor.string()
            statement.args = self.expressions("USING") if cursor.accept(",") else []
        elif not cursor.at("USING") and not cursor.at(";"):
            statement.condition = self._condition()
        statement.options = self.named_values() if cursor.accept("USING") else []
        return statement

    def _cursor_name(self) -> str:
        return self.cursor.next().value if self.cursor.peek().kind is TokenKind.POSITIONAL else self.cursor.name()

    def _cursor_with_arguments(self) -> tuple[str, Sequence[expr.Node]]:
        start = self.cursor.index
        name = self._cursor_name()
        if not self.cursor.at("("):
            return name, ()
        self.cursor.parenthesized()
        tokens = self.cursor.tokens[start : self.cursor.index]
        call = self.parse(tokens)
        if not isinstance(call, expr.Call):
            raise Untranslatable(span_of(tokens), "the cursor's arguments cannot be read")
        return name, call.args

    def _open(self) -> tree.Statement:
        name, args = self._cursor_with_arguments()
        _ = self.cursor.accept("NO", "SCROLL") or self.cursor.accept("SCROLL")
        return tree.Open(name, args, self._query() if self.cursor.accept("FOR") else None)

    def _fetch(self) -> tree.Statement:
        cursor = self.cursor
        direction, count = "NEXT", None
        if cursor.peek(1).key not in ("INTO", ";"):
            moves = ("NEXT", "PRIOR", "FIRST", "LAST", "ABSOLUTE", "RELATIVE", "FORWARD", "BACKWARD")
            direction = cursor.accept_any(*moves) or "FORWARD"
            if cursor.peek().key not in ("FROM", "IN") and cursor.peek(1).key not in ("INTO", ";"):
                count = self.expression("FROM", "IN")
            cursor.accept_any("FROM", "IN")
        name = self._cursor_name()
        return tree.Fetch(name, self.targets() if cursor.accept("INTO") else [], direction, count)
