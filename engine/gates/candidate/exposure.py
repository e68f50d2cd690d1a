"""No secret column in what a unit returns, and no audit column in what it takes."""

from collections.abc import Iterable

from engine.gates.candidate.comparison import Comparison
from engine.gates.candidate.declarations import Declaration, result
from engine.gates.candidate.project import Project
from engine.gates.candidate.secrets import secret_words, secrets_read, secrets_returned
from engine.ir.words import has_word, split_words
from engine.options import BOOKKEEPING_COLUMN_WORDS


def check_secrets(both: Comparison) -> None:
    options = both.options
    for unit, statements in both.statements.items():
        queries = [query for each in both.originals(unit) for query in each.queries]
        read = {name for query in queries for name in secrets_read(query, options)}
        read |= _pasted_names(both, unit)
        for statement in (each for each in statements if each.is_mapped or each in both.new_statements):
            for name in (name for query in both.read(statement).queries for name in secrets_read(query, options)):
                if name not in read:
                    what = f"reads the secret column {name}, which the original does not; list the columns without it"
                    both.refuse_statement(unit, "secret-column", statement, what)
        if unit is None:
            continue
        source = both.source(unit)
        given = [each.name for each in _returned(both.reference, unit)]
        # A loose statement that returns one bare value has no field to show what that is.
        given += secrets_returned(source, options) if source.routine or given else read
        allowed = {word for name in given for word in secret_words(name, options)}
        for field in _returned(both.candidate, unit):
            if secret_words(field.name, options) - allowed and field.type.lower() != "boolean":
                message = f"{field.name} is a secret, which the original does not return; return a class without it"
                both.refuse([unit], "secret-column", field.path, field.line, message)


def check_audit_inputs(both: Comparison) -> None:
    columns = [column.name for table in both.module.catalog.tables.values() for column in table.columns]
    # `createTimeFrom` is a filter, and no column.
    audited = {"".join(split_words(name)) for name in (*BOOKKEEPING_COLUMN_WORDS, *columns)}
    for unit, entry in both.candidate.entries.items():
        given = [each.name for each in both.reference.inputs(both.reference.entries.get(unit, ("", "")))]
        if routine := both.source(unit).routine:
            given += [each.name for each in routine.parameters if each.name and each.mode not in ("out", "table")]
        given += _pasted_names(both, unit)
        for field in both.candidate.inputs(entry):
            if _audit_words([field.name]) - _audit_words(given) and "".join(split_words(field.name)) in audited:
                message = (
                    f"{field.name} is an audit column, which the original lets no caller set; take it out of the input"
                )
                both.refuse([unit], "audit-input", field.path, field.line, message)


def _pasted_names(both: Comparison, unit: str | None) -> set[str]:
    """The columns that a manual loose statement names itself, and does not merely take in with `*`."""
    if unit is None or unit in both.reference.entries or both.source(unit).routine:
        return set()
    named = {each.value.lower() for each in both.source(unit).tokens if each.is_name}
    tables = both.module.catalog.tables.values()
    return {column.name for table in tables for column in table.columns if column.name.lower() in named}


def _returned(project: Project, unit: str) -> list[Declaration]:
    methods = project.methods(project.entries.get(unit, ("", "")))
    return project.fields(word for path, method in methods for word in result(path, method).words)


def _audit_words(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in BOOKKEEPING_COLUMN_WORDS if has_word(name, word)}
