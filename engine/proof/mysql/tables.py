"""Reads MySQL's tables and puts the seed rows back."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any, Self

from engine.proof.database import SEQUENCE, Stamp, Tables
from engine.proof.mysql.connection import Connection, quoted
from engine.proof.remembered import Remembered
from engine.proof.values import Row
from engine.sql.databases import DatabaseNames

_SESSION = (
    "SET foreign_key_checks = 0, information_schema_stats_expiry = 0, lock_wait_timeout = 30,"
    " sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'"
)
_COLUMNS = """
    SELECT table_schema, table_name, column_name, generation_expression <> '', extra LIKE '%%auto_increment%%'
    FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
    WHERE table_schema IN %s AND table_type = 'BASE TABLE' ORDER BY 1, 2, ordinal_position"""
_STRUCTURE = (
    """SELECT JSON_ARRAYAGG(CONCAT('column ', table_name, '.', column_name, ' ', column_type))
    FROM information_schema.columns WHERE table_schema IN %s""",
    """SELECT JSON_ARRAYAGG(CONCAT('index ', table_name, '.', index_name, ' ', IFNULL(column_name, expression)))
    FROM information_schema.statistics WHERE table_schema IN %s""",
)
# The rows that were written in the data dictionary. Unlike the counts of statements, these are not summed over the
# connections, which is wrong for a moment while one closes.
_DICTIONARY_WRITES = """
    SHOW GLOBAL STATUS WHERE variable_name
    IN ('Innodb_system_rows_inserted', 'Innodb_system_rows_updated', 'Innodb_system_rows_deleted')"""
_COUNTERS = """
    SELECT table_schema, table_name, auto_increment FROM information_schema.tables
    WHERE table_schema IN {} AND table_name IN {}"""
# Up to so many, asking first which have rows costs more than it saves.
_FEW_TABLES = 12
_TRIGGERS = """
    SELECT trigger_schema, event_object_table, trigger_name, event_manipulation FROM information_schema.triggers
    WHERE trigger_schema IN %s ORDER BY action_order"""

# Where a schema that was retargeted from PostgreSQL keeps its sequences. It counts as counters, and not as a table.
SEQUENCE_TABLE = "pg_sequence_values"

Place = tuple[str, str]


class MysqlTables(Tables):
    def __init__(self, keeper: Connection, names: DatabaseNames, seeds: str, spellings: Mapping[Place, str]) -> None:
        """`seeds` is a database for copies of the tables. The server folds names, so `spellings` has the scripts'."""
        self._keeper = keeper
        self._names = names
        self._spellings = spellings
        self._own_writes = 0
        self._structure = Remembered[set[str]]()
        keeper.query(_SESSION)
        self.find_tables()
        self._copies: dict[str, str] = {}
        for table, stamp in self.stamps().items():
            if stamp.has_rows:
                self._copies[table] = quoted(seeds, f"t{len(self._copies)}")
                rows = f"SELECT {self._stored[table]} FROM {self._at(table)}"
                keeper.query(f"CREATE TABLE IF NOT EXISTS {self._copies[table]} AS {rows}")
        self._counters = self._read_counters()
        self._sequences = self._read_sequences()
        self._triggers: dict[Place, list[tuple[str, str, str]]] = defaultdict(list)
        self._watch_deletes: set[Place] = set()
        for schema, table, name, event in keeper.query(_TRIGGERS, names.all):
            if event == "DELETE":
                self._watch_deletes.add((schema, table))
            [(_, sql_mode, definition, *_)] = keeper.query(f"SHOW CREATE TRIGGER {quoted(schema, name)}")
            self._triggers[schema, table].append((name, sql_mode, definition))

    def find_tables(self) -> None:
        columns: dict[Place, dict[str, bool]] = defaultdict(dict)
        self._counted: list[str] = []
        for schema, table, column, generated, is_counted in self._keeper.query(_COLUMNS, self._names.all):
            columns[schema, table][quoted(column)] = generated
            self._counted += [table] * is_counted
        self._has_sequences = bool(columns.pop((self._names.main, SEQUENCE_TABLE), None))
        self._places: dict[str, Place] = {}
        self._stored: dict[str, str] = {}
        # `*` would leave out the invisible ones.
        self._listed: dict[str, str] = {}
        self._digests: list[str] = []
        for (schema, table), own in columns.items():
            name = f"{schema}." * (schema != self._names.main) + self._spellings.get((schema, table), table)
            self._places[name] = schema, table
            self._stored[name] = ", ".join(column for column, generated in own.items() if not generated)
            self._listed[name] = ", ".join(own)
            values = ", ".join(f"IFNULL(HEX(CAST({column} AS BINARY)), 'null')" for column in own)
            digest = f"SUM(CAST(CONV(LEFT(MD5(CONCAT_WS(',', {values})), 16), 16, 10) AS UNSIGNED))"
            self._digests.append(f"SELECT {len(self._digests)}, COUNT(*), {digest} FROM {self._at(name)}")

    def structure(self) -> set[str]:
        if (writes := self._dictionary_writes()) is None:
            return self._read_structure()
        return self._structure.as_of(writes - self._own_writes, self._read_structure)

    def _dictionary_writes(self) -> int | None:
        """None on a server that does not count them."""
        counts = [int(count) for _, count in self._keeper.query_often(_DICTIONARY_WRITES)]
        return sum(counts) if counts else None

    @contextmanager
    def _keeping_structure(self) -> Iterator[None]:
        """Around DDL that leaves every column and index as it is."""
        before = self._dictionary_writes() or 0
        yield
        self._own_writes += (self._dictionary_writes() or 0) - before

    def _read_structure(self) -> set[str]:
        # One value for each, since the driver takes longer over thousands of rows than the server does.
        lists = (self._keeper.query(query, self._names.all)[0][0] for query in _STRUCTURE)
        return {line for lines in lists for line in json.loads(lines or "[]")}

    def stamps(self) -> dict[str, Stamp]:
        tables = list(self._places)
        digests = self._digests
        if len(tables) > _FEW_TABLES:
            # Most tables are empty, and the server takes longer to plan a digest than to see that.
            probes = (f"(SELECT {number} FROM {self._at(table)} LIMIT 1)" for number, table in enumerate(tables))
            digests = [digests[number] for (number,) in self._union(list(probes))]
        found = {tables[number]: Stamp(f"{count}:{digest}") for number, count, digest in self._union(digests) if count}
        return dict.fromkeys(tables, Stamp("0:")) | found

    def _union(self, queries: list[str]) -> list[tuple[Any, ...]]:
        return self._keeper.query_often(" UNION ALL ".join(queries)) if queries else []

    def rows(self, table: str) -> list[Row]:
        return self._keeper.result_sets(f"SELECT {self._listed[table]} FROM {self._at(table)}")[0]

    def drop(self, tables: Collection[str]) -> None:
        self._keeper.query(f"DROP TABLE {', '.join(map(self._at, tables))}")

    def restore(self, tables: Collection[str]) -> None:
        for table in tables:
            with self._without_triggers(self._places[table]):
                self._keeper.query(f"DELETE FROM {self._at(table)}")
                if copy := self._copies.get(table):
                    self._keeper.query(f"INSERT INTO {self._at(table)} ({self._stored[table]}) SELECT * FROM {copy}")
        self._set_counters(self._counters)

    def clear(self, filled: Collection[str]) -> None:
        for place in (self._places[table] for table in filled):
            with self._without_triggers(place) if place in self._watch_deletes else nullcontext():
                self._keeper.query(f"DELETE FROM {quoted(*place)}")

    def restart_counters(self, tables: Collection[str] | None) -> None:
        self._set_counters({}, tables)

    def next_keys(self) -> dict[str, int]:
        counters = self._read_counters()
        sequences = {SEQUENCE + name: key for name, key in self._read_sequences().items()}
        return {table: counters.get(place, 1) for table, place in self._places.items()} | sequences

    def adopt_seed(self, other: Self, table: str) -> None:
        if table not in self._copies or table not in other._copies:
            return
        self._keeper.query(f"DELETE FROM {self._copies[table]}")
        for row in other._keeper.query(f"SELECT * FROM {other._copies[table]}"):
            self._keeper.query(f"INSERT INTO {self._copies[table]} VALUES %s", row)

    def _set_counters(self, wanted: Mapping[Place, int], only: Collection[str] | None = None) -> None:
        """A rollback does not give back the numbers that it took."""
        for place, counter in self._read_counters(only).items():
            if counter != wanted.get(place, 1):
                with self._keeping_structure():
                    self._keeper.query(f"ALTER TABLE {quoted(*place)} AUTO_INCREMENT = {wanted.get(place, 1)}")
        for name, key in self._sequences.items() - self._read_sequences().items():
            self._keeper.query(f"UPDATE {self._sequence_table} SET next_value = %s WHERE name = %s", key, name)

    @property
    def _sequence_table(self) -> str:
        return quoted(self._names.main, SEQUENCE_TABLE)

    def _read_sequences(self) -> dict[str, int]:
        return dict(
            self._keeper.query(f"SELECT name, next_value FROM {self._sequence_table}") if self._has_sequences else ()
        )

    def _read_counters(self, only: Collection[str] | None = None) -> dict[Place, int]:
        if not (tables := [table for table in self._counted if only is None or table in only]):
            return {}
        rows = self._keeper.query_often(_COUNTERS.format(*map(self._keeper.literal, (self._names.all, tables))))
        return {(schema, table): counter or 1 for schema, table, counter in rows}

    @contextmanager
    def _without_triggers(self, place: Place) -> Iterator[None]:
        """MySQL cannot switch a trigger off."""
        triggers = self._triggers.get(place, [])
        with self._keeping_structure() if triggers else nullcontext():
            for name, _, _ in triggers:
                self._keeper.query(f"DROP TRIGGER {quoted(place[0], name)}")
            yield
            for _, sql_mode, definition in triggers:
                self._keeper.query(f"USE {quoted(place[0])}")
                self._keeper.query("SET sql_mode = %s", sql_mode)
                self._keeper.query(definition)
                self._keeper.query(_SESSION)

    def _at(self, table: str) -> str:
        return quoted(*self._places[table])
