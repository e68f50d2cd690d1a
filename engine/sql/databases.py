"""The MySQL databases of a module. The application connects to the main one."""

import re
from collections import Counter

from engine.sql.module import Module

_SERVERS_OWN = {"", "mysql", "sys", "information_schema", "performance_schema"}
_QUALIFIED = re.compile(r"(?<![\w$-])`?([\w$-]+)`?\.`?([\w$]+)")
_QUALIFIED_TABLE = re.compile(rf"\b(?:from|join|into|update)[\s(]+{_QUALIFIED.pattern}")


class DatabaseNames:
    """A database keeps its name if it has tables or the SQL writes that name. Any other stands for the main one."""

    def __init__(self, module: Module) -> None:
        tables = module.catalog.tables
        code = "\n".join(s.span.text[: 200 if s.kind == "data" else None] for s in module.statements).lower()
        qualifiers = {match[1] for match in _QUALIFIED.finditer(code)}
        named = [routine.schema.lower() for routine in module.routines]
        named += [name.lower() for statement in module.statements for name in statement.search_path]
        owners = Counter(schema for schema, _ in tables)
        # A dump made without --databases names its database only where a view or a routine qualifies a table.
        implied = Counter(schema for schema, table in _QUALIFIED_TABLE.findall(code) if ("", table) in tables)
        real = [*dict(owners.most_common()), *dict(implied.most_common(1)), *(n for n in named if n in qualifiers)]
        self.all = [name for name in dict.fromkeys(real) if name not in _SERVERS_OWN] or ["app"]
        self.main = self.all[0]

    def __call__(self, name: str) -> str:
        return name.lower() if name.lower() in self.all else self.main

    def other(self, name: str) -> str | None:
        """The name as it is spelled, unless it stands for the main database."""
        return None if self(name) == self.main else name
