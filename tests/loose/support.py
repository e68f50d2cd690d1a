from pathlib import Path

from engine.options import Dialect, Options
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from engine.translate import translate

HERE = Path(__file__).parent


def sample(dialect, name):
    return (HERE / dialect / name).read_text(encoding="utf-8")


def module_of(statements, dialect=Dialect.MYSQL):
    schema = SourceFile("schema.sql", sample(dialect, "schema.sql"))
    return read_module([schema], dialect, SourceFile("statements.sql", statements))


def translated(statements, dialect=Dialect.MYSQL, **options):
    return translate(module_of(statements, dialect), Options(dialect=dialect, **options))


def unit_of(statement, dialect=Dialect.MYSQL, **options):
    [unit] = translated(statement, dialect, **options).manifest.units
    return unit
