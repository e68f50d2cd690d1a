"""Holds expressions to the server: the same type, and for each row the same text or the same error."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from engine.ir.builtins.postgres.types import key_of
from engine.ir.values import Apply, Expr
from engine.sql.types import TEXT, Kind, SqlType
from tests.builtins.harness import Outcome, Probe, evaluate, java
from tests.builtins.postgres.samples import ZONE

PROBE = """
CREATE FUNCTION {name}(given text[], OUT shown text, OUT state text, OUT message bytea, OUT type text) AS $probe$
DECLARE {variables}
BEGIN
    DECLARE {assigned} result record;
    BEGIN
        SELECT {value} AS value INTO result;
        shown := CASE WHEN result.value IS NOT NULL THEN format('%s', result.value) END;
        type := pg_typeof(result.value);
    END;
EXCEPTION WHEN OTHERS THEN
    state := SQLSTATE;
    -- As bytes, since a message may quote half of a character.
    message := textsend(SQLERRM);
END $probe$ LANGUAGE plpgsql
"""


@dataclass(frozen=True)
class Case:
    # Over the variables a0, a1 and so on.
    sql: str
    expr: Expr
    types: Sequence[SqlType]
    rows: Sequence[Sequence[object]]
    # Whether `sql` is assigned to a variable of the expression's type, rather than being of that type.
    is_assigned: bool = False


def sql_type(type_):
    if type_.kind in (Kind.TIMESTAMP, Kind.TIMESTAMPTZ) or type_.precision or type_.length:
        return str(type_)
    return f"{sql_type(type_.element)}[]" if type_.element else key_of(type_).removeprefix("enum ")


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def differences(connection, cases):
    """One line for each case that disagrees, with its first few rows that do."""
    probes = [Probe(_printable(case.expr), case.types, case.rows) for case in cases]
    found = []
    with connection.transaction(force_rollback=True):
        for number, (case, ours) in enumerate(
            zip(cases, evaluate("postgres", probes, "Texts.output", ZONE), strict=True)
        ):
            theirs, types = _ask(connection, f"probe_{number}", case)
            wrong = [
                f"{row}: {_brief(mine)}, but the server gives {_brief(real)}"
                for row, mine, real in zip(case.rows, ours, theirs, strict=True)
                if mine != real and not _is_refused_rightly(mine, real)
            ]
            (claimed,) = connection.execute("SELECT %s::regtype::text", [sql_type(case.expr.type)]).fetchone()
            wrong += [f"{claimed}, but the server gives {real}" for real in types - {claimed, None}]
            if wrong:
                signature = ", ".join(map(str, case.types))
                found.append(f"{case.sql} ({signature}) as {case.expr.type}, {java(case.expr)}: {len(wrong)} differ")
                found += [f"    {line}" for line in wrong[:4]]
    return found


def _printable(expr):
    return Apply(TEXT, "Money", "moneyText", (expr,)) if expr.type.kind is Kind.MONEY else expr


def _is_refused_rightly(mine, real):
    """The Java has no NaN numeric, no infinite interval and no lower bound, and must say so rather than go on."""
    if mine.state != "java" or "is not supported outside the database" not in mine.message:
        return False
    if real.text is None:
        return "numeric" in mine.message or "infinite" in mine.message
    return real.text.lower().lstrip("-") in ("nan", "infinity") or real.text.startswith("[")


def _ask(connection, name, case):
    variables = "".join(f"a{at} {sql_type(type_)} := given[{at + 1}]; " for at, type_ in enumerate(case.types))
    assigned = f"assigned {sql_type(case.expr.type)} := {case.sql};" if case.is_assigned else ""
    value = "assigned" if case.is_assigned else case.sql
    connection.execute(PROBE.format(name=name, variables=variables, assigned=assigned, value=value))
    given = [_array_text([*row, 0]) for row in case.rows]
    query = f"SELECT p.* FROM unnest(%s::text[]) WITH ORDINALITY g(cells, n), {name}(cells::text[]) p ORDER BY n"
    answers = connection.execute(query, [given]).fetchall()
    outcomes = [
        Outcome(state=state, message=message.decode(errors="replace")) if state else Outcome(shown)
        for shown, state, message, _ in answers
    ]
    return outcomes, {answer[3] for answer in answers}


def _array_text(values):
    def element(value):
        return "NULL" if value is None else '"' + _text(value).replace("\\", "\\\\").replace('"', '\\"') + '"'

    return "{" + ",".join(map(element, values)) + "}"


def _text(value):
    match value:
        case list():
            return _array_text(value)
        case bytes():
            return f"\\x{value.hex()}"
        case Decimal():
            return f"{value:f}"
    return str(value)


def _brief(outcome):
    return (f"{outcome.state} {outcome.message}" if outcome.state else repr(outcome.text))[:200]
