"""Sorts what a client sent into scripts and loose statements."""

from collections.abc import Sequence
from dataclasses import replace

from engine.loose.sources import find_loose_sql
from engine.options import Dialect
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from modules.uploads import pasted


def sorted_sql(
    texts: Sequence[str], uploads: Sequence[SourceFile], schema: Sequence[SourceFile], dialect: Dialect
) -> tuple[list[SourceFile], SourceFile | None]:
    """The engine looks for loose SQL only where there is nothing else to migrate, so here it is lifted out first."""
    files = [pasted(f"unit-{number}.sql" if texts[1:] else "pasted.sql", text) for number, text in enumerate(texts, 1)]
    parts = [_split(file, dialect) if _defines_something(file, dialect) else (None, [file.text]) for file in files]
    # As on the command line, the queries between the routines of uploaded scripts are no units.
    is_hidden = uploads and not _has_routine(uploads, dialect) and (texts or _has_routine(schema, dialect))
    parts += [_split(file, dialect) if is_hidden else (file, []) for file in uploads]
    # The semicolon has a line of its own, since a statement may end in a comment.
    loose = "\n;\n".join(text for _script, own in parts for text in own)
    return [script for script, _own in parts if script], pasted("statements.sql", loose) if loose.strip() else None


def _defines_something(file: SourceFile, dialect: Dialect) -> bool:
    return any(each.kind in ("routine", "trigger", "schema") for each in read_module([file], dialect).statements)


def _has_routine(files: Sequence[SourceFile], dialect: Dialect) -> bool:
    return any(routine.kind != "trigger" for routine in read_module(files, dialect).routines)


def _split(file: SourceFile, dialect: Dialect) -> tuple[SourceFile | None, list[str]]:
    """What remains keeps its line numbers."""
    rest = file.text
    lifted: list[str] = []
    for statement in reversed(find_loose_sql(replace(read_module([file], dialect), routines=[])).statements):
        start, end = min(each.start for each in (statement.span, *statement.comments)), statement.span.end
        lifted.insert(0, rest[start:end])
        rest = rest[:start] + "\n" * rest.count("\n", start, end) + rest[end:]
    return replace(file, text=rest), lifted
