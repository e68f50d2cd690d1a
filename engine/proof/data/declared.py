"""What the scripts demand of rows beyond the catalog: the CHECKs of domains, partitions and unique expressions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

from engine.options import Dialect
from engine.sql.catalog import Catalog, QualifiedName, Table
from engine.sql.cursor import Cursor, name_of, span_of, split_at_commas
from engine.sql.module import ScriptStatement
from engine.sql.source import Untranslatable
from engine.sql.tokens import Token, tokenize

_OF_INTEREST = re.compile(r"DOMAIN|PARTITION|UNIQUE\s+INDEX", re.IGNORECASE)


class Declared:
    def __init__(self, catalog: Catalog, statements: Iterable[ScriptStatement]) -> None:
        self._catalog = catalog
        self._domains: dict[str, list[Sequence[Token]]] = defaultdict(list)
        self._bases: dict[str, str] = {}
        self._bounds: dict[QualifiedName, Sequence[Token]] = {}
        # The columns under each unique index on expressions, such as lower(name).
        self.unique_expressions: list[tuple[Table, tuple[str, ...]]] = []
        for statement in statements if catalog.dialect is Dialect.POSTGRES else ():
            if statement.kind == "schema" and _OF_INTEREST.search(statement.span.text):
                with suppress(Untranslatable):
                    self._read(tokenize(statement.span, catalog.dialect), statement.search_path)

    def domain_checks(self, domain: str, column: str) -> list[str]:
        """As conditions on a column, whose name is given in quotes."""
        names = [domain]
        while (base := self._bases.get(names[-1])) and base not in names:
            names.append(base)
        checks = (check for name in names for check in self._domains.get(name, ()))
        return [" ".join(column if token.key == "VALUE" else token.span.text for token in check) for check in checks]

    def bound(self, partition: Table) -> str | None:
        """The condition on the rows of a PostgreSQL partition. None for a default or a hash partition."""
        parent = self._catalog.tables.get(partition.parent) if partition.parent else None
        bound = self._bounds.get((partition.schema, partition.name))
        scheme = self._scheme(parent) if parent else None
        if not bound or not scheme:
            return None
        key, cursor = scheme[0], Cursor(bound, self._catalog.dialect)
        if cursor.accept("IN"):
            return f"{key} IN ({span_of(cursor.parenthesized()).text})"
        tests = []
        for word, operator in (("FROM", ">="), ("TO", "<")):
            if cursor.accept(word) and (value := _first(cursor)).upper() not in ("MINVALUE", "MAXVALUE"):
                tests.append(f"{key} {operator} {value}")
        return " AND ".join(tests) or None

    def mysql_bound(self, table: Table) -> str | None:
        """The condition under which some partition of a MySQL table takes a row."""
        if not (scheme := self._scheme(table)):
            return None
        key, rest = scheme
        listed, limit = [], None
        for index, token in enumerate(rest):
            cursor = Cursor(rest[index:], Dialect.MYSQL)
            if token.key == "MAXVALUE":
                return None
            if cursor.accept("VALUES", "IN"):
                listed.append(span_of(cursor.parenthesized()).text)
            elif cursor.accept("VALUES", "LESS", "THAN") and cursor.at("("):
                limit = _first(cursor)
        return f"{key} IN ({', '.join(listed)})" if listed else limit and f"{key} < {limit}"

    def _scheme(self, table: Table) -> tuple[str, Sequence[Token]] | None:
        """The first expression of PARTITION BY, and the tokens after the list."""
        if "PARTITION" not in table.span.text.upper() or table.query:
            return None
        tokens = tokenize(table.span, self._catalog.dialect)
        for index, (token, following) in enumerate(pairwise(tokens)):
            if (token.key, following.key) == ("PARTITION", "BY") and tokens[index + 2].key in ("RANGE", "LIST"):
                cursor = Cursor(tokens[index:], self._catalog.dialect)
                cursor.until(("(",))
                return f"({_first(cursor)})", cursor.tokens[cursor.index :]
        return None

    def _read(self, tokens: Sequence[Token], search_path: Sequence[str]) -> None:
        catalog = self._catalog
        cursor = Cursor(tokens, catalog.dialect)
        if cursor.accept("CREATE", "DOMAIN") or cursor.accept("ALTER", "DOMAIN"):
            type_ = catalog.find(catalog.types, cursor.qualified_name(), search_path)
            if type_ and type_.domain:
                self._read_domain(type_.domain, cursor, search_path)
            return
        if cursor.accept("CREATE", "UNIQUE", "INDEX"):
            self._read_index(cursor, search_path)
            return
        creates = cursor.at("CREATE")
        cursor.until(("TABLE",) if creates else ("PARTITION",))
        cursor.next()
        cursor.accept("IF", "NOT", "EXISTS")
        table = catalog.table(cursor.qualified_name(), search_path)
        cursor.until(("FOR",))
        if table and cursor.accept("FOR", "VALUES"):
            self._bounds[table.schema, table.name] = cursor.tokens[cursor.index :]

    def _read_index(self, cursor: Cursor, search_path: Sequence[str]) -> None:
        cursor.until(("ON",))
        cursor.expect("ON")
        cursor.accept("ONLY")
        table = self._catalog.table(cursor.qualified_name(), search_path)
        cursor.until(("(",))
        names = {name_of(token, cursor.dialect) for token in cursor.parenthesized() if token.is_name}
        cursor.until(("WHERE",))
        if table and cursor.at_end and (columns := tuple(each.name for each in table.columns if each.name in names)):
            self.unique_expressions.append((table, columns))

    def _read_domain(self, domain: str, cursor: Cursor, search_path: Sequence[str]) -> None:
        if cursor.tokens[0].key == "CREATE":
            cursor.accept("AS")
            base = self._catalog.find(self._catalog.types, cursor.qualified_name(), search_path)
            if base and base.domain:
                self._bases[domain] = base.domain
        cursor.until(("CHECK",))
        while cursor.accept("CHECK"):
            self._domains[domain].append(cursor.parenthesized())
            cursor.until(("CHECK",))


def _first(cursor: Cursor) -> str:
    return span_of(split_at_commas(cursor.parenthesized())[0]).text
