from pathlib import Path

import pytest

from engine.options import Options
from engine.schema.scripts import Schema
from engine.schema.shape import TableSchema, schema_of
from engine.sql.reader import read_files, read_module
from engine.sql.source import SourceFile
from engine.translate import translate
from tests.schema import dumps
from tests.schema.support import MYSQL, POSTGRES, corrected, loaded, schema, shape, table

BANK = sorted((Path(__file__).parents[1] / "translate" / "bank").iterdir())
DUMPS = {MYSQL: dumps.MYSQL_DUMP, POSTGRES: dumps.POSTGRES_DUMP}
MIGRATIONS = {MYSQL: dumps.MYSQL_MIGRATIONS, POSTGRES: dumps.POSTGRES_MIGRATIONS}
AWKWARD = "it's \\'; DROP TABLE owner; -- $$\n注"
both = pytest.mark.parametrize("dialect", [MYSQL, POSTGRES])


@pytest.fixture
def server(request, dialect):
    return request.getfixturevalue(f"{dialect}_server")


def only(rows, name):
    [found] = (rows for key, rows in rows.items() if name in key)
    return sorted(found)


def has(lines, *words):
    return any(all(word in line for word in words) for line in lines)


@pytest.mark.parametrize(("dialect", "folder"), [(MYSQL if "mysql" in each.name else POSTGRES, each) for each in BANK])
def test_a_table_corrected_away_and_back_is_the_same_on_the_server(server, dialect, folder):
    original = result = Schema(read_files([folder / "schema.sql"]), dialect)
    for each in (each for each in original.tables if each.kind == "table"):
        own = schema_of(each)
        same = result.corrected(each.schema, each.name, TableSchema.model_validate_json(own.model_dump_json()))
        assert same.scripts == result.scripts
    for each in [each for each in original.tables if each.kind == "table"][::3]:
        own = schema_of(each)
        bare = {
            column.name: {"comment": None, "default": None, "on_update": None, "nullable": True}
            for column in each.columns
            if not (column.auto_increment or column.type.domain)
        }
        result = corrected(result, each.name, bare | {"extra": {"type": "int"}}, comment=None, checks=[])
        assert shape(result, each.name) != own
        result = result.corrected(each.schema, each.name, own)
    assert read_module(result.scripts, dialect).findings == read_module(original.scripts, dialect).findings
    assert loaded(server, result) == loaded(server, original)


@both
def test_a_correction_reaches_the_server_and_keeps_the_rest(server, dialect):
    before = schema(dialect, DUMPS[dialect])
    changes = {
        "balance": {"type": "decimal(14,4)", "default": "1 + 1"},
        "code": {"nullable": False, "comment": AWKWARD},
        "note": None,
        'a"b`; --': {"type": "date"},
    }
    key = shape(before, "account").foreign_keys[0].model_dump() | {"on_delete": "set null"}
    checks = [*shape(before, "account").checks, {"name": "coded", "expression": "code <> ''"}]
    after = corrected(before, "account", changes, unique_keys=[["code", "owner_id"]], foreign_keys=[key], checks=checks)
    after = corrected(after, "owner", {"tier": {"type": "varchar(9)", "default": "'x'"}}, comment=AWKWARD)
    lines, rows = loaded(server, after)
    assert has(lines, "balance", "(14,4) NOT NULL", "(1 + 1)")
    assert has(lines, "code", "NOT NULL", "DROP TABLE owner; -- $$", "注")
    assert has(lines, 'a"b`', "date")
    assert has(lines, "owner", "tier", "(9)")
    assert has(lines, "owned", "ON DELETE SET NULL", "DEFERRABLE" if dialect is POSTGRES else "")
    assert has(lines, "UNIQUE", "code", "owner_id")
    assert has(lines, "coded", "CHECK")
    assert not has(lines, "note")
    for kept in ("covered", "by_owner", "trigger touched", "tiers", "open_code" if dialect is POSTGRES else "COMPACT"):
        assert has(lines, kept)
    assert only(rows, "account") == [["1", "1", "A", "5", None, None]]
    assert shape(after, "account").columns[2].comment == AWKWARD
    assert after.scripts[0].text.count("\n") == before.scripts[0].text.count("\n")


@both
def test_a_table_that_migrations_shaped_keeps_its_rows(server, dialect):
    start = schema(dialect, MIGRATIONS[dialect])
    changes = {
        "id": {"type": "bigint"},
        "size": {"type": "decimal(5,1)", "default": 2},
        "old": {"type": "int", "default": 9},
    }
    lines, rows = loaded(server, corrected(start, "item", changes, unique_keys=[["label", "size"]]))
    assert has(lines, "id", "bigint")
    assert has(lines, "size", "(5,1)", "2")
    assert only(rows, "item") == [["1", "a", "7", "3", "9"], ["2", "b", "8", "4", "9"]]
    wanted = shape(start, "item")
    identity, _, _, price = wanted.columns
    wanted.columns, wanted.unique_keys = [price, identity], []
    _, rows = loaded(server, start.corrected(table(start, "item").schema, "item", wanted))
    assert only(rows, "item") == [["3", "1"], ["4", "2"]]


@both
def test_a_counter_can_be_given_to_a_column_whose_key_comes_later(server, dialect):
    result = corrected(schema(dialect, DUMPS[dialect]), "owner", {"id": {"auto_increment": True}})
    if dialect is POSTGRES:
        result = corrected(result, "owner", {"id": {"identity_always": True}})
        result = corrected(result, "owner", {"id": {"identity_always": False}})
    counter = "`id` int NOT NULL AUTO_INCREMENT" if dialect is MYSQL else "id integer NOT NULL d at 1"
    assert f"owner {counter}" in loaded(server, result)[0]


@both
def test_what_is_left_after_a_removal_or_a_replacement_loads(server, dialect):
    start = schema(dialect, DUMPS[dialect])
    lines, rows = loaded(server, start.without(table(start, "account").schema, "account"))
    assert (has(lines, "account"), has(lines, "tiers"), len(rows)) == (False, True, 1)
    again = start.added(SourceFile("b.sql", "CREATE TABLE owner (id int PRIMARY KEY, tier text, born date);")).schema
    lines, _ = loaded(server, again.without(table(again, "account").schema, "account"))
    assert has(lines, "owner", "born")


@both
def test_a_correction_reaches_the_java(dialect):
    def java(result):
        loose = SourceFile("q.sql", "SELECT * FROM t WHERE id = 1;\nSELECT id FROM t WHERE n = 2;")
        files = translate(read_module(result.scripts, dialect, loose), Options(dialect=dialect)).files
        return "\n".join(text for name, text in files.items() if name.endswith(".java") and "support" not in name)

    before = schema(dialect, "CREATE TABLE t (id int PRIMARY KEY, n int, price int, stale date);")
    after = corrected(before, "t", {"price": {"type": "decimal(9,2)"}, "stale": None, "fresh": {"type": "date"}})
    for words, (old, new) in {"BigDecimal price": (0, 1), "LocalDate stale": (1, 0), "LocalDate fresh": (0, 1)}.items():
        assert (words in java(before), words in java(after)) == (old, new)


def test_nullability_reaches_the_java():
    routine = """CREATE FUNCTION f() RETURNS boolean LANGUAGE plpgsql AS $$
        DECLARE v int; BEGIN SELECT n INTO STRICT v FROM t; RETURN v > 5; END $$;"""

    def java(result):
        module = read_module([*result.scripts, SourceFile("f.sql", routine)], POSTGRES)
        return "\n".join(translate(module, Options(dialect=POSTGRES)).files.values())

    before = schema(POSTGRES, "CREATE TABLE t (n int);")
    assert "return v > 5;" not in java(before)
    assert "return v > 5;" in java(corrected(before, "t", {"n": {"nullable": False}}))
