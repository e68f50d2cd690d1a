import json
from itertools import permutations

import pytest

from engine.options import Dialect
from engine.schema.shape import schema_of
from engine.sql.catalog import ForeignKey
from engine.sql.create_table import parse_create_table
from engine.sql.source import SourceFile, Untranslatable
from engine.sql.tokens import tokenize
from engine.sql.types import Kind
from tests.reader.support import codes, columns, mysql, postgres


def test_file_order_does_not_matter():
    scripts = [
        "ALTER TABLE child ADD PRIMARY KEY (id); COMMENT ON COLUMN child.id IS '编号'; ALTER TYPE state ADD VALUE 'b';",
        "CREATE TABLE child (LIKE parent, s state[], p price);",
        "CREATE TABLE parent (id int); CREATE DOMAIN price AS cents NOT NULL;",
        "CREATE TYPE state AS ENUM ('a'); CREATE DOMAIN cents AS numeric(9,2);",
    ]
    for order in permutations(scripts):
        module = postgres(*order)
        assert columns(module, "child") == ["id int not null", "s state[]", "p numeric(9,2) not null"]
        id_, states, _ = module.catalog.table(["child"]).columns
        assert (id_.comment, states.type.element.labels, module.findings) == ("编号", ("a", "b"), [])


def test_a_drop_script_does_not_undo_the_module():
    create = "CREATE TABLE t (a INT); CREATE PROCEDURE p() SELECT 1;"
    drop = "DROP TABLE IF EXISTS t; DROP PROCEDURE IF EXISTS p;"
    for second, found in ((drop, ["teardown"]), (f"{drop} SELECT 1;", ["dropped"] * 2)):
        module = mysql(create, second)
        assert (columns(module, "t"), len(module.routines), codes(module)) == (["a int"], 1, found)


def test_a_later_migration_does_drop():
    module = mysql(**{"V1__a.sql": "CREATE TABLE t (a INT);", "V2__b.sql": "DROP TABLE t;"})
    assert (module.catalog.tables, codes(module)) == ({}, ["dropped"])


def test_namesakes_in_two_databases_stay_apart():
    module = mysql("USE a; CREATE TABLE t (x INT); USE b; DROP TABLE IF EXISTS t; CREATE TABLE t (y INT);")
    assert (columns(module, "a.t"), columns(module, "b.t")) == (["x int"], ["y int"])


def test_a_second_definition_with_other_columns_asks_for_review():
    module = mysql("CREATE TABLE t (x INT);", "CREATE TABLE t (y INT);")
    assert (columns(module, "t"), codes(module)) == (["y int"], ["redefined"])


def test_an_undefined_type_makes_the_column_other():
    module = postgres("CREATE TABLE t (\n a int,\n b gis.shape(4) NOT NULL);")
    assert module.catalog.table(["t"]).columns[1].type.kind is Kind.OTHER
    (finding,) = module.findings
    assert finding.line == 3
    assert "gis.shape" in finding.message


def test_a_table_that_cannot_be_read_is_not_guessed():
    module = mysql("CREATE TABLE t (\n a INT\n b INT NOT NULL);")
    assert module.catalog.tables == {}
    assert [(finding.code, finding.line) for finding in module.findings] == [("unreadable-ddl", 3)]


def test_an_unread_alter_withdraws_keys_and_not_null():
    module = mysql("CREATE TABLE t (a INT PRIMARY KEY); ALTER TABLE t MODIFY nothing INT, RENAME TO t;")
    assert (columns(module, "t"), module.catalog.table(["t"]).primary_key) == (["a int"], ())
    assert codes(module) == ["unreadable-ddl"]


def test_altering_a_table_that_is_defined_nowhere_is_reported_once():
    module = postgres("ALTER TABLE t ADD a int; CREATE INDEX ON t (a); ALTER TABLE IF EXISTS u ADD a int;")
    assert codes(module) == ["missing-definition"]


def test_no_key_is_claimed_that_a_query_could_see_broken():
    module = postgres("""
        CREATE TABLE parent (id int PRIMARY KEY);
        CREATE TABLE child () INHERITS (parent);
        CREATE TABLE late (id int PRIMARY KEY DEFERRABLE);
        CREATE TABLE maybe (id int);
        DO $$ BEGIN IF false THEN ALTER TABLE maybe ADD UNIQUE (id), ALTER id SET NOT NULL; END IF; END $$;
    """)
    assert not any(table.primary_key or table.unique_keys for table in module.catalog.tables.values())
    assert (columns(module, "late"), columns(module, "maybe")) == (["id int not null"], ["id int"])


@pytest.mark.parametrize(
    ("read", "statement", "names"),
    [
        (postgres, "CREATE MATERIALIZED VIEW v (n) WITH (fillfactor = 9) AS SELECT a FROM t WITH NO DATA", ("n",)),
        (postgres, "CREATE OR REPLACE VIEW v AS SELECT a FROM t WITH LOCAL CHECK OPTION", ()),
        (postgres, "CREATE TABLE v (n) AS SELECT a FROM t", ("n",)),
        (mysql, "CREATE TABLE v ENGINE=InnoDB SELECT a FROM t", ()),
        (mysql, "CREATE TABLE v (a TINYINT); DROP TABLE v; CREATE VIEW v AS SELECT a FROM t", ()),
    ],
)
def test_a_query_is_recorded_and_not_typed(read, statement, names):
    table = read(statement).catalog.table(["v"])
    assert (table.query.text, table.query_names, table.columns) == ("SELECT a FROM t", names, [])


def test_defaults_checks_and_foreign_keys_follow_a_rename():
    module = postgres("""
        CREATE TABLE a (id int PRIMARY KEY);
        CREATE TABLE b (a_id int DEFAULT 1 + 2 REFERENCES a (id), n text DEFAULT NULL::text,
                        CONSTRAINT c CHECK (n > ''));
        ALTER TABLE a RENAME id TO no;
        ALTER TABLE a RENAME TO z;
        COMMENT ON TABLE b IS '子表';
    """)
    table = module.catalog.table(["b"])
    assert table.foreign_keys == [ForeignKey(("a_id",), ("public", "z"), ("no",))]
    schema = schema_of(table).model_dump()
    assert json.loads(json.dumps(schema)) == schema
    assert [column["default"] for column in schema["columns"]] == ["1 + 2", None]
    assert (schema["checks"], schema["comment"]) == ([{"expression": "n > ''", "name": "c"}], "子表")


def test_a_temporary_table_leaves_the_catalog_alone():
    catalog = mysql("CREATE TABLE t (a INT PRIMARY KEY);").catalog

    def parsed(text):
        return parse_create_table(tokenize(SourceFile("p.sql", text).whole(), Dialect.MYSQL), catalog, ("",))

    table = parsed("CREATE TEMPORARY TABLE IF NOT EXISTS stage LIKE t")
    assert (table.kind, table.primary_key, list(catalog.tables)) == ("temporary", ("a",), [("", "t")])
    mixed = parsed("CREATE TEMPORARY TABLE stage (n INT, INDEX (a)) (SELECT a FROM t)")
    assert ([column.name for column in mixed.columns], mixed.query.text) == (["n"], "(SELECT a FROM t)")
    with pytest.raises(Untranslatable, match="no table gone"):
        parsed("CREATE TEMPORARY TABLE stage LIKE gone")


def test_the_drops_that_open_a_clean_dump_spare_its_tables():
    module = postgres("""
        ALTER TABLE IF EXISTS ONLY public.t DROP CONSTRAINT IF EXISTS t_pkey;
        ALTER TABLE public.t ALTER COLUMN id DROP DEFAULT;
        DROP TABLE public.t;
        CREATE TABLE public.t (id integer NOT NULL);
        ALTER TABLE ONLY public.t ALTER COLUMN id SET DEFAULT nextval('public.t_id_seq'::regclass);
        ALTER TABLE ONLY public.t ADD CONSTRAINT t_pkey PRIMARY KEY (id);
    """)
    table = module.catalog.table(["t"])
    assert (table.primary_key, table.columns[0].auto_increment, module.findings) == (("id",), True, [])
