"""A module loaded on a server, where each case starts from the seed rows."""

import json
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Self

from engine.options import Dialect
from engine.proof.database import ConnectionLost, Database, NotRun, ServerError
from engine.proof.loader import Loader
from engine.proof.mysql.database import MysqlDatabase
from engine.proof.postgres.database import PostgresDatabase
from engine.proof.results import Outcome
from engine.proof.values import Row
from engine.sql.module import Module
from engine.toolchain.servers import Server

Rows = Counter[tuple[str | None, ...]]


class Sandbox:
    def __init__(self, server: Server, module: Module) -> None:
        self.database: Database = (MysqlDatabase if module.dialect is Dialect.MYSQL else PostgresDatabase)(
            server, module
        )
        self.loader = Loader(self.database)
        self._kept: Collection[str] | None = None

    def __enter__(self) -> Self:
        try:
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

    def observe(self, run: Callable[[], Outcome]) -> Outcome:
        """What `run` gives, with what it did to the tables. Afterwards they hold the seed rows again."""
        try:
            outcome = run()
        except (NotRun, ConnectionLost):
            self.database.end_sessions()
            self._changes_then_reset()
            raise
        return outcome | self._changes_then_reset()

    def _note_seed(self) -> None:
        self._tables = self.database.tables()
        self._structure = self._tables.structure()
        self._stamps = self._tables.stamps()
        self._seed = {table: self._rows(table) for table in self._stamps}

    def _rows(self, table: str) -> Rows:
        return Counter(map(tuple, self._tables.rows(table)))

    def _changes_then_reset(self) -> Outcome:
        changes: Outcome = {}
        try:
            if (structure := self._tables.structure()) != self._structure:
                self._tables.find_tables()
                gone, new = self._structure - structure, structure - self._structure
                changes["structure"] = {"removed": sorted(gone), "added": sorted(new)}
            stamps = self._tables.stamps()
            touched = sorted(table for table, stamp in stamps.items() if stamp != self._stamps.get(table))
            for table in touched:
                before, after = self._seed.get(table, Counter()), self._rows(table)
                if before != after:
                    change = {"removed": _sorted(before - after), "added": _sorted(after - before)}
                    changes.setdefault("tables" if table in self._seed else "new_tables", {})[table] = change
        except ServerError as error:
            self._rebuild()
            raise NotRun(f"The tables could not be read afterwards: {error}") from None
        new_tables = stamps.keys() - self._seed.keys()
        same_structure = "structure" not in changes or self._undo_creation(new_tables)
        if not same_structure or not self._restore([table for table in touched if table in self._seed]):
            self._rebuild()
        return changes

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


def _sorted(rows: Rows) -> list[Row]:
    return sorted(map(list, rows.elements()), key=json.dumps)
