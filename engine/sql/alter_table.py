"""Applies the actions of ALTER TABLE to one table."""

from engine.sql.catalog import Aspect, Column, Table
from engine.sql.classify import keywords
from engine.sql.constraints import Constraints, at_constraint, text_in_brackets
from engine.sql.create_table import TableReader, mysql_default_collation, set_default
from engine.sql.cursor import Cursor, span_of, split_at_commas
from engine.sql.source import Span, Untranslatable
from engine.sql.type_names import with_collation

# Actions on storage, triggers, partitions and rights, which change no column and no key.
_IDLE_ACTIONS = keywords(
    "ENABLE DISABLE OWNER SET RESET CLUSTER REPLICA FORCE NO OF NOT VALIDATE OPTIONS ALGORITHM LOCK ORDER DISCARD "
    "IMPORT PARTITION REORGANIZE COALESCE TRUNCATE EXCHANGE ANALYZE CHECK OPTIMIZE REBUILD REPAIR REMOVE WITH WITHOUT"
)
_MYSQL_OPTIONS = keywords(
    "DEFAULT CHARACTER CHARSET COLLATE COMMENT ENGINE AUTO_INCREMENT ROW_FORMAT TABLESPACE KEY_BLOCK_SIZE COMPRESSION "
    "ENCRYPTION MAX_ROWS MIN_ROWS AVG_ROW_LENGTH CHECKSUM PACK_KEYS DELAY_KEY_WRITE STATS_PERSISTENT STATS_AUTO_RECALC "
    "STATS_SAMPLE_PAGES"
)


class MissingColumn(Untranslatable):
    """Another script may yet add it."""


class Alteration:
    def __init__(self, table: Table, reader: TableReader) -> None:
        self.table = table
        self.reader = reader
        self.catalog = reader.catalog
        self.constraints = Constraints(table, reader.catalog)

    def apply(self, cursor: Cursor) -> None:
        """One action, which fills the cursor."""
        if cursor.accept("ADD"):
            self._add(cursor)
        elif cursor.accept("DROP"):
            self._drop(cursor)
        elif verb := cursor.accept_any("MODIFY", "CHANGE"):
            cursor.accept("COLUMN")
            cursor.accept("IF", "EXISTS")
            old = self._column(cursor)
            cursor.index -= verb == "MODIFY"
            self._redefine(old, cursor)
        elif cursor.accept("RENAME"):
            self._rename(cursor)
        elif cursor.accept("ALTER"):
            self._alter(cursor)
        elif cursor.accept("CONVERT", "TO"):
            self.table.collation = mysql_default_collation(cursor.until(()))
            for column in self.table.columns:
                column.type = with_collation(column.type, self.table.collation)
        elif self.reader.is_mysql and cursor.peek().key in _MYSQL_OPTIONS:
            self.reader.table_options(self.table, cursor.until(()))
        # A bare name continues the list of the action before, as in DROP PARTITION p1, p2.
        elif cursor.peek().key not in _IDLE_ACTIONS and len(cursor.tokens) > 2:
            raise cursor.error("an action of ALTER TABLE")

    def _column(self, cursor: Cursor) -> Column:
        span, name = cursor.peek().span, cursor.name()
        if column := self.catalog.column(self.table, name):
            return column
        if self.table.query:
            raise Untranslatable(span, f"column {name} comes from a query, and changes to it are not followed")
        raise MissingColumn(span, f"{self.table.name} has no column {name}")

    def _add(self, cursor: Cursor) -> None:
        if at_constraint(cursor):
            self.constraints.read(cursor)
            return
        if self.reader.is_mysql and cursor.at("PARTITION"):
            return
        cursor.accept("COLUMN")
        cursor.accept("IF", "NOT", "EXISTS")
        if cursor.at("("):
            for item in filter(None, split_at_commas(cursor.parenthesized())):
                self._add(Cursor(item, cursor.dialect))
            return
        if self.table.query:
            raise Untranslatable(cursor.peek().span, "a column added to a table that a query made is not followed")
        is_new = self.catalog.column(self.table, cursor.name()) is None
        cursor.index -= 1
        if is_new:
            self._place(self.reader.column(cursor, self.table), len(self.table.columns), cursor)

    def _place(self, column: Column, index: int, cursor: Cursor) -> None:
        if cursor.at("FIRST") or cursor.at("AFTER"):
            self.table.note("position", column, span_of(cursor.tokens[cursor.index : -1]))
        if cursor.accept("FIRST"):
            index = 0
        elif cursor.accept("AFTER"):
            index = self.table.columns.index(self._column(cursor)) + 1
        self.table.columns.insert(index, column)

    def _redefine(self, old: Column, cursor: Cursor) -> None:
        new = self.reader.column(cursor, self.table)
        index = self.table.columns.index(old)
        self._place(new, index, cursor)
        self.table.columns = [column for column in self.table.columns if column is not old]
        self.constraints.rename_column(old.name, new.name)
        for clause in self.table.clauses:
            if clause.subject is old:
                clause.subject = new
        self.table.note("name", new, _action(cursor))
        new.nullable = new.nullable and new.name not in self.table.primary_key

    def _drop(self, cursor: Cursor) -> None:
        words = (
            ("CONSTRAINT", "FOREIGN", "CHECK", "INDEX", "KEY", "PARTITION") if self.reader.is_mysql else ("CONSTRAINT",)
        )
        if cursor.accept("PRIMARY", "KEY"):
            self.constraints.drop("primary")
        elif word := cursor.accept_any(*words):
            if word == "FOREIGN":
                cursor.expect("KEY")
            cursor.accept("IF", "EXISTS")
            if word != "PARTITION":
                keys = word in ("CONSTRAINT", "INDEX", "KEY")
                self.constraints.drop(cursor.name(), keys=keys, others=word == "CONSTRAINT" or not keys)
        else:
            cursor.accept("COLUMN")
            if_exists = cursor.accept("IF", "EXISTS")
            try:
                column = self._column(cursor)
            except MissingColumn:
                if if_exists:
                    return
                raise
            self.table.columns.remove(column)
            self.constraints.drop_column(column.name)

    def _rename(self, cursor: Cursor) -> None:
        if cursor.accept_any(*(("INDEX", "KEY") if self.reader.is_mysql else ("CONSTRAINT",))):
            old = cursor.name()
            cursor.expect("TO")
            self.constraints.rename(old, cursor.name())
            return
        cursor.accept("COLUMN")
        column = self._column(cursor)
        cursor.expect("TO")
        old, column.name = column.name, cursor.name()
        self.constraints.rename_column(old, column.name)
        self.table.note("name", column, _action(cursor))

    def _alter(self, cursor: Cursor) -> None:
        if not self.reader.is_mysql and cursor.accept("CONSTRAINT"):
            self.constraints.defer(cursor.name(), cursor.until(()))
            return
        if cursor.accept_any("CONSTRAINT", "CHECK") or (self.reader.is_mysql and cursor.accept("INDEX")):
            return
        cursor.accept("COLUMN")
        if self.table.kind == "view":
            return
        column = self._column(cursor)
        self.table.note(self._alter_column(column, cursor), column, _action(cursor))

    def _alter_column(self, column: Column, cursor: Cursor) -> Aspect:
        if cursor.accept("TYPE") or cursor.accept("SET", "DATA", "TYPE"):
            column.type = self.reader.type(cursor)
            return "type"
        if cursor.accept("SET", "NOT", "NULL"):
            self.constraints.forbid_null(column)
            return "nullable"
        if cursor.accept("DROP", "NOT", "NULL"):
            column.nullable = True
            return "nullable"
        if cursor.accept("SET", "DEFAULT") or cursor.accept("DROP", "DEFAULT"):
            if column.default:
                column.auto_increment = False
            set_default(column, cursor.until(()))
            return "default"
        if cursor.accept("ADD"):
            return self.reader.generation(cursor, column)
        if cursor.accept("DROP", "IDENTITY"):
            column.auto_increment = column.identity_always = False
            return "auto_increment"
        if cursor.accept("SET", "GENERATED"):
            column.identity_always = cursor.at("ALWAYS")
            return "auto_increment"
        if cursor.accept("DROP", "EXPRESSION"):
            column.generated, column.stored = None, False
            return "generated"
        if cursor.accept("SET", "EXPRESSION", "AS"):
            column.generated = text_in_brackets(cursor)
            return "generated"
        if not cursor.accept_any("SET", "RESET", "RESTART", "OPTIONS"):
            raise cursor.error("a change to the column")
        return "auto_increment" if cursor.peek(-1).key == "RESTART" else "storage"


def _action(cursor: Cursor) -> Span:
    return span_of(cursor.tokens[:-1])
