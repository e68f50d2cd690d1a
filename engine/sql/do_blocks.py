"""Finds the DDL in a DO block, which is how PostgreSQL scripts say "unless it is there already"."""

from collections.abc import Iterator

from engine.options import Dialect
from engine.sql.classify import opening_of
from engine.sql.cursor import Cursor, span_of
from engine.sql.module import ScriptStatement
from engine.sql.script import Step
from engine.sql.source import SourceFile, Span, Untranslatable
from engine.sql.tokens import Token, TokenKind, tokenize


def guarded_definitions(block: ScriptStatement) -> Iterator[Step]:
    """Each keeps the block's kind, `data`, which marks it as not certain to run."""
    try:
        body = max(tokenize(block.span, Dialect.POSTGRES), key=lambda token: len(token.value))
        cursor = Cursor(tokenize(string_content(body), Dialect.POSTGRES), Dialect.POSTGRES)
    except Untranslatable:
        return
    while not cursor.at_end:
        if cursor.next().key not in (";", "BEGIN", "THEN", "ELSE"):
            continue
        if cursor.peek().key in ("CREATE", "ALTER"):
            span = span_of(cursor.until((";",)))
        elif cursor.at("EXECUTE") and cursor.peek(1).kind is TokenKind.STRING and cursor.peek(2).key == ";":
            text = string_content(cursor.peek(1))
            span = Span(text.file, text.start, text.start + len(text.text.rstrip("; \t\n")))
        else:
            continue
        opening = opening_of(span, Dialect.POSTGRES)
        if opening.verb in ("CREATE", "ALTER") and opening.object in ("TYPE", "DOMAIN", "TABLE"):
            yield ScriptStatement(block.kind, span, search_path=block.search_path), opening


def string_content(string: Token) -> Span:
    """What a string holds, as source that keeps its lines."""
    span, file = string.span, string.span.file
    if file.text.startswith("$", span.start):
        tag = (span.end - span.start - len(string.value)) // 2
        return Span(file, span.start + tag, span.end - tag)
    return SourceFile(file.name, string.value, file.encoding, first_line=span.line).whole()
