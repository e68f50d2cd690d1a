"""What a reviewer should know of a routine, seen from the whole of its body."""

from collections.abc import Iterable

from engine.findings import Finding
from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.routines import LoweredRoutine
from engine.ir.words import has_word
from engine.options import BOOKKEEPING_COLUMN_WORDS, Options
from engine.sql.types import SqlType


def review_notes(lowered: LoweredRoutine, options: Options) -> tuple[set[str], list[Finding]]:
    """Its features and findings, with those that lowering met on the way."""
    queries = lowered.queries()
    loops = (each for each in stmt.walk(lowered.body) if isinstance(each, stmt.Loop))
    found = {
        "write": any(query.writes for query in queries),
        "row-lock": any(query.locks for query in queries),
        "query-in-loop": any(
            isinstance(part, ir.RunQuery) for loop in loops for part in stmt.all_expressions(loop.body)
        ),
        "database-expression": any(query.stands_in for query in queries),
    }
    findings = list(lowered.findings)
    if secrets := _secret_columns(lowered, options.hidden_columns):
        message = f"A result set gives the caller {', '.join(secrets)}, as the original did."
        findings.append(lowered.routine.statement.span.finding("secret-column", "warning", message))
    return lowered.features | {feature for feature, is_there in found.items() if is_there}, findings


def _secret_columns(lowered: LoweredRoutine, hidden: Iterable[str]) -> list[str]:
    results = lowered.results
    lists: list[SqlType] = [
        results.type if slot.index is None else results.type.fields[slot.index].type for slot in results.sets
    ]
    words = [word for word in hidden if word not in BOOKKEEPING_COLUMN_WORDS]
    columns = (field.name for each in lists if each.element for field in each.element.fields)
    return [name for name in dict.fromkeys(columns) if any(has_word(name, word) for word in words)]
