from textwrap import dedent

from engine.options import Dialect
from engine.sql.reader import read_module
from engine.sql.source import SourceFile


def read(dialect, *texts, **named):
    """A module from unnamed scripts, which become a.sql, b.sql and so on, or from scripts by file name."""
    scripts = {f"{chr(ord('a') + number)}.sql": text for number, text in enumerate(texts)} | named
    return read_module([SourceFile(name, dedent(text)) for name, text in scripts.items()], dialect)


def mysql(*texts, **named):
    return read(Dialect.MYSQL, *texts, **named)


def postgres(*texts, **named):
    return read(Dialect.POSTGRES, *texts, **named)


def texts(module):
    return [statement.span.text for statement in module.statements if statement.kind != "client"]


def codes(module):
    return [finding.code for finding in module.findings]


def bodies(module):
    return {routine.id: routine.body.text for routine in module.routines}


def columns(module, name):
    return [
        f"{column.name} {column.type}{'' if column.nullable else ' not null'}"
        for column in module.catalog.table(name.split(".")).columns
    ]
