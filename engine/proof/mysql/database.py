"""A module's databases on a MySQL sandbox."""

import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

from engine.options import Dialect
from engine.proof.calls import Call
from engine.proof.database import ConnectionLost, Database, NotRun, ServerError, Session, Tables
from engine.proof.mysql import caller
from engine.proof.mysql.connection import CLOCK, Connection, quoted
from engine.proof.mysql.tables import MysqlTables
from engine.proof.values import Row, Tree
from engine.sql.classify import opening_of
from engine.sql.databases import DatabaseNames
from engine.sql.module import Module, Routine, ScriptStatement
from engine.toolchain.servers import Server

_NAME = r"(?:`[^`]*`|'[^']*'|\"[^\"]*\"|[\w.%$-]+)"
_DEFINER = re.compile(rf"\bDEFINER\s*=\s*(?:CURRENT_USER(?:\s*\(\s*\))?|{_NAME}(?:\s*@\s*{_NAME})?)", re.I)
_OBJECT = re.compile(r"\b(?:PROCEDURE|FUNCTION|TRIGGER|VIEW)\b", re.I)
# The text is already decoded, so the scripts' own character set would garble it.
_CHARACTER_SET = re.compile(r"\bSET\s+(?:NAMES|CHARSET|CHARACTER\s+SET)\b|character_set_|collation_connection", re.I)
_MODE_OF_MYSQL_5 = re.compile(",NO_AUTO_CREATE_USER|NO_AUTO_CREATE_USER,?", re.I)
STOPPED_CLOCK = f"sessionVariables=timestamp={CLOCK}"


class MysqlDatabase(Database):
    # Only the Java's. The original's driver connects in a millisecond.
    reuses_sessions = True

    def __init__(self, server: Server, module: Module, user: str | None = None) -> None:
        super().__init__(module, user)
        self.server = server
        self.names = DatabaseNames(module)
        self._routines = {routine.statement: routine for routine in module.routines}
        self._seeds = f"{self.user}_seed"
        self._created: set[str] = set()
        self._keeper: Connection | None = None
        self._script: Connection | None = None
        self._script_context: tuple[str, frozenset[str] | None] | None = None

    def create(self) -> None:
        self._drop(spared=self._seeds)
        collations = {self.names(name): collation for name, collation in self.module.catalog.collations.items()}
        assumed = self.module.catalog.assumed_collation or ""
        with self._as_administrator() as admin:
            admin.query("CREATE USER %s IDENTIFIED BY %s", self.user, self.password)
            known = {name for (name,) in admin.query("SELECT collation_name FROM information_schema.collations")}
            for name in (*self.names.all, self._seeds):
                collation = re.sub("^utf8_", "utf8mb3_", collations.get(name, assumed).lower())
                if name not in self._created:
                    admin.query(f"CREATE DATABASE {quoted(name)}" + f" COLLATE {collation}" * (collation in known))
                    self._created.add(name)
                pattern = re.sub(r"[_%]", r"\\\g<0>", name)
                admin.query(f"GRANT ALL ON {quoted(pattern)}.* TO {self.user}")
        self._keeper = self._connect()

    def drop(self) -> None:
        self._drop()

    def _drop(self, spared: str | None = None) -> None:
        for connection in filter(None, (self._script, self._keeper)):
            connection.close()
        self._script = self._keeper = None
        self.end_sessions()
        with self._as_administrator() as admin:
            admin.query("SET foreign_key_checks = 0")
            for name in self._created - {spared}:
                admin.query(f"DROP DATABASE IF EXISTS {quoted(name)}")
                self._created.remove(name)
            admin.query(f"DROP USER IF EXISTS {self.user}")

    @property
    def keeper(self) -> Connection:
        assert self._keeper
        return self._keeper

    def version(self) -> str:
        return f"MySQL {self.keeper.query('SELECT VERSION()')[0][0]}"

    def end_sessions(self) -> None:
        spared = self._keeper.id if self._keeper else None
        with self._as_administrator() as admin:
            for (session,) in admin.query("SELECT id FROM information_schema.processlist WHERE user = %s", self.user):
                if session != spared:
                    with suppress(ServerError):
                        admin.query(f"KILL {session}")

    def load(self, statement: ScriptStatement) -> None:
        if (sql := for_sandbox(statement)) is None:
            return
        try:
            script = self._script_in(statement)
            if routine := self._routines.get(statement):
                script.query(f"DROP {routine.kind} IF EXISTS {quoted(self.names(routine.schema), routine.name)}")
            if statement.kind == "setting":
                self._script_context = None
            script.query(sql)
        except ConnectionLost:
            self._script = None
            raise

    def _script_in(self, statement: ScriptStatement) -> Connection:
        if self._script is None:
            self._script, self._script_context = self._connect(), None
            self.end_file()
        context = self.names(next(iter(statement.search_path), "")), statement.sql_mode
        if context != self._script_context:
            modes = "DEFAULT" if statement.sql_mode is None else self._script.literal(",".join(statement.sql_mode))
            self._script.query(f"USE {quoted(context[0])}")
            self._script.query(f"SET sql_mode = {modes}")
            self._script_context = context
        return self._script

    def end_file(self) -> None:
        if self._script:
            self._script.query("COMMIT")
            # As in a dump, a row or a table may come before the one that it refers to.
            self._script.query("SET autocommit = 1, foreign_key_checks = 0")

    def drop_table(self, schema: str, name: str, kind: str) -> None:
        assert self._script
        for sort in ("TABLE", "VIEW"):
            with suppress(ServerError):
                self._script.query(f"DROP {sort} IF EXISTS {quoted(self.names(schema), name)}")

    def routine_faults(self) -> dict[str, str]:
        # MySQL checks a routine when it creates it, and no later statement of the scripts is allowed to drop one.
        return {}

    def tables(self) -> Tables:
        spellings = {
            (self.names(schema), name): table.name for (schema, name), table in self.module.catalog.tables.items()
        }
        return MysqlTables(self.keeper, self.names, self._seeds, spellings)

    def forget_seed(self) -> None:
        for (name,) in self.keeper.query(f"SHOW TABLES FROM {quoted(self._seeds)}"):
            self.keeper.query(f"DROP TABLE {quoted(self._seeds, name)}")

    def keep_only(self, routine_ids: Collection[str]) -> dict[str, str]:
        kept = {self._key(routine) for routine in self.module.routines if routine.id in routine_ids}
        listing = "SELECT routine_schema, routine_name, routine_type FROM information_schema.routines"
        for schema, name, kind in self.keeper.query(f"{listing} WHERE routine_schema IN %s", self.names.all):
            if (schema, name.lower(), kind.lower()) not in kept:
                self.keeper.query(f"DROP {kind} {quoted(schema, name)}")
        return {}

    def _key(self, routine: Routine) -> tuple[str, str, str]:
        return self.names(routine.schema), routine.name.lower(), routine.kind

    def fill(self, setup: Sequence[str]) -> None:
        with self._connect(self.names.main, autocommit=False) as connection:
            for statement in (*setup, "COMMIT"):
                connection.query(statement)

    @contextmanager
    def session(self, call: Call) -> Iterator[Session]:
        with self._connect(self.names.main, autocommit=False) as connection:
            yield caller.MysqlSession(connection, self.names)

    def copying(self, temporary_table: str) -> str:
        return f"CREATE TABLE {self._copy_of(temporary_table)} AS SELECT * FROM {temporary_table}"

    def take_copy(self, temporary_table: str) -> list[Row]:
        [rows] = self.keeper.result_sets(f"SELECT * FROM {self._copy_of(temporary_table)}")
        self.keeper.query(f"DROP TABLE {self._copy_of(temporary_table)}")
        return rows

    def _copy_of(self, temporary_table: str) -> str:
        return quoted(self._seeds, f"left_{zlib.crc32(temporary_table.encode())}")

    def java_value(self, call: Call, name: str, value: Any) -> Tree:
        return caller.java_value(call, value)

    def default_value(self, call: Call, name: str, expression: str) -> Tree:
        raise NotRun(f"MySQL has no defaults for parameters, so {name} needs a value.")

    def jdbc_url(self) -> str:
        flags = [
            "sslMode=DISABLED",
            "allowPublicKeyRetrieval=true",
            *[STOPPED_CLOCK] * self.stops_clock,
            *self.jdbc_flags,
        ]
        return f"jdbc:mysql://{self.server.host}:{self.server.port}/{quote(self.names.main)}?{'&'.join(flags)}"

    def _connect(self, database: str | None = None, *, autocommit: bool = True) -> Connection:
        return Connection(
            self.server, self.user, self.password, database, autocommit=autocommit, stops_clock=self.stops_clock
        )

    def _as_administrator(self) -> Connection:
        return Connection(self.server, self.server.admin_user, self.server.admin_password)


def for_sandbox(statement: ScriptStatement) -> str | None:
    """The statement as the sandbox's role can run it, or None if it is not needed."""
    opening = opening_of(statement.span, Dialect.MYSQL)
    sql = statement.span.text
    if opening.verb in ("LOCK", "UNLOCK") or (statement.kind == "setting" and _CHARACTER_SET.search(sql)):
        return None
    if opening.verb in ("CREATE", "ALTER") and _OBJECT.fullmatch(opening.object) and (head := _OBJECT.search(sql)):
        start = _DEFINER.sub(" ", sql[: head.start()])
        # MariaDB's OR REPLACE.
        start = start if opening.object == "VIEW" else re.sub(r"(?i)\bOR\s+REPLACE\b", "", start)
        return start + sql[head.start() :]
    return _MODE_OF_MYSQL_5.sub("", sql) if statement.kind == "setting" else sql
