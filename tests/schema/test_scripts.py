import re

import pytest

from engine.errors import InputError
from engine.sql.source import SourceFile
from tests.schema.dumps import MYSQL_DUMP, POSTGRES_DUMP, POSTGRES_MIGRATIONS
from tests.schema.support import MYSQL, POSTGRES, corrected, schema, shape, table, text

both = pytest.mark.parametrize(("dialect", "dump"), [(MYSQL, MYSQL_DUMP), (POSTGRES, POSTGRES_DUMP)], ids=["my", "pg"])


def names(result):
    return [script.name for script in result.scripts]


def test_the_shape_holds_what_carries_meaning():
    account = shape(schema(POSTGRES, POSTGRES_DUMP), "account").model_dump()
    assert (account["primary_key"], account["columns"][3]["type"]) == (["id"], "numeric(12,2)")
    [key] = account["foreign_keys"]
    assert (key["table"], key["on_delete"], key["deferrable"]) == ("owner", "cascade", "initially immediate")
    mysql = schema(MYSQL, MYSQL_DUMP)
    assert shape(mysql, "account").columns[-1].on_update == "CURRENT_TIMESTAMP"
    assert shape(mysql, "owner").columns[1].type == "enum('basic','it''s')"


@both
@pytest.mark.parametrize("ending", ["", "-- dumped again"])
def test_a_dump_posted_twice_is_there_once(dialect, dump, ending):
    once = corrected(schema(dialect, dump), "account", {"more": {"type": "int"}})
    addition = once.added(SourceFile("b.sql", dump + ending))
    assert (names(addition.schema), addition.findings) == (["b.sql"], [])
    assert sorted(each.name for each in addition.defined) == ["account", "owner", "tiers"]
    assert names(addition.schema.added(SourceFile("c.sql", dump)).schema) == ["c.sql"]


@both
def test_a_table_defined_again_loses_what_altered_it(dialect, dump):
    start = schema(dialect, dump, "ALTER TABLE account ADD extra int;")
    addition = start.added(SourceFile("c.sql", "CREATE TABLE IF NOT EXISTS account (n int);"))
    assert [column.name for column in shape(addition.schema, "account").columns] == ["n"]
    assert names(addition.schema) == ["a.sql", "c.sql"]
    assert "account" not in addition.schema.scripts[0].text
    assert table(addition.schema, "tiers").span.line == table(start, "tiers").span.line
    assert ["trigger touched" in finding.message for finding in addition.findings] == [True]


def test_a_script_stays_for_the_type_that_a_newer_table_needs():
    result = schema(POSTGRES, "CREATE TYPE e AS ENUM ('a'); CREATE TABLE t (n int);", "CREATE TABLE t (kind e);")
    assert table(result, "t").columns[0].type.labels == ("a",)
    result = result.added(SourceFile("c.sql", "CREATE TYPE e AS ENUM ('b');")).schema
    assert (names(result), table(result, "t").columns[0].type.labels) == (["b.sql", "c.sql"], ("b",))


def test_a_trigger_defined_again_replaces_only_itself():
    trigger = "CREATE TRIGGER touched BEFORE INSERT ON account FOR EACH ROW EXECUTE FUNCTION touch();"
    result = schema(POSTGRES, POSTGRES_DUMP, trigger)
    assert (text(result).count("CREATE TRIGGER"), len(result.tables)) == (1, 3)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("SELECT 1;", "b.sql:1: The script defines no table"),
        ("\nALTER TABLE gone ADD n int;", "b.sql:2: This is skipped, because the scripts define no table gone"),
        ("CREATE TABLE ok (n int);\nCREATE TABLE u (n int NOT);", "b.sql:2: This cannot be read (expected a comma"),
        ("CREATE TABLE u (n text DEFAULT 'a);", "b.sql:1: ' is never closed"),
    ],
)
def test_a_script_is_refused_with_line_and_cause(script, message):
    with pytest.raises(InputError, match=re.escape(message)):
        schema(POSTGRES, "CREATE TABLE t (n int);", script)


@both
def test_a_table_goes_with_all_that_is_its_own(dialect, dump):
    start = schema(dialect, dump)
    where = table(start, "account").schema
    assert "account" not in text(start.without(where, "account"))
    with pytest.raises(InputError, match="needed by a foreign key of account, the view tiers"):
        start.without(where, "owner")
    with pytest.raises(InputError, match=r"no table \w+\.gone"):
        start.without(where, "gone")


def test_a_table_goes_under_all_its_names():
    assert schema(POSTGRES, POSTGRES_MIGRATIONS).without("public", "item").scripts == []


def test_an_undefined_type_can_be_corrected():
    result = corrected(schema(MYSQL, "CREATE TABLE t (n NUMBER(5) NOT NULL);"), "t", {"n": {"type": "tinyint(1)"}})
    assert text(result) == "CREATE TABLE t (n tinyint(1) NOT NULL);"


@both
@pytest.mark.parametrize(
    ("columns", "fields", "message"),
    [
        ({"code": {"type": "varchr(8)"}}, {}, "columns[2].type: the scripts define no type"),
        ({"code": {"type": "int, more int"}}, {}, "columns[2].type: it must be one type"),
        ({"code": {"type": "int); DROP TABLE owner"}}, {}, "columns[2].type: it may hold no semicolon"),
        ({"code": {"type": "int /*! , more int */"}}, {}, "columns[2].type: it may hold no comment"),
        ({"code": {"default": "'a' PRIMARY KEY"}}, {}, "columns[2].default: it must be one expression"),
        ({"code": {"default": "1), more int DEFAULT (1"}}, {}, "columns[2].default: it must be one expression"),
        ({"code": {"default": "open"}}, {}, "columns[2].default: open is no column"),
        ({"balance": {"default": "'none'"}}, {}, "columns[3].default: 'none' is no value"),
        ({"code": {"name": "note"}}, {}, "columns[4].name: the column note is repeated"),
        ({"a\0": {"type": "int"}}, {}, "columns[6].name: the server does not take"),
        ({}, {"primary_key": ["gone"]}, "primary_key: the table has no column 'gone'"),
        ({}, {"checks": [{"expression": "id > (SELECT 1)"}]}, "checks[0].expression: it must be one expression"),
        ({}, {"foreign_keys": [{"columns": ["id"], "table": "gone"}]}, "foreign_keys[0].table:"),
        ({"owner_id": {"type": "date"}}, {}, "cannot match owner_id with owner.id"),
        ({"seen": None}, {}, "the trigger touched needs it"),
        ({"balance": None}, {}, "the check covered needs it"),
        ({"seen": {"nullable": False}}, {}, "seen would be NULL in the rows at a.sql:"),
        ({"more": {"type": "int", "nullable": False}}, {}, "The new column more needs a default"),
    ],
)
def test_a_correction_is_refused_with_its_cause(dialect, dump, columns, fields, message):
    with pytest.raises(InputError, match=re.escape(message)):
        corrected(schema(dialect, dump), "account", columns, **fields)


@pytest.mark.parametrize(
    ("more", "name", "columns", "fields", "message"),
    [
        ("", "tiers", {"n": {"type": "int"}}, {}, "is a view"),
        ("", "owner", {"tier": None}, {}, "the view tiers needs it"),
        ("", "owner", {}, {"primary_key": []}, "foreign key of account (owner_id) needs its key"),
        ("", "account", {"id": {"default": None}}, {}, "has the sequence account_id_seq already"),
        ("", "account", {"code": None}, {}, "would lose the constraint open_code"),
        ("CREATE TABLE twin (LIKE owner);", "owner", {"n": {"type": "int"}}, {}, "twin is made from owner"),
        ("ALTER TABLE owner FROB a b;", "owner", {"n": {"type": "int"}}, {}, "cannot be corrected past this ALTER"),
        (
            "CREATE TABLE p (n int) PARTITION BY LIST (n); CREATE TABLE c PARTITION OF p DEFAULT;",
            *("c", {"n": {"type": "text"}}, {}, "is a partition"),
        ),
    ],
)
def test_a_correction_that_would_lose_something_is_refused(more, name, columns, fields, message):
    with pytest.raises(InputError, match=re.escape(message)):
        corrected(schema(POSTGRES, POSTGRES_DUMP + more), name, columns, **fields)
