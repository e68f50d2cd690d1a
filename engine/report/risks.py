"""What can go wrong in production that replaying single calls does not show, by feature of the source."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

RiskLevel = Literal["high", "medium", "low"]


class Risk(BaseModel):
    feature: str
    level: RiskLevel
    text: str


# Highest first. Branches, loops, arrays and records carry no risk beyond what the cases check.
_RISKS: dict[str, tuple[RiskLevel, str]] = {
    "dynamic-sql": ("high", "SQL is put together at run time. Check where each part of its text comes from."),
    "transaction": ("high", "It commits or rolls back by itself. Check what a caller's open transaction expects."),
    "query-in-loop": ("medium", "Each pass of the loop is now a round trip to the database. Try it at real volume."),
    "row-lock": ("medium", "Locks are now held across round trips, so for longer. Cases do not test concurrent calls."),
    "cursor": ("medium", "The cursor's rows are read into the application. Check memory at real volume."),
    "handler": ("medium", "It catches errors. Deadlocks and lost connections reach it too, and no case causes them."),
    "savepoint": ("medium", "Part of its work can be undone. It needs one connection for the whole call."),
    "temporary-table": ("medium", "A temporary table lives as long as the connection, which a pool hands on."),
    "user-variable": ("medium", "Session variables belong to one connection. Check who else reads or sets them."),
    "clock": ("medium", "It reads the clock. The application and the database must agree on the time zone."),
    "write": ("low", "The application's database account needs its own rights on the tables written."),
    "generated-key": ("low", "It reads back a generated key, which must come from the connection that made it."),
    "raise": ("low", "Its errors arrive as Java exceptions. Callers that match on SQLSTATE must read it from those."),
    "result-set": ("low", "Rows are returned as a list in memory. Check the size of the largest result."),
    "out-parameter": ("low", "OUT values are components of the returned record, so callers must change."),
    "routine-call": ("low", "It calls other routines. Release it together with their Java."),
    "database-expression": ("low", "The database evaluates some of its expressions, at one round trip each."),
}


def risks_of(features: Iterable[str]) -> list[Risk]:
    present = set(features)
    return [Risk(feature=name, level=level, text=text) for name, (level, text) in _RISKS.items() if name in present]
