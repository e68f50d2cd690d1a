"""A module's database on a PostgreSQL sandbox."""

import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

from engine.options import Dialect
from engine.proof.calls import Call
from engine.proof.database import ConnectionLost, Database, ServerError, Session, Tables
from engine.proof.mysql.connection import CLOCK
from engine.proof.postgres import caller
from engine.proof.postgres.connection import FIRST_USER_OID, Connection, quoted
from engine.proof.postgres.preparation import application_path, extension_statements, schemas_of
from engine.proof.postgres.tables import PostgresTables
from engine.proof.postgres.types import Types
from engine.proof.results import Outcome
from engine.proof.values import Row, Tree
from engine.sql.classify import opening_of
from engine.sql.module import Module, ScriptStatement
from engine.toolchain.servers import Server

# The text is already decoded, and bodies are checked once everything is there.
_IGNORED_SETTING = re.compile(r"client_encoding|\bNAMES\b|check_function_bodies|search_path", re.I)
# SQL that was retargeted from MySQL reads the time from this setting, where it is set.
STOPPING_MYSQLS_CLOCK = f"SET mysql.timestamp = '{CLOCK}'"
# What DISCARD ALL does not undo: a setting of the user's own is then '' and not missing, the random numbers go on
# from their seed, and a session that has had a temporary table keeps its schema and its buffers.
_SEES_EARLIER_CASES = re.compile(
    r'current_setting|\bSHOW\s+"?\w+"?\.|setseed|temp_buffers|pg_my_temp_schema|current_schemas', re.I
)
_ALL_TRIGGERS = re.compile(r"\b(DISABLE|ENABLE)\s+TRIGGER\s+ALL\s*\Z", re.I)
_ROUTINES = f"""
    SELECT oid, oid::regprocedure::text FROM pg_proc
    WHERE oid >= {FIRST_USER_OID} AND prokind IN ('f', 'p') AND pg_get_userbyid(proowner) = current_user
      AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_proc.oid AND deptype IN ('e', 'i'))"""
_NEWEST_ROUTINE = f"SELECT oid FROM pg_proc WHERE oid >= {FIRST_USER_OID} ORDER BY xmin::text::bigint DESC LIMIT 1"
_VALIDATOR = "SELECT lanvalidator::regproc FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE p.oid = %s"


class PostgresDatabase(Database):
    def __init__(self, server: Server, module: Module, user: str | None = None) -> None:
        super().__init__(module, user)
        self.server = server
        self._schemas = schemas_of(module)
        self._application_path = application_path(module)
        self._routines = {routine.statement: routine for routine in module.routines}
        self._oids: dict[str, int] = {}
        self._seed_rows: dict[str, bytes] = {}
        self._extensions: dict[ScriptStatement, ServerError] = {}
        self._keeper: Connection | None = None
        self._script: Connection | None = None
        self._filler: Connection | None = None
        self._idle: Connection | None = None
        scripts = filter(None, (*module.files, module.loose))
        self.reuses_sessions = not any(_SEES_EARLIER_CASES.search(script.text) for script in scripts)
        self._signatures: dict[str, caller.Signature] = {}
        self._script_path: tuple[str, ...] | None = None

    def create(self) -> None:
        self.drop()
        with self._as_administrator("postgres") as admin:
            # Every case logs in, and the password is random.
            admin.execute("SET scram_iterations = 1")
            admin.execute(f"CREATE ROLE {self.user} LOGIN BYPASSRLS PASSWORD %s", self.password)
            admin.execute(f"GRANT SET ON PARAMETER session_replication_role TO {self.user}")
            admin.execute(f"CREATE DATABASE {self.user} OWNER {self.user}")
            # Otherwise a plan, and with it the order of rows, would depend on how often a session had run the query.
            admin.execute(f"ALTER DATABASE {self.user} SET plan_cache_mode = force_custom_plan")
            if self.stops_clock:
                admin.execute(f"ALTER DATABASE {self.user} {STOPPING_MYSQLS_CLOCK}")
        self._keeper = self._connect()
        self._types = Types(self._keeper)
        for schema in self._schemas:
            with suppress(ServerError):
                self._keeper.execute(f"CREATE SCHEMA IF NOT EXISTS {quoted(schema)}")
        # Before the scripts run, so that the administrator meets none of their code.
        with self._as_administrator(self.user) as admin:
            for statement in self.module.statements:
                if statement.kind == "extension":
                    try:
                        for sql in extension_statements(statement, self.user):
                            admin.execute(sql)
                    except ServerError as error:
                        self._extensions[statement] = error

    def drop(self) -> None:
        for connection in filter(None, (self._script, self._keeper, self._filler, self._idle)):
            connection.raw.close()
        self._script = self._keeper = self._filler = self._idle = None
        self._signatures = {}
        with self._as_administrator("postgres") as admin:
            admin.execute(f"DROP DATABASE IF EXISTS {self.user} WITH (FORCE)")
            if admin.query("SELECT 1 FROM pg_roles WHERE rolname = %s", self.user):
                admin.execute(f"DROP OWNED BY {self.user}; DROP ROLE {self.user}")

    @property
    def keeper(self) -> Connection:
        assert self._keeper
        return self._keeper

    def version(self) -> str:
        return f"PostgreSQL {self.keeper.query('SHOW server_version')[0][0]}"

    def end_sessions(self) -> None:
        spared = self.keeper.raw.info.backend_pid
        self._filler = self._idle = None
        with self._as_administrator("postgres") as admin:
            sessions = "pg_stat_activity WHERE usename = %s AND pid <> %s"
            admin.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM {sessions}", self.user, spared)

    def load(self, statement: ScriptStatement) -> None:
        if statement in self._extensions:
            raise self._extensions[statement]
        if (sql := for_sandbox(statement)) is None:
            return
        script = self._script_in(statement)
        # Inside the script's own transaction, a failure must not take the other statements with it.
        guarded = script.in_transaction and statement.kind != "setting"
        guarded |= script.in_transaction and opening_of(statement.span, Dialect.POSTGRES).verb in ("SET", "LOCK")
        try:
            if guarded:
                script.execute("SAVEPOINT procport")
            if statement.copy_data:
                rows = statement.copy_data.text
                script.copy_in(sql, rows if not rows or rows.endswith("\n") else f"{rows}\n")
            else:
                script.execute(sql)
            if (routine := self._routines.get(statement)) and statement.kind == "routine":
                [(self._oids[routine.id],)] = script.query(_NEWEST_ROUTINE)
            if guarded:
                script.execute("RELEASE procport")
        except ServerError:
            if guarded:
                script.execute("ROLLBACK TO procport; RELEASE procport")
            raise
        finally:
            if statement.kind == "setting":
                self._script_path = None

    def _script_in(self, statement: ScriptStatement) -> Connection:
        if self._script is None or self._script.raw.closed:
            self._script, self._script_path = self._connect(), None
            self._script.execute("SET check_function_bodies = off")
        # Rows may fire triggers, whose unqualified names need the path that a caller would have.
        path = self._path(statement.search_path) if statement.kind == "data" else statement.search_path
        if path != self._script_path:
            self._script.use_schemas(path)
            self._script_path = path
        return self._script

    def end_file(self) -> None:
        self._script_path = None
        if self._script and self._script.in_transaction:
            self._script.execute("COMMIT")

    def drop_table(self, schema: str, name: str, kind: str) -> None:
        assert self._script
        self._script.execute(f"DROP {'VIEW' if kind == 'view' else 'TABLE'} IF EXISTS {quoted(schema, name)} CASCADE")

    def routine_faults(self) -> dict[str, str]:
        faults = {}
        with self._connect() as connection:
            for routine in self.module.routines:
                if (oid := self._oids.get(routine.id)) is None:
                    continue
                try:
                    connection.use_schemas(self._path(routine.statement.search_path))
                    if validators := connection.query(_VALIDATOR, oid):
                        connection.execute(f"SELECT {validators[0][0]}(%s)", oid)
                    else:
                        faults[routine.id] = "a later statement of the scripts drops it, or rolls it back"
                except ServerError as error:
                    faults[routine.id] = str(error)
        return faults

    def tables(self) -> Tables:
        return PostgresTables(self.keeper, self._types, self._seed_rows)

    def forget_seed(self) -> None:
        self._seed_rows.clear()

    def keep_only(self, routine_ids: Collection[str]) -> dict[str, str]:
        kept = {self._oids.get(routine_id) for routine_id in routine_ids}
        waiting = {name: "" for oid, name in self.keeper.query(_ROUTINES) if oid not in kept}
        while True:
            refused = {}
            for name in waiting:
                try:
                    self.keeper.execute(f"DROP ROUTINE {name}")
                except ServerError as error:
                    refused[name] = error.message
            if len(refused) == len(waiting):
                return refused
            waiting = refused

    def fill(self, setup: Sequence[str]) -> None:
        # Kept open, since a new session takes long to read the catalog.
        if (filler := self._filler) is None:
            filler = self._filler = self._connect()
            filler.use_schemas(self._path(()))
        try:
            filler.execute(";\n".join(setup))
        except (ServerError, ConnectionLost):
            filler.raw.close()
            self._filler = None
            raise

    @contextmanager
    def session(self, call: Call) -> Iterator[Session]:
        with self._session_for(call) as connection:
            yield _Session(connection, self._types, self._signature)

    def copying(self, temporary_table: str) -> str:
        return f"CREATE TABLE {self._copy_of(temporary_table)} AS SELECT * FROM pg_temp.{temporary_table}"

    def take_copy(self, temporary_table: str) -> list[Row]:
        rows = self._types.rows(self.keeper.execute(f"SELECT * FROM {self._copy_of(temporary_table)}"))
        self.keeper.execute(f"DROP TABLE {self._copy_of(temporary_table)}")
        return rows

    def _copy_of(self, temporary_table: str) -> str:
        return quoted(self._schemas[0], f"procport_left_{zlib.crc32(temporary_table.encode())}")

    def java_value(self, call: Call, name: str, value: Any) -> Tree:
        if not call.routine:
            parameters = call.unit.binding.parameters if call.unit.binding else []
            return caller.loose_value(value, next((each.sql_type for each in parameters if each.name == name), ""))
        literal = caller.typed_literal(value, self._signature(call).type_of(name))
        return caller.evaluate(self.keeper, self._types, name, literal)

    def default_value(self, call: Call, name: str, expression: str) -> Tree:
        with self._session_for(call) as connection:
            typed = caller.cast(f"({expression}\n)", self._signature(call).type_of(name))
            return caller.evaluate(connection, self._types, name, typed)

    def jdbc_url(self) -> str:
        # Retargeted SQL names every other schema itself.
        path = quote(",".join(map(quoted, self._application_path if self.source is self.module else ["public"])))
        flags = "&".join(["sslmode=disable", "gssEncMode=disable", f"currentSchema={path}", *self.jdbc_flags])
        return f"jdbc:postgresql://{self.server.host}:{self.server.port}/{self.user}?{flags}"

    def _signature(self, call: Call) -> caller.Signature:
        if call.unit.id not in self._signatures:
            self._signatures[call.unit.id] = caller.Signature(self.keeper, self._types, self._oids[call.unit.id], call)
        return self._signatures[call.unit.id]

    def _path(self, own: tuple[str, ...]) -> tuple[str, ...]:
        """The scripts do not say which path the application uses, so it holds every schema."""
        return tuple(dict.fromkeys([*own, *self._schemas]))

    @contextmanager
    def _session_for(self, call: Call) -> Iterator[Connection]:
        """The last case's session where that can serve, since a new one takes longer than most calls."""
        connection, self._idle = self._idle or self._connect(), None
        try:
            connection.use_schemas(self._path(call.search_path))
            yield connection
            if self.reuses_sessions:
                with suppress(ServerError, ConnectionLost):
                    connection.execute("DISCARD ALL")
                    self._idle = connection
        finally:
            if self._idle is not connection:
                connection.raw.close()

    def _connect(self) -> Connection:
        return Connection(self.server, self.user, self.password, self.user)

    def _as_administrator(self, database: str) -> Connection:
        return Connection(self.server, self.server.admin_user, self.server.admin_password, database)


class _Session(Session):
    def __init__(self, connection: Connection, types: Types, signature: Callable[[Call], caller.Signature]) -> None:
        self._connection = connection
        self._types = types
        self._signature = signature

    def call(self, call: Call) -> Outcome:
        try:
            if not call.routine:
                return caller.run_statement(self._connection, self._types, call)
            return caller.run_routine(self._connection, self._types, self._signature(call), call)
        finally:
            if self._connection.in_transaction:
                self._connection.execute("ROLLBACK")

    def ask(self, sql: str) -> str | None:
        try:
            cursor = self._connection.execute(sql)
        except ServerError:
            return None
        return str(row[0]) if cursor.description and (row := cursor.fetchone()) else ""


def for_sandbox(statement: ScriptStatement) -> str | None:
    """The statement as the sandbox's role can run it, or None if it is done already or not needed."""
    sql = statement.span.text
    opening = opening_of(statement.span, Dialect.POSTGRES)
    if statement.kind == "extension" or (statement.kind == "setting" and _IGNORED_SETTING.search(sql)):
        return None
    if opening.object == "SCHEMA" and opening.verb in ("CREATE", "DROP"):
        return None
    if opening.verb == "ALTER" and (switch := _ALL_TRIGGERS.search(sql)):
        return f"SET session_replication_role = {'replica' if switch[1].upper() == 'DISABLE' else 'origin'}"
    return sql
