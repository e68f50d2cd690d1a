"""A module loaded on a server, where each case starts from the seed rows or from rows of its own."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Self

from engine.findings import Finding
from engine.options import Dialect
from engine.proof.calls import Call
from engine.proof.cases import Rows as CaseRows
from engine.proof.counters import Counters
from engine.proof.database import ConnectionLost, Database, NotRun, ServerError, Stamp
from engine.proof.loader import Loader
from engine.proof.mysql.database import MysqlDatabase
from engine.proof.own.database import JdbcDatabase
from engine.proof.own.url import OwnServer
from engine.proof.postgres.database import PostgresDatabase
from engine.proof.results import Outcome
from engine.proof.values import Row
from engine.sql.module import Module
from engine.toolchain.room import needing_room
from engine.toolchain.servers import Server

SETUP_SECONDS = 20.0
Rows = Counter[tuple[str | None, ...]]


@dataclass(frozen=True)
class Start:
    """What the tables and counters hold when a call begins."""

    rows: dict[str, list[Row]]
    next_keys: dict[str, int]


@dataclass(frozen=True)
class _Before:
    """What a case's changes are measured from."""

    stamps: Mapping[str, Stamp]
    rows: Mapping[str, Rows]
    # The tables' mark while they were so. None if it is not known.
    mark: object = None


class Sandbox:
    def __init__(self, server: Server | OwnServer, module: Module, user: str | None = None) -> None:
        """`user` names the role that SQL runs as. Sandboxes that share a server need different ones."""
        sort = MysqlDatabase if module.dialect is Dialect.MYSQL else PostgresDatabase
        self.database: Database = (
            JdbcDatabase(server, module) if isinstance(server, OwnServer) else sort(server, module, user)
        )
        self.loader = Loader(self.database)
        self._folder = server.folder if isinstance(server, Server) else None
        self._counters = Counters(module)
        self._kept: Collection[str] | None = None
        # Between cases the tables hold the seed rows, or else nothing.
        self._seeded = True
        self._seed: dict[str, Rows] = {}
        self._seed_mark: object = None
        self._case_rows: Mapping[str, Rows] = {}

    def __enter__(self) -> Self:
        try:
            with self._on_disk():
                self.loader.load()
                self._note_seed()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(ConnectionLost):
            self.database.drop()

    def keep_only(self, routine_ids: Collection[str]) -> dict[str, str]:
        """From here on the database has no other routine, so the Java cannot lean on one."""
        self._kept = routine_ids
        return self.database.keep_only(routine_ids)

    def bring_back_originals(self) -> None:
        if self._kept is not None:
            self._kept = None
            self._rebuild()

    def findings(self) -> list[Finding]:
        return [*self.database.findings(), *self.loader.findings()]

    def adopt_seed(self, other: "Sandbox") -> None:
        """Take the other's seed rows where loading gave different ones, as for a time or a random value."""
        if drifted := [table for table, rows in self._seed.items() if rows != other._seed.get(table, rows)]:
            for table in drifted:
                self._tables.adopt_seed(other._tables, table)
            self._tables.restore(drifted)
            self._stamps = self._tables.stamps()
            self._seed |= {table: self._rows(table) for table in drifted}

    def seed_rows(self) -> dict[str, list[Row]]:
        return {table: list(map(list, rows.elements())) for table, rows in self._seed.items() if rows}

    def setup_for(self, rows: CaseRows) -> list[str]:
        return self.database.setup_for(rows)

    def column_query(self, table: str, column: str) -> str:
        return self.database.column_query(table, column)

    def start_of(self, call: Call | None) -> Start:
        """Asked for while `observe` runs the call, or with None for the seed rows."""
        rows, keys = self._case_rows if call else self._seed, self._tables.next_keys()
        if (
            call
            and self.database.module.dialect is Dialect.MYSQL
            and (drawn := self._counters.drawn_on(call)) is not None
        ):
            # The others were not put back.
            keys = {table: key for table, key in keys.items() if table.rpartition(".")[2].lower() in drawn}
        return Start({table: list(map(list, own.elements())) for table, own in rows.items() if own}, keys)

    def use_seed_rows(self, wanted: bool) -> None:
        """Without them the tables are empty."""
        if wanted and not self._seeded:
            self._seeded = True
            if not self._restore(list(self._seed)):
                self._rebuild()
        elif self._seeded and not wanted:
            self._seeded = False
            self._tables.clear(_filled(self._stamps))

    def reset(self) -> None:
        """Undo whatever was done to the tables and counters from outside `observe`."""
        self._changes_then_reset(self._between_cases())
        if not self._seeded:
            self._tables.restart_counters(None)

    def observe(
        self, run: Callable[[], Outcome], setup: Sequence[str] | None = None, call: Call | None = None
    ) -> Outcome:
        """What `run` gives, with what it did to the tables. They hold the seed rows, or just what `setup` inserts.

        `call` is what `run` calls, which spares the counters that it cannot draw on.
        """
        with self._on_disk():
            return self._observe(run, setup, call)

    def _on_disk(self) -> AbstractContextManager[None]:
        """A full disk fails statements in ways that look like the scripts' own faults, or the Java's."""
        return needing_room(self._folder) if self._folder else nullcontext()

    def _observe(self, run: Callable[[], Outcome], setup: Sequence[str] | None, call: Call | None) -> Outcome:
        self.use_seed_rows(setup is None)
        if not self._seeded:
            self._tables.restart_counters(self._counters.drawn_on(call) if call else None)
        start = self._between_cases()
        try:
            if setup:
                start = self._fill(setup)
            self._case_rows = start.rows
            outcome = run()
        except (NotRun, ConnectionLost):
            self.database.end_sessions()
            self._changes_then_reset(start)
            raise
        return outcome | self._changes_then_reset(start)

    def _between_cases(self) -> _Before:
        return _Before(self._stamps, self._seed, self._seed_mark) if self._seeded else _Before({}, {})

    def _fill(self, setup: Sequence[str]) -> _Before:
        try:
            with self.database.time_limit(SETUP_SECONDS, "Putting in its rows"):
                self.database.fill(setup)
        except ServerError as error:
            raise NotRun(f"The server refuses its rows: {error}") from None
        mark, stamps = self._tables.mark(), self._tables.stamps()
        if mark is not None and self._tables.structure() != self._structure:
            # A trigger has done that, and it must be undone even if the call writes nothing.
            mark = None
        return _Before(stamps, {table: self._rows(table) for table in _filled(stamps)}, mark)

    def _note_seed(self) -> None:
        self._tables = self.database.tables()
        self._structure = self._tables.structure()
        self._stamps = self._tables.stamps()
        self._seed = {table: self._rows(table) for table in self._stamps}

    def _rows(self, table: str) -> Rows:
        return Counter(map(tuple, self._tables.rows(table)))

    def _changes_then_reset(self, before: _Before) -> Outcome:
        if before.mark is not None and before.mark == self._tables.mark():
            if not (self._seeded or self._clear(_filled(before.stamps))):
                self._rebuild()
            return {}
        changes = self._compare_then_reset(before.stamps, before.rows)
        self._seed_mark = self._tables.mark() if self._seeded else None
        return changes

    def _compare_then_reset(self, old_stamps: Mapping[str, Stamp], old_rows: Mapping[str, Rows]) -> Outcome:
        changes: Outcome = {}
        try:
            if (structure := self._tables.structure()) != self._structure:
                self._tables.find_tables()
                gone, new = self._structure - structure, structure - self._structure
                changes["structure"] = {"removed": sorted(gone), "added": sorted(new)}
            stamps = self._tables.stamps()
            looked_at = old_stamps.keys() | _filled(stamps)
            touched = sorted(table for table in stamps if table in looked_at and stamps[table] != old_stamps.get(table))
            for table in touched:
                before, after = old_rows.get(table, Counter()), self._rows(table)
                if before != after:
                    change = {"removed": _sorted(before - after), "added": _sorted(after - before)}
                    changes.setdefault("tables" if table in self._seed else "new_tables", {})[table] = change
        except ServerError as error:
            self._rebuild()
            raise NotRun(f"The tables could not be read afterwards: {error}") from None
        new_tables = stamps.keys() - self._seed.keys()
        same_structure = "structure" not in changes or self._undo_creation(new_tables)
        undo, tables = (self._restore, touched) if self._seeded else (self._clear, _filled(stamps))
        if not same_structure or not undo([table for table in tables if table in self._seed]):
            self._rebuild()
        return changes

    def _clear(self, tables: list[str]) -> bool:
        try:
            self._tables.clear(tables)
        except ServerError:
            return False
        return True

    def _undo_creation(self, tables: Collection[str]) -> bool:
        if not tables:
            return False
        try:
            self._tables.drop(tables)
        except ServerError:
            return False
        self._tables.find_tables()
        return self._tables.structure() == self._structure

    def _restore(self, tables: list[str]) -> bool:
        try:
            self._tables.restore(tables)
            stamps = self._tables.stamps() if tables else self._stamps
        except ServerError:
            # Such as a seed row that breaks a constraint which was added as NOT VALID.
            return False
        if any(stamps[table].content != stamp.content for table, stamp in self._stamps.items()):
            return False
        self._stamps = stamps
        return True

    def _rebuild(self) -> None:
        self.loader.load_again()
        self._tables = self.database.tables()
        # Loading again gives other values where the scripts ask for the time or for a random one.
        stamps = self._tables.stamps()
        drifted = [table for table, stamp in stamps.items() if stamp.content != self._stamps[table].content]
        if self._restore(drifted):
            self._stamps = self._tables.stamps()
        else:
            self.loader.load_again()
            self._note_seed()
        if self._kept is not None:
            self.database.keep_only(self._kept)
        if not self._seeded:
            self._tables.clear(_filled(self._stamps))


def _filled(stamps: Mapping[str, Stamp]) -> list[str]:
    return [table for table, stamp in stamps.items() if stamp.has_rows]


def _sorted(rows: Rows) -> list[Row]:
    return sorted(map(list, rows.elements()), key=json.dumps)
