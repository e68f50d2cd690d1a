"""Takes each loose statement to a named unit, translated or with the reason why not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from engine.errors import InputError
from engine.findings import Finding
from engine.ir.analysis.cardinality import Cardinality
from engine.ir.analysis.statement import SqlStatement
from engine.ir.lowering.schema import Schema
from engine.ir.words import split_words
from engine.java import names
from engine.loose.choices import Choice, choose, first_reading, override
from engine.loose.columns import is_delete_flag
from engine.loose.guards import guard
from engine.loose.lowering import LoweredStatement, lower_statement
from engine.loose.meeting import Use, plural
from engine.loose.reading import Arguments, prepared_tokens, require_known_names
from engine.loose.splitting import VERBS, LooseStatement
from engine.options import Options, StatementOverride
from engine.sql.source import Untranslatable
from engine.sql.tokens import Token

_MAX_NAME = 70
_FILTERS = (Use.EQUALS, Use.MEMBER, Use.PATTERN, Use.LOWER_BOUND, Use.UPPER_BOUND)


@dataclass(eq=False)
class LooseUnit:
    statement: LooseStatement
    # The method's name before any override.
    id: str = ""
    method: str = ""
    tokens: Sequence[Token] = ()
    # As first read; None if it could not be.
    sql: SqlStatement | None = None
    choices: list[Choice] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    lowered: LoweredStatement | None = None
    reason: str | None = None


def loose_units(
    statements: Sequence[LooseStatement],
    schema: Schema,
    options: Options,
    excluded: Mapping[str, str],
    routine_ids: Sequence[str],
) -> list[LooseUnit]:
    units = [_read(statement, schema) for statement in statements]
    _name(units, routine_ids)
    _apply_overrides(units, options.overrides)
    for unit in units:
        unit.reason = unit.reason or excluded.get(unit.id)
        if unit.reason is None:
            try:
                unit.lowered = lower_statement(unit.statement, unit.tokens, unit.choices, unit.method, schema, options)
            except Untranslatable as problem:
                unit.reason = str(problem)
    return units


def _read(statement: LooseStatement, schema: Schema) -> LooseUnit:
    unit, arguments = LooseUnit(statement), Arguments.of(schema, statement)
    try:
        unit.tokens = prepared_tokens(statement)
        sql = first_reading(unit.tokens, arguments)
        require_known_names(sql)
        unit.sql, unit.choices = sql, choose(unit.tokens, sql)
        guard(sql)
        unit.findings = list(arguments.findings)
    except Untranslatable as problem:
        unit.reason = str(problem)
    except RecursionError:
        unit.reason = f"{statement.span}: it is nested too deeply"
    return unit


def _is_method_name(name: str) -> bool:
    return (
        name.isidentifier()
        and name != "_"
        and len(name) <= _MAX_NAME
        and name not in names.KEYWORDS | names.OBJECT_METHODS
    )


def _name(units: Sequence[LooseUnit], routine_ids: Sequence[str]) -> None:
    named: dict[str, LooseUnit] = {}
    for unit in units:
        if given := unit.statement.given_name:
            method = given if _is_method_name(given) else names.camel(given)
            if first := named.get(method):
                taken = f"{unit.statement.span}: the statement at {first.statement.span} is named {method} too"
                unit.reason = unit.reason or f"{taken}; give one of them another name"
            else:
                named[method], unit.method = unit, method
    candidates = {unit: _name_choices(unit) for unit in units if not unit.method}
    # A statement without a method must not push another off its name.
    for has_method in (True, False):
        own = {unit: words for unit, words in candidates.items() if (unit.reason is None) == has_method}
        for unit, name in names.distinct(own, names.camel, [*routine_ids, *named]).items():
            named[name], unit.method = unit, name
    for unit in units:
        unit.id = f"{unit.method} (statement)" if unit.method in routine_ids else unit.method


def _name_choices(unit: LooseUnit) -> list[str]:
    sql, verb = unit.sql, unit.statement.verb
    at_line = f"at line {unit.statement.span.line}"
    if sql is None:
        return [f"{verb if verb in VERBS else 'statement'} {at_line}"]
    words, table = sql.wording, sql.resolver.subject or ""
    verb, subjects = words.verb, words.subjects
    if verb == "find" and sql.cardinality is Cardinality.MANY:
        verb = "list"
    if verb == "update" and _sets_flag(unit):
        verb, subjects = "mark", ("deleted",)
    # A blank ends the name of a parameter.
    own = [_without(table, subject) for subject in subjects if not subject.endswith(" ")]
    short = f"{verb} {table} {' and '.join(own) if len(own) <= 2 else ''}"
    tested = [(choice, site.met) for choice in unit.choices for site in choice.sites[:1] if site.met.use in _FILTERS]
    keys = [_key(choice) for choice, _ in tested if choice.role == "parameter"]
    filters = [met.subject for choice, met in tested if choice.role == "constant" and not is_delete_flag(met.subject)]
    paged = " page" * any(choice.sites[0].met.use is Use.OFFSET for choice in unit.choices)

    def by(columns: Sequence[str], most: int) -> str:
        listed = " and ".join(list(dict.fromkeys(columns))[:most])
        return f"{short}{paged} by {listed}" if listed else short + paged

    longest = by([*keys, *filters], 3)
    return [by(keys or filters, 2), longest, f"{longest} with {' '.join(own[-1:])}" if own[2:] else longest]


def _key(choice: Choice) -> str:
    met = choice.sites[0].met
    if choice.is_list:
        return plural(met.subject)
    return choice.name if len(choice.sites) > 1 or met.subject == "value" else met.subject


def _sets_flag(unit: LooseUnit) -> bool:
    """Unlike a statement that restores a row."""
    assigned = (choice for choice in unit.choices if choice.sites[0].met.use is Use.ASSIGNED)
    texts = [choice.text for choice in assigned if is_delete_flag(choice.sites[0].met.subject)]
    return any(text.lower() in ("1", "'1'", "true") for text in texts)


def _without(table: str, column: str) -> str:
    """`name` for the `userName` of `user`."""
    own, prefix = split_words(column), split_words(table)
    return " ".join(own[len(prefix) :]) if own[: len(prefix)] == prefix and own != prefix else column


def _apply_overrides(units: Sequence[LooseUnit], overrides: Mapping[str, StatementOverride]) -> None:
    by_id = {unit.id: unit for unit in units}
    for unit_id, wanted in overrides.items():
        unit = by_id.get(unit_id)
        if unit is None:
            hint = "".join(f"; did you mean {close!r}?" for close in get_close_matches(unit_id, by_id, 1))
            raise InputError(f"the overrides name {unit_id!r}, which is not the id of a loose statement{hint}")
        if wanted.method is not None and not _is_method_name(wanted.method):
            raise InputError(f"the overrides call {unit_id} {wanted.method!r}, which cannot name a Java method")
        unit.method = wanted.method or unit.method
        if unit.sql:
            override(unit.choices, wanted.literals, unit_id)
    seen: dict[str, LooseUnit] = {}
    for unit in units:
        if (other := seen.setdefault(unit.method, unit)) is not unit:
            raise InputError(f"the overrides give {other.id} and {unit.id} the same name, {unit.method}")
