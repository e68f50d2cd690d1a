"""Gives each routine the comment that its author wrote above it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.options import Dialect
from engine.sql.classify import Opening
from engine.sql.header import cursor_after_opening
from engine.sql.module import ScriptStatement
from engine.sql.script import Step
from engine.sql.source import Span, Untranslatable
from engine.sql.tokens import comment_text

_SORT = "(?:stored )?(?:procedure|function|trigger|routine)s?"
# What dump tools, editors and migration runners write.
_BANNER = re.compile(
    rf"(?:Data for )?Name: .*; Type: |TOC entry \d|Dependencies: \d|{_SORT} structure for |Dumping \w+ for "
    rf"|Definition (?:for|of) {_SORT}|{_SORT}(?: \S+)?\Z|{_SORT}: \S+\(.*\)\Z|DROP {_SORT} .*;\Z|导出\s.*\s结构"
    r"|Navicat |\+goose |\+migrate |migrate:|changeset \S+:|liquibase formatted|!\d|M!\d",
    re.I,
)


def with_leading_comments(steps: Sequence[Step], dialect: Dialect) -> list[Step]:
    """The same steps, where each CREATE of a routine or trigger has its own comments and no others."""
    result = list(steps)
    for index, (statement, opening) in enumerate(steps):
        if opening.verb != "CREATE" or statement.kind not in ("routine", "trigger"):
            continue
        first = index
        while first > 0 and _is_preamble(steps[first - 1], steps[index], dialect):
            first -= 1
        comments = [
            comment
            for position in range(first, index + 1)
            for comment in steps[position][0].comments
            if not (position > 0 and _trails(steps[position - 1][0].span, comment))
            and not _BANNER.match(comment_text(comment))
        ]
        worded = [number for number, comment in enumerate(comments) if comment_text(comment)]
        own = tuple(comments[worded[0] : worded[-1] + 1]) if worded else ()
        result[index] = replace(statement, comments=own), opening
    return result


def _is_preamble(step: Step, create: Step, dialect: Dialect) -> bool:
    statement, opening = step
    if statement.span.file is not create[0].span.file:
        return False
    if opening.verb == "DROP" and statement.kind == create[0].kind:
        return _name(*step, dialect) == _name(*create, dialect)
    return opening.verb == "DELIMITER"


def _name(statement: ScriptStatement, opening: Opening, dialect: Dialect) -> str | None:
    head = Span(statement.span.file, statement.span.start, min(statement.span.end, statement.span.start + 500))
    cursor, _ = cursor_after_opening(replace(statement, span=head), opening, dialect)
    cursor.accept("IF", "EXISTS")
    cursor.accept("IF", "NOT", "EXISTS")
    try:
        return cursor.qualified_name()[-1].lower()
    except Untranslatable:
        return None


def _trails(statement: Span, comment: Span) -> bool:
    return statement.file is comment.file and statement.end_line == comment.line
