"""One table in one reading of the scripts: where each thing about it is said, and the edits being gathered."""

from collections.abc import Sequence
from functools import cached_property

from engine.errors import InputError
from engine.schema.edits import Edits
from engine.schema.ownership import Ownership
from engine.schema.reading import Reading
from engine.schema.wording import Wording
from engine.sql.catalog import Aspect, Clause, Column, Table
from engine.sql.classify import opening_of
from engine.sql.cursor import split_at_commas
from engine.sql.expression_parser import Grammar
from engine.sql.module import ScriptStatement
from engine.sql.source import Span
from engine.sql.tokens import Token


class Site:
    def __init__(self, reading: Reading, table: Table) -> None:
        self.reading = reading
        self.table = table
        self.edits = Edits(reading)
        self.creation = reading.statement_at(table.span)
        self.wording = self.wording_at(table.span)

    def wording_at(self, span: Span) -> Wording:
        statement = self.reading.statement_at(span)
        return Wording(Grammar(self.reading.catalog, statement.search_path, statement.sql_mode or frozenset()))

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.reading)

    def statements(self, *verbs: str, of: Table | None = None) -> list[ScriptStatement]:
        """Those about the table, in order; all of them if no verb is given."""
        own = sorted(set(self.ownership.of(of or self.table).statements), key=self.reading.order.__getitem__)
        return [each for each in own if not verbs or opening_of(each.span, self.reading.dialect).verb in verbs]

    def clauses(self, subject: object, *aspects: Aspect) -> list[Clause]:
        return [
            clause
            for clause in self.table.clauses
            if (clause.subject is subject or (isinstance(subject, str) and clause.subject == subject))
            and (clause.aspect in aspects or not aspects)
        ]

    def definitions(self, column: Column) -> list[Span]:
        """MySQL's MODIFY gives a column another."""
        if spans := [clause.span for clause in self.clauses(column, "definition")]:
            return spans
        raise InputError(f"{self.table.name} takes the column {column.name} from another table. Correct that one.")

    def spellings(self, column: Column) -> set[str]:
        """Every name that the column has had, folded."""
        written = (self.reading.cursor(span).name() for span in self.definitions(column))
        return {self.reading.catalog.fold(name) for name in (column.name, *written)}

    def is_in_creation(self, span: Span) -> bool:
        return self.reading.statement_at(span) is self.creation

    def items(self) -> list[list[Token]]:
        """The columns and constraints of the CREATE TABLE."""
        cursor = self.reading.cursor(self.table.span)
        cursor.until(("(",))
        items = [item for item in split_at_commas(cursor.parenthesized()) if item] if cursor.at("(") else []
        if not items:
            raise InputError(f"{self.table.span}: {self.table.name} lists no columns of its own, so it cannot change.")
        return items

    def settled(self, tables: Sequence[Table] = ()) -> ScriptStatement:
        """The last statement that defines or alters this table or one of these: after it, every name is final."""
        statements = [self.creation]
        for table in (self.table, *tables):
            for each in self.statements("CREATE", "ALTER", "RENAME", of=table):
                if each.kind == "schema" and opening_of(each.span, self.reading.dialect).object in ("TABLE", "INDEX"):
                    statements.append(each)
        return max(statements, key=self.reading.order.__getitem__)

    def qualified(self, at: ScriptStatement) -> tuple[str, ...]:
        is_in_use = self.reading.is_mysql and at.search_path[:1] == (self.table.schema,)
        return (self.table.name,) if is_in_use else (self.table.schema, self.table.name)

    def alter(self, action: str, after: ScriptStatement) -> None:
        self.edits.add_statement(after, f"ALTER TABLE {self.wording.name(*self.qualified(after))} {action}")

    def comment_on(self, column: str | None, text: str) -> None:
        """PostgreSQL's way."""
        after = self.settled()
        name = self.wording.name(*self.qualified(after), column or "")
        self.edits.add_statement(
            after, f"COMMENT ON {'COLUMN' if column else 'TABLE'} {name} IS {self.wording.string(text)}"
        )
