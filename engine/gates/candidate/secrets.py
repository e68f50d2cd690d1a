"""Which secret columns a query reads, and which a routine hands to its caller."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from sqlglot import exp

from engine.findings import Finding
from engine.gates.candidate.queries import Query
from engine.gates.candidate.source_sql import Source, read_source
from engine.ir.words import has_word
from engine.options import BOOKKEEPING_COLUMN_WORDS, Options
from engine.sql.module import Module
from engine.sql.source import Span
from engine.sql.types import Kind
from engine.translation import Unit


def secret_words(name: str, options: Options) -> frozenset[str]:
    return _words_among(name, options.hidden_columns)


@lru_cache(maxsize=20_000)
def _words_among(name: str, hidden: tuple[str, ...]) -> frozenset[str]:
    return frozenset(word for word in hidden if word not in BOOKKEEPING_COLUMN_WORDS and has_word(name, word))


def secrets_read(query: Query, options: Options, places: list[int] | None = None) -> Iterator[str]:
    """Under any alias, or inside an expression. A test or a count of one does not give it away."""
    for place, (_, value) in enumerate(query.outputs()):
        parts = value.walk(prune=_gives_nothing_away)
        for column in (each for each in parts if isinstance(each, exp.Column) and (places is None or place in places)):
            # The schema's spelling shows where the words part.
            name = known.name if (known := query.column(column)) else column.name
            if secret_words(name, options):
                yield name


def _gives_nothing_away(node: exp.Expr) -> bool:
    is_count = isinstance(node, exp.Count) or (isinstance(node, exp.Anonymous) and node.name == "count")
    return is_count or isinstance(node, exp.Predicate | exp.Where)


def secrets_returned(source: Source, options: Options) -> dict[str, Span]:
    if source.routine is None:
        return {}
    routine = source.routine
    outputs = [(each.name, each.type) for each in routine.parameters if each.mode not in ("in", "variadic")]
    outputs += [(each.name, each.type) for each in routine.returns.fields]
    named = (name for name, type_ in outputs if name and type_.kind is not Kind.BOOLEAN and secret_words(name, options))
    found = {name: each.span for each in source.queries for name in secrets_read(each.query, options, each.sent)}
    return found or dict.fromkeys(named, routine.statement.span)


def secret_warnings(module: Module, options: Options, unit: Unit, set_columns: Iterable[str]) -> list[Finding]:
    """For a routine. `set_columns` add what only its translation shows, such as the result sets of its callees."""
    words = set(re.findall(r"\w+", unit.source))
    folded = {each.lower() for each in words}
    tables = (each for each in module.catalog.tables.values() if each.name.lower() in folded)
    # A name that procport made up, such as that of a count, says nothing.
    if sent := [name for name in set_columns if secret_words(name, options)]:
        stated = folded | {column.name.lower() for table in module.catalog.tables.values() for column in table.columns}
        sent = [name for name in sent if name.lower() in stated]
    # Most routines have nothing to do with a secret, and need not be read again.
    within_reach = {*words, *(column.name for table in tables for column in table.columns)}
    if not sent and not any(secret_words(name, options) for name in within_reach):
        return []
    source = read_source(module, unit)
    found = secrets_returned(source, options)
    if source.routine and not found:
        found = dict.fromkeys(sent, source.routine.statement.span)
    return [
        span.finding("secret-column", "warning", f"The original gives its caller {name}.")
        for name, span in found.items()
    ]
