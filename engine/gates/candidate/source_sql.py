"""The SQL in a unit's own source. It is found by token, as a manual unit's body may be beyond the parser."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from engine.gates.candidate.queries import Query, as_parameter, read_query, split_at_semicolons, sql_tokens
from engine.loose.lexing import read_tokens
from engine.loose.sources import find_loose_sql
from engine.options import Dialect
from engine.sql.cursor import OPENERS, split_at_commas, synthetic
from engine.sql.module import Module, Routine
from engine.sql.select_list import closing, find_keyword, outermost
from engine.sql.source import SourceFile, Span, Untranslatable
from engine.sql.tokens import Token, TokenKind, tokenize
from engine.translation import Unit

_VERBS = frozenset("SELECT PERFORM WITH INSERT REPLACE UPDATE DELETE MERGE TRUNCATE CREATE DROP".split())
_ALSO_FUNCTIONS = ("INSERT", "REPLACE", "TRUNCATE")


@dataclass
class SourceQuery:
    query: Query
    span: Span
    # The places of the result columns that reach the caller; None for all.
    sent: list[int] | None


@dataclass
class Source:
    # None for a loose statement.
    routine: Routine | None
    tokens: list[Token] = field(default_factory=list)
    queries: list[SourceQuery] = field(default_factory=list)


def read_source(module: Module, unit: Unit) -> Source:
    routine = next((each for each in module.routines if each.id == unit.id), None)
    if routine is None:
        span = SourceFile(unit.file, unit.source, first_line=unit.line).whole()
        tokens = [each for each in read_tokens(span, module.dialect, []) if each.kind is not TokenKind.END]
        return Source(None, tokens, [SourceQuery(read_query(tokens, module.catalog, set()), span, [])])
    source = Source(routine)
    with suppress(Untranslatable):
        if routine.body:
            source.tokens = tokenize(routine.body, module.dialect, routine.statement.sql_mode or frozenset())[:-1]
    modes = {each.name.lower(): each.mode for each in routine.parameters if each.name}
    variables = {*modes, *_declared(source.tokens, module.dialect)}
    outputs = {name for name, mode in modes.items() if mode not in ("in", "variadic")}
    outputs |= {name.value.lower() for word, name in pairwise(source.tokens) if word.key in ("RETURN", "NEXT")}
    for piece in split_at_semicolons(source.tokens):
        for start, found in _statements(piece, module.dialect):
            tokens, targets = _without_into(found)
            sent = [place for place, target in enumerate(targets) if target in outputs]
            # Where every target goes out, so does every column, even of a whole row.
            is_sent = len(sent) == len(targets) if targets else _is_sent([each.key for each in piece[: start + 1]])
            if tokens[0].key == "PERFORM":
                tokens[:1] = synthetic("SELECT", tokens[0].span)
            tokens = [as_parameter(each) if each.kind is TokenKind.VARIABLE else each for each in tokens]
            query = read_query(tokens, module.catalog, variables)
            source.queries.append(SourceQuery(query, piece[start].span, None if is_sent else sent))
    return source


def code_tokens(module: Module) -> Iterator[Token]:
    """Of all scripts and loose SQL. The text of a COMMENT clause is no code."""
    for statement in module.statements:
        tokens = sql_tokens(statement.span.text, module.dialect)
        keys = ["", "", *(each.key for each in tokens)]
        is_definition = statement.kind in ("schema", "routine", "trigger")
        for token, earlier, before in zip(tokens if keys[2:3] != ["COMMENT"] else (), keys, keys[1:], strict=False):
            if token.kind is TokenKind.STRING and before in ("AS", "DO") and module.dialect is Dialect.POSTGRES:
                yield from sql_tokens(token.value, module.dialect)
            elif not is_definition or (before != "COMMENT" and (earlier, before) != ("COMMENT", "=")):
                yield token
    yield from (token for each in find_loose_sql(module).statements for token in each.tokens)


def _declared(tokens: Sequence[Token], dialect: Dialect) -> Iterator[str]:
    in_section, last = False, -3
    for place, (before, token) in enumerate(pairwise(tokens)):
        in_section = (in_section or before.key == "DECLARE") and token.key != "BEGIN" and dialect is Dialect.POSTGRES
        is_next = (before.key == ";" and in_section) or (before.key == "," and last == place - 2)
        if token.is_name and (before.key == "DECLARE" or is_next):
            last = place
            yield token.value.lower()


def _statements(piece: list[Token], dialect: Dialect) -> Iterator[tuple[int, list[Token]]]:
    """Each with its place in `piece`, which holds no semicolon."""
    keys = ["", *(each.key for each in piece), ""]
    place = 0
    while place < len(piece):
        before, key, after = keys[place : place + 3]
        is_verb = key in _VERBS and before != "." and not (key in _ALSO_FUNCTIONS and after == "(")
        is_bracketed = (key, after) == ("(", "SELECT") and before in ("", "BEGIN", "QUERY")
        # Only a string that is run as it stands is a whole statement.
        is_run = before in ("EXECUTE", "FROM") and (place + 1 == len(piece) or after in ("USING", "INTO", "LOOP"))
        if piece[place].kind is TokenKind.STRING and is_run:
            yield from ((place, found) for _, found in _statements(sql_tokens(piece[place].value, dialect), dialect))
        elif is_bracketed or (is_verb and after not in ("TIME", "HOLD")):
            *_, last = outermost(piece, place)
            last = closing(piece, last) if piece[last].key in OPENERS else last
            end = find_keyword(piece, ("LOOP",), place) or last + 1
            yield place, piece[place:end]
            place = end - 1
        place += 1


def _without_into(tokens: list[Token]) -> tuple[list[Token], list[str]]:
    for into in outermost(tokens):
        if tokens[into].key == "INTO" and tokens[into - 1].key not in ("INSERT", "REPLACE", "IGNORE", "MERGE"):
            first = end = into + 1 + (into + 1 < len(tokens) and tokens[into + 1].key == "STRICT")
            while end + 1 < len(tokens) and tokens[end + 1].key in (",", "."):
                end += 2
            targets = [each[0].value.lower() for each in split_at_commas(tokens[first : end + 1]) if each]
            return tokens[:into] + tokens[end + 1 :], targets
    return tokens, []


def _is_sent(keys: list[str]) -> bool:
    """Whether a query without INTO gives its rows to the caller. `keys` run up to its first token."""
    *before, first = ["", *keys]
    if before[-2:] in (["RETURN", "("], ["RETURN", "QUERY"], ["QUERY", "EXECUTE"]) or "OPEN" in before[-4:]:
        return True
    return first != "PERFORM" and before[-1] not in ("(", "FOR", "IN", "IS", "EXECUTE")
