"""What the proof needs of a database server. Each dialect has a package that provides it."""

import secrets
import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from engine.errors import ToolError
from engine.findings import Finding
from engine.java.project import JDBC_FLAGS
from engine.options import Dialect
from engine.proof.calls import Call
from engine.proof.cases import Rows
from engine.proof.data.layout import Layout
from engine.proof.data.setup import statements_for
from engine.proof.results import Outcome
from engine.proof.values import Row, Tree
from engine.sql.module import Module, ScriptStatement

# `missing`: a table, column, function or type is not there. `invalid`: the SQL can never run.
# `forbidden`: the sandbox's role may not do it. `raised`: the routine worded the error itself.
Fault = Literal["missing", "invalid", "forbidden", "exists", "raised", "other"]
SEQUENCE = "sequence "


@dataclass
class ServerError(Exception):
    sqlstate: str
    message: str
    fault: Fault = "other"
    # The vendor's, which PostgreSQL has none of.
    number: int | None = None

    def __str__(self) -> str:
        return f"{self.message} (SQLSTATE {self.sqlstate})"


class NotRun(Exception):
    """A case that gave no outcome to compare. The message is a sentence."""


class OutOfTime(NotRun):
    pass


class UnfitArgument(NotRun):
    """The message names the parameter."""


class ConnectionLost(ToolError):
    pass


@contextmanager
def as_tool_error() -> Iterator[None]:
    try:
        yield
    except ServerError as error:
        raise ToolError(f"The sandbox database could not be set up: {error}") from None


class Stamp(NamedTuple):
    """A cheap digest of a table, taken by the server."""

    # Starts with the number of rows and a colon.
    content: str
    # Changes when rows are rewritten with the same values, where that moves them within the table.
    layout: str = ""

    @property
    def has_rows(self) -> bool:
        return not self.content.startswith("0:")


class Tables(ABC):
    """Reads the tables and puts them back. Made once the scripts are loaded; the first one copies the seed rows."""

    def mark(self) -> object:
        """Cheap, and the same only while no row, counter or structure can have changed. None where there is none."""
        return None

    @abstractmethod
    def structure(self) -> set[str]:
        """A line for each column, index and view."""

    @abstractmethod
    def stamps(self) -> dict[str, Stamp]:
        """By the table's name as an outcome gives it."""

    @abstractmethod
    def find_tables(self) -> None:
        """Look again for tables, after the structure changed."""

    @abstractmethod
    def rows(self, table: str) -> list[Row]: ...

    @abstractmethod
    def drop(self, tables: Collection[str]) -> None: ...

    @abstractmethod
    def restore(self, tables: Collection[str]) -> None:
        """Put back these tables' seed rows and every counter, without firing a trigger."""

    @abstractmethod
    def clear(self, filled: Collection[str]) -> None:
        """Empty every table, of which these have rows. No trigger fires."""

    @abstractmethod
    def restart_counters(self, tables: Collection[str] | None) -> None:
        """Put at its start the counter of each table with one of these bare names, or of all. More may be put back."""

    @abstractmethod
    def next_keys(self) -> dict[str, int]:
        """What each counter gives next: by the name of its table, and for a sequence by SEQUENCE and its bare name."""

    @abstractmethod
    def adopt_seed(self, other: Self, table: str) -> None:
        """From now on `restore` puts back the rows that `other` holds as this table's seed."""


class Session(ABC):
    """A connection with nothing left on it, on which originals are called."""

    @abstractmethod
    def call(self, call: Call) -> Outcome:
        """Run the original, and commit or roll back. Raises ServerError."""

    @abstractmethod
    def ask(self, sql: str) -> str | None:
        """The first value that the SQL gives, "" if it gives none, or None if it fails."""


class Database(ABC):
    """A module's database. On a sandbox server, users' SQL runs as a role that owns it and can do nothing else."""

    # Whether a case may have the session of the one before, once the server has reset it.
    reuses_sessions = False

    def __init__(self, module: Module, user: str | None = None) -> None:
        self.module = module
        # The module whose routines the Java stands for. It is another where this database is a target.
        self.source = module
        self._layout = Layout(module.catalog)
        self.jdbc_flags = list(JDBC_FLAGS[module.dialect])
        self.user = user or f"proof_{secrets.token_hex(6)}"
        self.password = secrets.token_hex(16)

    @property
    def stops_clock(self) -> bool:
        """Only a MySQL original's clock can be stopped, and both sides must have the same."""
        return self.source.dialect is Dialect.MYSQL

    @abstractmethod
    def create(self) -> None:
        """An empty database, in place of any earlier one. The copies of the seed rows outlive it."""

    @abstractmethod
    def drop(self) -> None: ...

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def end_sessions(self) -> None:
        """Stop whatever the scripts or a case are running. Called from any thread."""

    @abstractmethod
    def load(self, statement: ScriptStatement) -> None:
        """Run one statement of the scripts. Raises ServerError."""

    @abstractmethod
    def end_file(self) -> None:
        """Commit what the script left open."""

    @abstractmethod
    def drop_table(self, schema: str, name: str, kind: str) -> None: ...

    @abstractmethod
    def routine_faults(self) -> dict[str, str]:
        """By id, the routines that were created but are gone or do not pass the server's own check."""

    @abstractmethod
    def tables(self) -> Tables: ...

    @abstractmethod
    def forget_seed(self) -> None:
        """The next `tables` copies the seed rows anew."""

    @abstractmethod
    def keep_only(self, routine_ids: Collection[str]) -> dict[str, str]:
        """Drop all other routines. Gives the reason for each that the server would not drop."""

    @abstractmethod
    def fill(self, setup: Sequence[str]) -> None:
        """Run a case's INSERTs, with triggers and constraints in force, and commit. Raises ServerError."""

    @abstractmethod
    def session(self, call: Call) -> AbstractContextManager[Session]: ...

    @abstractmethod
    def copying(self, temporary_table: str) -> str:
        """SQL by which a session hands over a temporary table of its own. The name is as the source writes it."""

    @abstractmethod
    def take_copy(self, temporary_table: str) -> list[Row]:
        """The rows that `copying` handed over. The copy is dropped."""

    @abstractmethod
    def java_value(self, call: Call, name: str, value: Any) -> Tree:
        """An argument in the form that the worker converts to Java."""

    @abstractmethod
    def default_value(self, call: Call, name: str, expression: str) -> Tree: ...

    @abstractmethod
    def jdbc_url(self) -> str:
        """One for every unit, as an application has."""

    def findings(self) -> list[Finding]:
        """About the server itself."""
        return []

    def setup_for(self, rows: Rows) -> list[str]:
        """The SQL that puts in a case's rows."""
        return statements_for(rows, self._layout)

    def column_query(self, table: str, column: str) -> str:
        return self._layout.column_query(table, column)

    def jdbc_connection(self) -> dict[str, Any]:
        """As the JVM worker takes it."""
        return {"url": self.jdbc_url(), "user": self.user, "password": self.password}

    @contextmanager
    def time_limit(self, seconds: float, what: str) -> Iterator[None]:
        """The server's own time limits can be switched off or caught by the SQL; ending its session cannot."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            with suppress(ServerError, ConnectionLost):
                self.end_sessions()

        timer = threading.Timer(seconds, expire)
        timer.start()
        try:
            yield
        except (ServerError, ConnectionLost):
            if not expired.is_set():
                raise
        finally:
            timer.cancel()
            timer.join()
        if expired.is_set():
            raise OutOfTime(f"{what} did not end within {seconds:g} seconds.")
