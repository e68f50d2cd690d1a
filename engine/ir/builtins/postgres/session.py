"""What only the connection knows: the clock, the user, sequences and settings."""

from collections.abc import Sequence

from engine.ir.builtins.postgres.conversions import widen
from engine.ir.builtins.postgres.types import NAME, TIME, TIMESTAMP, TIMESTAMPTZ
from engine.ir.builtins.registry import Registry
from engine.ir.values import SESSION, Apply, Expr, Literal, Nulls
from engine.sql.types import BIGINT, BOOLEAN, DATE, INT, TEXT, Kind, SqlType

SESSION_BUILTINS = Registry()
# Words of the grammar that have no entry in the server's catalog.
KEYWORD_TYPES = {
    "current_timestamp": TIMESTAMPTZ,
    "localtimestamp": TIMESTAMP,
    "localtime": TIME,
    "current_date": DATE,
    "current_time": SqlType(Kind.OTHER, "timetz"),
    **dict.fromkeys(("user", "current_role", "current_catalog"), NAME),
}


def session_call(name: str, args: Sequence[Expr]) -> Expr | None:
    if name in ("current_timestamp", "localtimestamp") and len(args) == 1:
        clock = SESSION_BUILTINS.call(name, (), widen)
        if clock is None or not isinstance(args[0], Literal) or args[0].value not in range(7):
            return None
        return Apply(clock.type, "Dates", "roundSeconds", (clock, Literal(INT, args[0].value)))
    return SESSION_BUILTINS.call(name, args, widen)


def _declare(names: str, params: Sequence[SqlType], result: SqlType, method: str, nulls: Nulls = Nulls.NEVER) -> None:
    may_fail = bool(params) or method == "lastval"
    SESSION_BUILTINS.declare(
        names, params, result, f"{SESSION}.{method}", nulls=nulls, may_fail=may_fail, volatile=True
    )


_declare("now current_timestamp transaction_timestamp", [], TIMESTAMPTZ, "now")
_declare("clock_timestamp", [], TIMESTAMPTZ, "clockTimestamp")
_declare("statement_timestamp", [], TIMESTAMPTZ, "statementTimestamp")
_declare("localtimestamp", [], TIMESTAMP, "localTimestamp")
_declare("localtime", [], TIME, "localTime")
_declare("current_date", [], DATE, "currentDate")
_declare("current_user current_role user", [], NAME, "currentUser")
_declare("session_user", [], NAME, "sessionUser")
_declare("nextval", [TEXT], BIGINT, "nextval", Nulls.STRICT)
_declare("currval", [TEXT], BIGINT, "currval", Nulls.STRICT)
_declare("lastval", [], BIGINT, "lastval")
_declare("current_setting", [TEXT], TEXT, "currentSetting", Nulls.STRICT)
_declare("current_setting", [TEXT, BOOLEAN], TEXT, "currentSetting", Nulls.MAYBE)
_declare("set_config", [TEXT, TEXT, BOOLEAN], TEXT, "setConfig", Nulls.MAYBE)
