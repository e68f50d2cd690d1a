"""The SQL in a unit's own source. It is found by token, as a manual unit's body may be beyond the parser."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from engine.gates.candidate.queries import Query, as_parameter, read_query, split_at_semicolons, sql_tokens
from engine.loose.lexing import read_tokens
from engine.loose.sources import find_loose_sql
from engine.sql.cursor import split_at_commas, synthetic
from engine.sql.module import Module, Routine
from engine.sql.select_list import closing, find_keyword, outermost
from engine.sql.source import SourceFile, Span, Untranslatable
from engine.sql.tokens import Token, TokenKind, tokenize
from engine.translation import Unit

_VERBS = frozenset("SELECT PERFORM WITH INSERT REPLACE UPDATE DELETE MERGE TRUNCATE DROP".split())
_ALSO_FUNCTIONS = ("INSERT", "REPLACE", "TRUNCATE")


@dataclass
class SourceQuery:
    query: Query
    span: Span
    # The places of the result columns that reach the caller; None for all.
    sent: list[int] | None


@dataclass
class Source:
    routine: Routine | None = None
    queries: list[SourceQuery] = field(default_factory=list)
    commits: bool = False


def read_source(module: Module, unit: Unit) -> Source:
    routine = next((each for each in module.routines if each.id == unit.id), None)
    if routine is None:
        span = SourceFile(unit.file, unit.source, first_line=unit.line).whole()
        tokens = [each for each in read_tokens(span, module.dialect, []) if each.kind is not TokenKind.END]
        return Source(None, [SourceQuery(read_query(tokens, module.catalog, set()), span, [])] if tokens else [])
    tokens = _body_tokens(module, routine)
    outputs = {each.name.lower() for each in routine.parameters if each.name and each.mode not in ("in", "variadic")}
    outputs |= set(_names_after(tokens, ("RETURN", "NEXT")))
    variables = {each.name.lower() for each in routine.parameters if each.name} | set(
        _names_after(tokens, ("DECLARE",))
    )
    queries = []
    for piece in split_at_semicolons(tokens):
        for start, found in _statements(piece, module):
            before = [each.key for each in piece[:start]]
            statement, targets = _without_into(found)
            is_sent = _is_sent(before, statement[0].key) and not targets
            sent = [place for place, target in enumerate(targets) if target in outputs]
            statement = (
                [*synthetic("SELECT", found[0].span), *statement[1:]] if found[0].key == "PERFORM" else statement
            )
            statement = [as_parameter(each) if each.kind is TokenKind.VARIABLE else each for each in statement]
            query = read_query(statement, module.catalog, variables)
            queries.append(
                SourceQuery(query, piece[start].span, None if is_sent or sent == [0] == [len(targets) - 1] else sent)
            )
    return Source(routine, queries, any(each.key in ("COMMIT", "ROLLBACK") for each in tokens))


def code_tokens(module: Module) -> Iterator[Token]:
    """Of all scripts, bodies and loose SQL. The text of a COMMENT clause is no code."""
    for statement in module.statements:
        tokens = sql_tokens(statement.span.text, module.dialect)
        keys = ["", "", *(each.key for each in tokens)]
        is_definition = statement.kind in ("schema", "routine", "trigger")
        for place, token in enumerate(tokens if keys[2:3] != ["COMMENT"] else ()):
            if not (is_definition and (keys[place + 1] == "COMMENT" or keys[place : place + 2] == ["COMMENT", "="])):
                yield token
    for routine in module.routines:
        yield from _body_tokens(module, routine)
    yield from (token for each in find_loose_sql(module).statements for token in each.tokens)


def _body_tokens(module: Module, routine: Routine) -> list[Token]:
    try:
        return (
            tokenize(routine.body, module.dialect, routine.statement.sql_mode or frozenset())[:-1]
            if routine.body
            else []
        )
    except Untranslatable:
        return []


def _names_after(tokens: Sequence[Token], keys: Sequence[str]) -> Iterator[str]:
    return (
        name.value.lower() for word, name in zip(tokens, tokens[1:], strict=False) if word.key in keys and name.is_name
    )


def _statements(piece: list[Token], module: Module) -> Iterator[tuple[int, list[Token]]]:
    keys = ["", *(each.key for each in piece), ""]
    place = 0
    while place < len(piece):
        before, key, after = keys[place : place + 3]
        is_verb = key in _VERBS and before != "." and not (key in _ALSO_FUNCTIONS and after == "(")
        # Only a string that is run as it stands is a whole statement.
        is_run = before in ("EXECUTE", "FROM") and (place + 1 == len(piece) or after in ("USING", "INTO", "LOOP"))
        if piece[place].kind is TokenKind.STRING and is_run:
            yield from (
                (place, found) for _, found in _statements(sql_tokens(piece[place].value, module.dialect), module)
            )
        elif is_verb and not (key == "WITH" and after in ("TIME", "HOLD")):
            last = list(outermost(piece, place))[-1]
            end = (
                find_keyword(piece, ("LOOP",), place)
                or (closing(piece, last) if keys[last + 1] in ("(", "[") else last) + 1
            )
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


def _is_sent(before: list[str], verb: str) -> bool:
    """`before` is what precedes the query since the last semicolon."""
    if before[-2:] in (["RETURN", "("], ["RETURN", "QUERY"], ["QUERY", "EXECUTE"]) or "OPEN" in before[-4:]:
        return True
    return verb != "PERFORM" and (not before or before[-1] not in ("(", "FOR", "IN", "IS", "AS", "EXECUTE"))
