"""Finds a module's loose SQL: the statements file, or what in scripts without routines is not seed data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from engine.errors import InputError
from engine.findings import Finding
from engine.loose.splitting import CHANGES, LooseStatement, split_statements
from engine.options import Dialect
from engine.sql.classify import opening_of
from engine.sql.cursor import name_of
from engine.sql.module import Module, ScriptStatement, StatementKind
from engine.sql.select_list import closing, find_keyword
from engine.sql.source import SourceFile, Span
from engine.sql.tokens import TokenKind

_LINES_SHOWN = 20
_BARE_QUERIES = frozenset("( EXISTS NOT CASE COALESCE IFNULL IF".split())
# Most of a dump is INSERTs with nothing else in them, which need no closer look.
_LONG_ROWS = 20_000
_MANY_STATEMENTS = 200
_MORE_THAN_ROWS = re.compile(
    r"^\s*(?:SELECT|UPDATE|DELETE|WITH)\s|(?:--|#)\s*(?:name|purpose|功能)\s*[:：]", re.I | re.M
)


@dataclass
class LooseSql:
    statements: list[LooseStatement] = field(default_factory=list)
    # What remains of the scripts, to be loaded for the proof.
    script: list[ScriptStatement] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def find_loose_sql(module: Module) -> LooseSql:
    if module.loose:
        return _statements_file(module, module.loose)
    if any(routine.kind != "trigger" for routine in module.routines):
        return LooseSql([], module.statements, list(module.findings))
    found = LooseSql(findings=list(module.findings))
    for file, statements in groupby(module.statements, lambda statement: statement.span.file):
        _sort_script(module, file, list(statements), found)
    return found


def without_loose_sql(module: Module) -> Module:
    """The module as the proof loads it: a statement that became a method must not change the seed rows."""
    return replace(module, statements=find_loose_sql(module).script)


def _statements_file(module: Module, file: SourceFile) -> LooseSql:
    found = LooseSql([], module.statements, list(module.findings))
    search_path: tuple[str, ...] = ()
    for statement in split_statements(file.whole(), module.dialect, found.findings):
        if (chosen := _search_path(statement, module)) is not None:
            search_path = chosen
        else:
            found.statements.append(replace(statement, search_path=search_path))
    if not found.statements:
        raise InputError(f"{file.name}: this file holds no SQL statement")
    return found


def _search_path(statement: LooseStatement, module: Module) -> tuple[str, ...] | None:
    keys = [token.key for token in statement.tokens]
    start = 1 if keys[0] == "USE" and len(keys) == 2 else 3 if keys[:2] == ["SET", "SEARCH_PATH"] else None
    names = (name_of(token, module.dialect) for token in statement.tokens[start:] if token.key != ",")
    return None if start is None else tuple(names)


def _sort_script(module: Module, file: SourceFile, script: list[ScriptStatement], found: LooseSql) -> None:
    """The script's reader goes by semicolons alone, so each run of queries and DML is cut anew."""
    is_dump = len(script) > _MANY_STATEMENTS
    runs: list[tuple[list[ScriptStatement], Span, list[LooseStatement]]] = []
    position = 0
    for may_be_loose, group in groupby(script, lambda statement: _may_be_loose(statement, module, is_dump)):
        run = list(group)
        position += len(run)
        end = _start_of(script[position]) if position < len(script) else len(file.text)
        region = Span(file, _start_of(run[0]), end)
        pieces = split_statements(region, module.dialect, found.findings) if may_be_loose else []
        runs.append((run, region, [replace(piece, search_path=run[0].search_path) for piece in pieces]))
    pieces = [piece for _, _, own in runs for piece in own]
    converted = _to_convert(pieces, script)
    left: list[ScriptStatement] = []
    for run, region, own in runs:
        if converted.isdisjoint(own) and len(own) in (0, len(run)):
            left += run
            continue
        rest = (piece for piece in own if piece not in converted)
        left += [replace(run[0], kind=_kind(piece), span=piece.span, comments=()) for piece in rest]
        found.findings = [each for each in found.findings if not _was_misread(each, region)]
    found.statements += [piece for piece in pieces if piece in converted]
    found.script += left
    for code, words, spans in (
        ("loose-sql", "Taken as loose SQL to convert", [piece.span for piece in pieces if piece in converted]),
        ("seed-rows", "Taken as seed data, and not converted", [each.span for each in left if each.kind == "data"]),
        ("script-noise", "Not converted, as they read no table", [each.span for each in left if each.kind == "query"]),
    ):
        if spans:
            found.findings.append(spans[0].finding(code, "info", f"{words}: {_lines(spans)}."))


def _start_of(statement: ScriptStatement) -> int:
    return (*statement.comments, statement.span)[0].start


def _may_be_loose(statement: ScriptStatement, module: Module, is_dump: bool) -> bool:
    if statement.kind in ("setting", "schema") and _MORE_THAN_ROWS.search(statement.span.text):
        return _runs_on(statement, module)
    if statement.kind != "data":
        return statement.kind in ("query", "unknown")
    verb, span = opening_of(statement.span, module.dialect).verb, statement.span
    if verb in ("INSERT", "REPLACE") and (is_dump or span.end - span.start > _LONG_ROWS):
        return bool(_MORE_THAN_ROWS.search(span.file.text, _start_of(statement), span.end))
    return verb in (*CHANGES, "WITH")


def _runs_on(statement: ScriptStatement, module: Module) -> bool:
    """Whether, for want of a semicolon, it took in the statements after it. A definition was then misread."""
    opening = opening_of(statement.span, module.dialect)
    first, *rest = split_statements(statement.span, module.dialect, [])
    if not rest or opening.object == "RULE":
        return False
    if statement.kind == "setting":
        return True
    # MySQL's CREATE TABLE ... SELECT needs no AS.
    is_its_query = len(rest) == 1 and rest[0].verb == "SELECT" and not rest[0].is_marked
    if is_its_query and opening.object == "TABLE" and module.dialect is Dialect.MYSQL:
        return False
    raise InputError(
        f"{first.span}: this {opening.verb} runs on into line {rest[0].span.line}; end it with a semicolon"
    )


def _to_convert(pieces: Sequence[LooseStatement], script: Sequence[ScriptStatement]) -> set[LooseStatement]:
    certain = [piece for piece in pieces if piece.is_marked or _is_query(piece)]
    plain = [piece for piece in pieces if piece.verb in CHANGES and not piece.is_marked]
    inserts = [piece for piece in plain if piece.verb in ("INSERT", "REPLACE")]
    fills = Counter(map(_filled_table, inserts))
    has_definitions = any(statement.kind == "schema" for statement in script)
    samples = {
        piece
        for piece in inserts
        if certain
        and fills[_filled_table(piece)] == 1
        and not _has_several_rows(piece)
        and (piece.span.start > certain[0].span.start or not has_definitions)
    }
    seeds = [piece.span.start for piece in inserts if piece not in samples]
    starts = {piece.span.start for piece in pieces}
    seeds += [each.span.start for each in script if each.kind == "data" and each.span.start not in starts]
    # An UPDATE or DELETE among seed rows tidies them; one after the first query is the application's.
    first = certain[0].span.start if certain else None
    changes = {
        piece
        for piece in plain
        if piece.verb not in ("INSERT", "REPLACE") and (not seeds or (first is not None and piece.span.start > first))
    }
    unreadable = {piece for piece in pieces if certain and _kind(piece) == "unknown"}
    return {*certain, *samples, *changes, *unreadable}


def _is_query(piece: LooseStatement) -> bool:
    """Unlike `SELECT 'done'`, and a query that sets a variable for the seed rows."""
    pairs = pairwise(piece.tokens)
    sets_variable = any(
        (first.key == "INTO" and second.kind is TokenKind.VARIABLE) or second.key == ":=" for first, second in pairs
    )
    calls_setval = any(token.key == "SETVAL" for token in piece.tokens)
    keys = [token.key for token in piece.tokens]
    # In `SELECT add_user((SELECT ... FROM ...))`, the call is the point.
    is_call = (
        keys[0] == "SELECT" and find_keyword(piece.tokens, ("FROM",)) is None and _BARE_QUERIES.isdisjoint(keys[1:2])
    )
    reads = "FROM" in keys and not is_call
    return piece.verb == "SELECT" and reads and not sets_variable and not calls_setval


def _filled_table(insert: LooseStatement) -> tuple[str, ...]:
    end = find_keyword(insert.tokens, ("(", "VALUES", "VALUE", "SET", "SELECT"))
    return tuple(token.value.lower() for token in insert.tokens[:end][-1:])


def _has_several_rows(insert: LooseStatement) -> bool:
    if find_keyword(insert.tokens, ("UNION",)) is not None:
        return True
    start = find_keyword(insert.tokens, ("VALUES", "VALUE"))
    after = closing(insert.tokens, start + 1) + 1 if start is not None else len(insert.tokens)
    return after < len(insert.tokens) and insert.tokens[after].key == ","


def _kind(piece: LooseStatement) -> StatementKind:
    if piece.verb in (*CHANGES, "TRUNCATE") or any(token.key == "SETVAL" for token in piece.tokens):
        return "data"
    if piece.verb in ("SET", "BEGIN", "START", "COMMIT", "ROLLBACK"):
        return "setting"
    return "query" if piece.verb in ("SELECT", "CALL", "SHOW", "EXPLAIN", "DESCRIBE", "DESC") else "unknown"


def _was_misread(finding: Finding, region: Span) -> bool:
    is_inside = finding.file == region.file.name and region.line <= (finding.line or 0) <= region.end_line
    return is_inside and finding.code == "unknown-statement"


def _lines(spans: Sequence[Span]) -> str:
    shown = ", ".join(str(span.line) for span in spans[:_LINES_SHOWN])
    rest = len(spans) - _LINES_SHOWN
    return f"line{'s' * (len(spans) > 1)} {shown}" + f" and {rest} more" * (rest > 0)
