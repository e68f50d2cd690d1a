import pytest

from engine.sql.cursor import Cursor
from engine.sql.source import SourceFile, Untranslatable
from engine.sql.tokens import tokenize
from engine.sql.type_names import parse_type
from engine.sql.types import Kind
from tests.reader.support import mysql, postgres

MYSQL = mysql("CREATE DATABASE shop CHARSET gbk;").catalog
POSTGRES = postgres("""
    CREATE TABLE "order" (id int PRIMARY KEY, total numeric(8,2));
    CREATE TABLE app.point (x int);
    CREATE VIEW big AS SELECT * FROM "order";
    CREATE TYPE "State" AS ENUM ('a', 'b');
    CREATE DOMAIN code AS varchar(4);
    CREATE DOMAIN positive AS int CHECK (VALUE > 0);
""").catalog


def parsed(text, catalog, path=("public",), **options):
    """The type at the start of `text`, and what is left."""
    cursor = Cursor(tokenize(SourceFile("t.sql", text).whole(), catalog.dialect), catalog.dialect)
    return parse_type(cursor, catalog, path, **options), text[cursor.peek().span.start :]


@pytest.mark.parametrize(
    ("written", "declared", "cast"),
    [
        ("CHAR", "char(1)", "varchar"),
        ("CHAR(3) CHARACTER SET utf8", "char(3)", "varchar(3)"),
        ("BINARY", "binary(1)", "varbinary"),
        ("DECIMAL", "decimal(10,0)", "decimal(10,0)"),
        ("DATETIME", "datetime(0)", "datetime(0)"),
    ],
)
def test_mysql_defaults(written, declared, cast):
    assert str(parsed(written, MYSQL)[0]) == declared
    assert str(parsed(written, MYSQL, cast=True)[0]) == cast


@pytest.mark.parametrize(("written", "name"), [("SIGNED", "bigint"), ("UNSIGNED INTEGER", "bigint unsigned")])
def test_mysql_casts_to_integers(written, name):
    type_, rest = parsed(f"{written})", MYSQL, cast=True)
    assert (str(type_), rest) == (name, ")")


def test_binary_means_the_bin_collation_of_the_database():
    assert parsed("VARCHAR(3) BINARY", MYSQL, ("shop",))[0].collation == "gbk_bin"
    assert parsed("VARCHAR(3)", MYSQL, ("shop",))[0].collation is None


@pytest.mark.parametrize(
    ("written", "kind", "name"),
    [
        ('"order".total%TYPE', Kind.DECIMAL, "numeric(8,2)"),
        ('public."order"%ROWTYPE', Kind.ROW, '"order"'),
        ("big", Kind.ROW, "big"),
        ("app.point", Kind.ROW, "app.point"),
        ("point", Kind.OTHER, "point"),
        ('"State"[]', Kind.ARRAY, '"State"[]'),
        ("code", Kind.TEXT, "varchar(4)"),
        ("record", Kind.ROW, "record"),
        ("refcursor", Kind.CURSOR, "refcursor"),
        ("void", Kind.VOID, "void"),
        ("anyelement", Kind.UNKNOWN, "anyelement"),
        ("public.vector(3)", Kind.OTHER, "vector(3)"),
        ("timestamp(0) with time zone", Kind.TIMESTAMPTZ, "timestamptz(0)"),
        ("interval year to month", Kind.INTERVAL, "interval year to month"),
    ],
)
def test_postgres_takes_exactly_the_type(written, kind, name):
    type_, rest = parsed(f"{written} NOT NULL := 1", POSTGRES)
    assert (type_.kind, str(type_), rest) == (kind, name, "NOT NULL := 1")


def test_only_a_domain_with_a_constraint_is_marked():
    assert [parsed(name, POSTGRES)[0].domain for name in ("code", "positive")] == [None, "positive"]


@pytest.mark.parametrize(
    ("written", "catalog", "reason"),
    [
        ("app.money_t", POSTGRES, "no type or table app.money_t"),
        ("nowhere.id%TYPE", POSTGRES, "no type or table nowhere"),
        ('"order".nothing%TYPE', POSTGRES, "names no column"),
        ("int(11)", POSTGRES, "takes no size"),
        ("VARCHAR2(3)", MYSQL, "VARCHAR2"),
        ("VARCHAR(MAX)", MYSQL, "not the size of a type"),
    ],
)
def test_a_wrong_type_is_named(written, catalog, reason):
    with pytest.raises(Untranslatable, match=reason):
        parsed(written, catalog)
