"""A rule for each feature that the translator reports. The confidences are estimates, and were not measured."""

from typing import Any

from django.db import migrations

# Name, feature, dialect, risk, confidence, pattern, advice.
SHIPPED = [
    (
        "Dynamic SQL", "dynamic-sql", "", "high", 0.6,
        "DynamicSql keeps the routine's own words apart from its values. It binds the values, checks table and column "
        "names against SchemaNames, and refuses any other text.",
        "SQL is put together at run time. Check where each part of its text comes from.",
    ),
    (
        "Transaction control", "transaction", "", "medium", 0.8,
        "A @Transactional method that commits and rolls back through RoutineSession, on the transaction's own "
        "connection.",
        "It commits or rolls back by itself. Check what a caller's open transaction expects.",
    ),
    (
        "SQL in a loop", "query-in-loop", "", "medium", 0.85,
        "A mapper call in the loop's body, once for each pass. Nothing is batched.",
        "Each pass of the loop is now a round trip to the database. Try it at real volume.",
    ),
    (
        "Row lock", "row-lock", "", "medium", 0.85,
        "The locking clause stays in the mapper's SQL, which a @Transactional method runs.",
        "Locks are now held across round trips, so for longer. Cases do not test concurrent calls.",
    ),
    (
        "Cursor", "cursor", "", "medium", 0.85,
        "A for loop over the mapper's list of rows, where that means the same, and otherwise the support class Cursor. "
        "All rows are read at OPEN.",
        "The cursor's rows are read into the application. Check memory at real volume.",
    ),
    (
        "MySQL handler", "handler", "mysql", "medium", 0.8,
        "An EXIT handler is a catch around its block, and a CONTINUE handler a catch around each statement that can "
        "raise. A NOT FOUND handler is written where no row is found. SqlError reads the SQLSTATE.",
        "It catches errors. Deadlocks and lost connections reach it too, and no case causes them.",
    ),
    (
        "PostgreSQL EXCEPTION block", "handler", "postgres", "medium", 0.8,
        "try and catch, with a Subtransaction that undoes the block's writes. SqlError reads the SQLSTATE.",
        "It catches errors. Deadlocks and lost connections reach it too, and no case causes them.",
    ),
    (
        "Savepoint", "savepoint", "", "medium", 0.85,
        "RoutineSession sets, releases and rolls back to the savepoint, on the transaction's own connection.",
        "Part of its work can be undone. It needs one connection for the whole call.",
    ),
    (
        "Temporary table", "temporary-table", "", "medium", 0.75,
        "It stays a temporary table, which mapper statements create and use on the transaction's connection.",
        "A temporary table lives as long as the connection, which a pool hands on.",
    ),
    (
        "User variable", "user-variable", "", "medium", 0.75,
        "It stays on the connection, where RoutineSession reads and sets it.",
        "Session variables belong to one connection. Check who else reads or sets them.",
    ),
    (
        "Clock", "clock", "", "medium", 0.85,
        "RoutineSession asks the database for the time. The JVM's clock is not used.",
        "It reads the clock. The application and the database must agree on the time zone.",
    ),
    (
        "Write", "write", "", "low", 0.95,
        "The statement stays SQL in the table's mapper XML, with every variable bound. The method is @Transactional.",
        "The application's database account needs its own rights on the tables written.",
    ),
    (
        "Generated key", "generated-key", "", "low", 0.9,
        "RoutineSession reads LAST_INSERT_ID(), currval or lastval on the transaction's own connection.",
        "It reads back a generated key, which must come from the connection that made it.",
    ),
    (
        "Raised error", "raise", "", "low", 0.95,
        "SIGNAL and RAISE EXCEPTION throw the module's exception class, RoutineException by default, with the "
        "SQLSTATE and the message.",
        "Its errors arrive as Java exceptions. Callers that match on SQLSTATE must read it from those.",
    ),
    (
        "Result set", "result-set", "", "low", 0.9,
        "A List of typed rows. It is the method's result, or a component of the returned record if there is more to "
        "return.",
        "Rows are returned as a list in memory. Check the size of the largest result.",
    ),
    (
        "OUT parameter", "out-parameter", "", "low", 0.95,
        "OUT and INOUT values are components of the record that the method returns.",
        "OUT values are components of the returned record, so callers must change.",
    ),
    (
        "Call of a routine", "routine-call", "", "low", 0.95,
        "A call of the other routine's method, in the same service or in one that the constructor receives.",
        "It calls other routines. Release it together with their Java.",
    ),
    (
        "Expression without a Java form", "database-expression", "", "low", 0.9,
        "A mapper statement selects the expression, with its variables bound.",
        "The database evaluates some of its expressions, at one round trip each.",
    ),
    (
        "Loop", "loop", "", "low", 0.95,
        "A Java for or while loop. LEAVE and EXIT become break, and ITERATE and CONTINUE become continue.",
        "Check that the cases reach no pass, one pass and several.",
    ),
    (
        "Branch", "branch", "", "low", 0.95,
        "if and else. A comparison of values that may be NULL is a support method such as lessThan, which is false "
        "where SQL gives NULL.",
        "In an edit, do not negate a comparison by swapping its branches: NULL takes the else.",
    ),
    (
        "Array", "array", "", "low", 0.85,
        "A List. SqlArrays reads and changes its elements as PostgreSQL does.",
        "SQL counts elements from 1, and a List from 0. Arrays of several dimensions are not translated.",
    ),
    (
        "Record variable", "record", "", "low", 0.9,
        "A Java record. Assigning a field makes a changed copy, and a variable holds the record's EMPTY in place of "
        "null.",
        "The record has the columns of today's schema. Generate it again when they change.",
    ),
]  # fmt: skip


def ship(apps: Any, _editor: Any) -> None:
    rule = apps.get_model("rules", "Rule")
    fields = ("name", "feature", "dialect", "risk", "confidence", "pattern", "advice")
    rule.objects.bulk_create((rule(**dict(zip(fields, row, strict=True))) for row in SHIPPED), ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("rules", "0001_initial")]
    operations = [migrations.RunPython(ship, migrations.RunPython.noop)]
