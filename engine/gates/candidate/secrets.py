"""Which secret columns a query reads, and which a routine hands to its caller."""

from collections.abc import Iterator

from sqlglot import exp

from engine.gates.candidate.queries import Query
from engine.gates.candidate.source_sql import Source
from engine.ir.words import has_word
from engine.options import BOOKKEEPING_COLUMN_WORDS, Options
from engine.sql.source import Span
from engine.sql.types import Kind


def secret_words(name: str, options: Options) -> set[str]:
    return {word for word in options.hidden_columns if word not in BOOKKEEPING_COLUMN_WORDS and has_word(name, word)}


def secrets_read(query: Query, options: Options, places: list[int] | None = None) -> Iterator[str]:
    """Under any alias, or inside an expression. A test or a count of one does not give it away."""
    for place, (_, value) in enumerate(query.outputs()):
        parts = value.walk(prune=lambda node: isinstance(node, exp.Predicate | exp.Count | exp.Where))
        for column in (each for each in parts if isinstance(each, exp.Column) and (places is None or place in places)):
            # The schema's spelling shows where the words part.
            name = known.name if (known := query.column(column)) else column.name
            if secret_words(name, options):
                yield name


def secrets_returned(source: Source, options: Options) -> dict[str, Span]:
    if source.routine is None:
        return {}
    routine = source.routine
    outputs = [(each.name, each.type) for each in routine.parameters if each.mode not in ("in", "variadic")]
    outputs += [(each.name, each.type) for each in routine.returns.fields]
    named = (name for name, type_ in outputs if name and type_.kind is not Kind.BOOLEAN and secret_words(name, options))
    found = {name: each.span for each in source.queries for name in secrets_read(each.query, options, each.sent)}
    return found or dict.fromkeys(named, routine.statement.span)
