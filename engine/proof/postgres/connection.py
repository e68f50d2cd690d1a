"""Connections to PostgreSQL whose errors are the proof's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import psycopg
from psycopg.pq import TransactionStatus

from engine.proof.database import ConnectionLost, Fault, ServerError
from engine.toolchain.servers import Server

# By SQLSTATE; see "PostgreSQL Error Codes" in the manual. The rest of class 42 is `invalid`.
_STATES: dict[Fault, tuple[str, ...]] = {
    "missing": ("42P01", "42703", "42883", "42704", "3F000"),
    "forbidden": ("42501",),
    "exists": ("42P07", "42P06", "42710", "42723", "42P03"),
}
_FAULTS = {state: fault for fault, states in _STATES.items() for state in states}
_RAISING_CODE = ("exec_stmt_raise", "exec_stmt_assert")
# Objects with a lower number are the server's own.
FIRST_USER_OID = 16384
# Of a row `c` of pg_class.
IS_OWN = f"c.oid >= {FIRST_USER_OID} AND c.relpersistence <> 't' AND pg_get_userbyid(c.relowner) = current_user"


def quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def fault_of(state: str) -> Fault:
    return _FAULTS.get(state, "invalid" if state.startswith("42") else "other")


@contextmanager
def own_errors() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        if not error.sqlstate and isinstance(error, psycopg.OperationalError):
            raise ConnectionLost(f"The connection to the PostgreSQL sandbox was lost: {error}") from None
        state = error.sqlstate or "XX000"
        fault = "raised" if error.diag.source_function in _RAISING_CODE else fault_of(state)
        raise ServerError(state, error.diag.message_primary or str(error), fault) from None


class Connection:
    """In autocommit mode."""

    def __init__(self, server: Server, user: str, password: str, database: str) -> None:
        with own_errors():
            self.raw = psycopg.connect(
                host=server.host,
                port=server.port,
                user=user,
                password=password,
                dbname=database,
                autocommit=True,
                client_encoding="UTF8",
                sslmode="disable",
                gssencmode="disable",
                # Outranks PGOPTIONS.
                options="-c TimeZone=UTC -c DateStyle=ISO",
                cursor_factory=psycopg.ClientCursor,
            )
        self._prepared: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.raw.close()

    @property
    def in_transaction(self) -> bool:
        return self.raw.info.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR)

    def execute(self, sql: str, *values: Any) -> psycopg.Cursor[Any]:
        with own_errors():
            return self.raw.execute(sql, values or None)

    def query(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        return self.execute(sql, *values).fetchall()

    def query_often(self, *queries: str) -> list[tuple[Any, ...]]:
        """The rows of them all, in one round trip. The server keeps their plans, which cost more than running them."""
        for sql in queries:
            if sql not in self._prepared:
                self.execute(f"PREPARE often_{len(self._prepared)} AS {sql}")
                self._prepared[sql] = f"EXECUTE often_{len(self._prepared)}"
        if not queries:
            return []
        cursor = self.execute(";".join(self._prepared[sql] for sql in queries))
        rows = cursor.fetchall()
        while cursor.nextset():
            rows += cursor.fetchall()
        return rows

    def use_schemas(self, schemas: tuple[str, ...]) -> None:
        self.execute("SELECT pg_catalog.set_config('search_path', %s, false)", ",".join(map(quoted, schemas)))

    def copy_in(self, sql: str, data: str | bytes) -> None:
        with own_errors(), self.raw.cursor().copy(sql) as copy:
            copy.write(data)

    def copy_out(self, sql: str) -> bytes:
        with own_errors(), self.raw.cursor().copy(sql) as copy:
            return b"".join(copy)
