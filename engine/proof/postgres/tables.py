"""Reads PostgreSQL's tables and puts the seed rows back."""

from collections.abc import Collection
from itertools import starmap
from typing import Self

from engine.proof.database import SEQUENCE, ServerError, Stamp, Tables
from engine.proof.postgres.connection import FIRST_USER_OID, IS_OWN, Connection, quoted
from engine.proof.postgres.emptying import empty
from engine.proof.postgres.types import Types
from engine.proof.remembered import Remembered
from engine.proof.values import Row

_RELATIONS = f"""
    SELECT n.nspname, c.relname, c.relkind FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE {IS_OWN} AND c.relkind IN ('r', 'p', 'S', 'm') AND c.relispopulated ORDER BY 1, 2"""
_STRUCTURE = f"""
    SELECT format('%s %s.%I %s', CASE WHEN c.relkind IN ('i', 'I') THEN 'index' ELSE 'column' END,
                  c.oid::regclass, a.attname, format_type(a.atttypid, a.atttypmod))
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE {IS_OWN} AND a.attrelid >= {FIRST_USER_OID} AND a.attnum > 0 AND NOT a.attisdropped
      AND c.relnamespace <> 'pg_toast'::regnamespace AND c.relispopulated
    UNION ALL
    SELECT format('disabled trigger %I on %s', tgname, tgrelid::regclass) FROM pg_trigger WHERE tgenabled = 'D'"""
_VERSIONS = "concat(count(*), ' ', sum(xmin::text::bigint))"
# It changes with any row that _STRUCTURE reads. Emptying a table rewrites its row of pg_class, so that is hashed.
_CATALOG = f"""
    SELECT (SELECT {_VERSIONS} FROM pg_attribute WHERE attrelid >= {FIRST_USER_OID}),
           (SELECT {_VERSIONS} FROM pg_type WHERE oid >= {FIRST_USER_OID}),
           (SELECT {_VERSIONS} FROM pg_namespace), (SELECT {_VERSIONS} FROM pg_trigger),
           sum(hashtextextended(ROW(oid, relname, relnamespace, relowner, relkind, relispopulated)::text, 0))
    FROM pg_class WHERE oid >= {FIRST_USER_OID}"""
_MAY_HAVE_ROWS = f"""
    SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.oid >= {FIRST_USER_OID}
      AND CASE WHEN {IS_OWN} AND c.relkind IN ('r', 'p') THEN c.relhassubclass OR pg_relation_size(c.oid) > 0 END"""
_RESTART = f"""
    SELECT count(setval(seqrelid, seqstart, false))
    FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid WHERE {IS_OWN}"""
# Each sequence with its bare name, its step, and any table whose column draws on it.
COUNTERS = f"""
    SELECT c.oid::regclass::text, c.relname, s.seqincrement, concat(nullif(n.nspname, 'public') || '.', t.relname)
    FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid
    LEFT JOIN (SELECT objid, refobjid FROM pg_depend WHERE deptype IN ('a', 'i') AND classid = 'pg_class'::regclass
               UNION SELECT refobjid, adrelid FROM pg_depend JOIN pg_attrdef d ON d.oid = objid
               WHERE classid = 'pg_attrdef'::regclass) used (counter, owner) ON counter = c.oid
    LEFT JOIN pg_class t ON t.oid = owner LEFT JOIN pg_namespace n ON n.oid = t.relnamespace
    WHERE {IS_OWN}"""
_DIGEST = "count(*) || ':' || coalesce(sum(hashtextextended(ROW(t.*)::text, 0)), 0)"


class PostgresTables(Tables):
    def __init__(self, keeper: Connection, types: Types, copies: dict[str, bytes]) -> None:
        """`copies` is filled with the seed rows, where it does not hold them yet."""
        self._keeper = keeper
        self._types = types
        # As a replica, the session fires no trigger and checks no foreign key.
        keeper.execute("SET session_replication_role = replica; SET lock_timeout = '30s'")
        self._structure = Remembered[set[str]]()
        self.find_tables()
        for table in set(self._with_own_rows) - copies.keys():
            copies[table] = keeper.copy_out(f"COPY {table} TO STDOUT")
        self._all_copies = copies
        self._copies = {table: rows for table, rows in copies.items() if rows}
        self._counters = [self._putting_back(sequence) for sequence in self._sequences]

    def _putting_back(self, sequence: str) -> str:
        [(value, is_called)] = self._keeper.query(f"SELECT last_value, is_called FROM {sequence}")
        state = f"{value}, {is_called}"
        return f"(SELECT setval(tableoid, {state}) FROM {sequence} WHERE (last_value, is_called) <> ({state}))"

    def find_tables(self) -> None:
        relations = self._keeper.query(_RELATIONS)
        self._tables = {
            f"{schema}." * (schema != "public") + name: quoted(schema, name)
            for schema, name, kind in relations
            if kind in "rp"
        }
        self._with_own_rows, self._sequences, self._views = (
            [quoted(schema, name) for schema, name, kind in relations if kind == wanted] for wanted in "rSm"
        )

    def mark(self) -> object:
        """The snapshot changes whenever a transaction that wrote anything ends. A sequence needs no transaction."""
        states = (f"(SELECT (last_value, is_called)::text FROM {sequence})" for sequence in self._sequences)
        try:
            return self._keeper.query_often(
                f"SELECT ARRAY[{', '.join(['pg_current_snapshot()::text', *states])}]::text"
            )
        except ServerError:
            # A sequence is gone.
            return None

    def structure(self) -> set[str]:
        ask = self._keeper.query_often
        lines = self._structure.as_of(ask(_CATALOG), lambda: {line for (line,) in self._keeper.query(_STRUCTURE)})
        # A materialized view cannot be put back like a table, so a refresh counts as a change of structure.
        return lines | {f"rows of {view}: {ask(f'SELECT {_DIGEST} FROM {view} t')[0][0]}" for view in self._views}

    def stamps(self) -> dict[str, Stamp]:
        used = set(starmap(quoted, self._keeper.query_often(_MAY_HAVE_ROWS)))
        queries = {
            name: f"SELECT {_DIGEST}, coalesce(max(t.xmin::text::bigint)::text, '') FROM {table} t"
            for name, table in self._tables.items()
            if table in used
        }
        found = starmap(Stamp, self._keeper.query_often(*queries.values()))
        return dict.fromkeys(self._tables, Stamp("0:0")) | dict(zip(queries, found, strict=True))

    def rows(self, table: str) -> list[Row]:
        return self._types.rows(self._keeper.execute(f"SELECT * FROM {self._tables[table]}"))

    def drop(self, tables: Collection[str]) -> None:
        self._keeper.execute(f"DROP TABLE {', '.join(self._tables[table] for table in tables)}")

    def restore(self, tables: Collection[str]) -> None:
        emptied = {self._tables[table] for table in tables}
        if emptied and empty(self._keeper, emptied):
            checks = ", ".join(f"EXISTS (SELECT FROM ONLY {table})" for table in self._copies)
            [(still_filled,)] = self._keeper.query(f"SELECT ARRAY[{checks}]::boolean[]")
            emptied = {table for table, filled in zip(self._copies, still_filled, strict=True) if not filled}
        for table, rows in self._copies.items():
            if table in emptied:
                self._keeper.copy_in(f"COPY {table} FROM STDIN", rows)
        if self._counters:
            self._keeper.query_often(f"SELECT ARRAY[{', '.join(self._counters)}]")

    def clear(self, filled: Collection[str]) -> None:
        empty(self._keeper, set(self._with_own_rows))

    def restart_counters(self, tables: Collection[str] | None) -> None:
        if self._sequences:
            self._keeper.query_often(_RESTART)

    def next_keys(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for sequence, name, step, table in self._keeper.query(COUNTERS):
            [(value,)] = self._keeper.query(f"SELECT last_value::numeric + is_called::int * {step} FROM {sequence}")
            found |= dict.fromkeys(filter(None, (SEQUENCE + name, table)), int(value))
        return found

    def adopt_seed(self, other: Self, table: str) -> None:
        if (name := self._tables[table]) in other._copies:
            self._copies[name] = self._all_copies[name] = other._copies[name]
