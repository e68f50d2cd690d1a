"""Connections to MySQL whose errors are the proof's own."""

import calendar
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import pymysql
from pymysql.constants import FIELD_TYPE

from engine.proof.data.values import NOW
from engine.proof.database import ConnectionLost, Fault, ServerError
from engine.proof.values import Row, canonical
from engine.toolchain.servers import Server

# By error number; see "Server Error Message Reference" in the MySQL manual.
_NUMBERS: dict[Fault, tuple[int, ...]] = {
    "missing": (1049, 1051, 1054, 1091, 1109, 1146, 1305, 1356, 1360, 1449, 1630, 1824),
    "invalid": (1052, 1055, 1064, 1093, 1111, 1136, 1137, 1140, 1222, 1241, 1318, 1328, 1414, 1582),
    "forbidden": (1044, 1045, 1142, 1143, 1227, 1290, 1370),
    "exists": (1050,),
    "raised": (1643, 1644),
}
_FAULTS = {number: fault for fault, numbers in _NUMBERS.items() for number in numbers}
_MIXED_COLLATIONS = (1267, 1270, 1271)
# A COERCIBLE operand is a value, which clashes only if the other character set cannot hold it. Of more than three
# operands the server names none, so a value may be among them; in a UNION it reports such a value as 1267.
_CLASH_OF_TYPES = re.compile(
    r",(?:IMPLICIT|EXPLICIT)\).*,(?:IMPLICIT|EXPLICIT)\)|,NONE\)|collations for operation 'UNION'"
)
_CLIENT_ERRORS = range(2000, 3000)
_MOST_PREPARED = 100
# As for a query of more tables than the server keeps the definitions of.
_CANNOT_STAY_PREPARED = 1615
# A stopped clock stands at this many seconds after 1970.
CLOCK = calendar.timegm(NOW.timetuple())


def quoted(*names: str) -> str:
    return ".".join("`" + name.replace("`", "``") + "`" for name in names)


@contextmanager
def _own_errors() -> Iterator[None]:
    try:
        yield
    except pymysql.MySQLError as error:
        number, message = error.args[0], str(error.args[-1])
        sqlstate = getattr(error, "sqlstate", None)
        if not sqlstate and (not isinstance(number, int) or not number or number in _CLIENT_ERRORS):
            raise ConnectionLost(f"The connection to the MySQL sandbox was lost: {message}") from None
        raise ServerError(sqlstate or "HY000", message, fault_of(number, message), number) from None


def fault_of(number: int, message: str) -> Fault:
    """A mix of collations that one value causes is an answer, which the Java must give too."""
    if number in _MIXED_COLLATIONS and _CLASH_OF_TYPES.search(message):
        return "invalid"
    return _FAULTS.get(number, "other")


class Connection:
    def __init__(
        self,
        server: Server,
        user: str,
        password: str,
        database: str | None = None,
        *,
        autocommit: bool = True,
        stops_clock: bool = True,
    ) -> None:
        with _own_errors():
            self.raw = pymysql.connect(
                host=server.host,
                port=server.port,
                user=user,
                password=password,
                database=database,
                autocommit=autocommit,
                charset="utf8mb4",
                collation="utf8mb4_0900_ai_ci",
                init_command=f"SET timestamp = {CLOCK}, autocommit = {autocommit}" if stops_clock else None,
                ssl_disabled=True,
                max_allowed_packet=1 << 30,
            )
        self.cursor = self.raw.cursor()
        self._prepared: dict[str, str] = {}

    @property
    def id(self) -> int:
        return int(self.raw.thread_id())  # type: ignore[no-untyped-call]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(pymysql.MySQLError):
            self.raw.close()

    def literal(self, value: Any) -> str:
        return self.cursor.mogrify("%s", [value])

    def query(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        with _own_errors():
            self.cursor.execute(sql, values or None)
            return list(self.cursor.fetchall())

    def query_often(self, sql: str) -> list[tuple[Any, ...]]:
        """The server keeps it parsed, which costs more than running it on small tables."""
        if sql not in self._prepared:
            if len(self._prepared) == _MOST_PREPARED:
                self._prepared.clear()
            name = f"often_{len(self._prepared)}"
            self.query(f"PREPARE {name} FROM %s", sql)
            self._prepared[sql] = name
        try:
            return self.query(f"EXECUTE {self._prepared[sql]}")
        except ServerError as error:
            if error.number != _CANNOT_STAY_PREPARED:
                raise
            return self.query(sql)

    def result_sets(self, sql: str) -> list[list[Row]]:
        sets = []
        with _own_errors():
            self.cursor.execute(sql)
            while self.cursor.description:
                bits = [column[1] == FIELD_TYPE.BIT for column in self.cursor.description]
                sets.append([list(map(_text, row, bits)) for row in self.cursor.fetchall()])
                if not self.cursor.nextset():
                    break
        return sets


def _text(value: Any, is_bits: bool) -> str | None:
    return canonical(int.from_bytes(value) if is_bits and isinstance(value, bytes) else value)
