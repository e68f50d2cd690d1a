"""The names that several PostgreSQL schemas define, so that a search path decides what they mean."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from engine.sql.cursor import Cursor
from engine.sql.module import Module
from engine.sql.source import Untranslatable
from engine.sql.tokens import tokenize


class Namesakes:
    def __init__(self, module: Module) -> None:
        # Tables, views and sequences share one set of names.
        self._relations: dict[str, set[str]] = defaultdict(set)
        self._functions: dict[str, set[str]] = defaultdict(set)
        for schema, name in module.catalog.tables:
            self._relations[name].add(schema)
        for routine in module.routines:
            self._functions[routine.name].add(routine.schema)
        for statement in module.statements:
            if statement.kind == "schema" and "SEQUENCE" in statement.span.text[:100].upper():
                with suppress(Untranslatable):
                    cursor = Cursor(tokenize(statement.span, module.dialect), module.dialect)
                    if cursor.accept("CREATE", "SEQUENCE"):
                        cursor.accept("IF", "NOT", "EXISTS")
                        schema, name = module.catalog.key_for(cursor.qualified_name(), statement.search_path)
                        self._relations[name].add(schema)

    def schema_of(self, relation: str, search_path: Sequence[str]) -> str | None:
        """Where this path finds it. None if every path would find the same one."""
        schemas = self._relations.get(relation, set())
        return next((each for each in search_path if each in schemas), None) if len(schemas) > 1 else None

    def has_function(self, name: str) -> bool:
        return len(self._functions.get(name, ())) > 1
