import pytest

from engine.sql.tokens import comment_text
from engine.sql.types import VOID, Kind
from tests.reader.support import bodies, codes, mysql, postgres


def signature(routine):
    return [(p.mode, p.name, str(p.type), p.default and p.default.text) for p in routine.parameters]


def function(head, body="SELECT 1"):
    return f"CREATE OR REPLACE FUNCTION {head} RETURNS int LANGUAGE sql AS $${body}$$;\n"


def test_a_mysql_header():
    (routine,) = mysql("""
        CREATE OR REPLACE DEFINER = user@localhost FUNCTION IF NOT EXISTS shop.`取名`(date DATE, `n` DECIMAL(5,2))
        RETURNS VARCHAR(9) CHARSET utf8 READS SQL DATA COMMENT '说明' NOT DETERMINISTIC SQL SECURITY INVOKER
        RETURN 'x';
    """).routines
    assert (routine.id, routine.schema, routine.kind, routine.comment) == ("取名", "shop", "function", "说明")
    assert signature(routine) == [("in", "date", "date", None), ("in", "n", "decimal(5,2)", None)]
    assert (routine.returns.collation, routine.security_definer) == ("utf8mb3_general_ci", False)
    assert routine.body.text == "RETURN 'x'"


def test_a_postgres_header_loses_its_sizes_as_on_the_server():
    (routine,) = postgres("""
        CREATE FUNCTION App.f(double precision, date date, IN c char(3), n numeric(5,2) = round(1.5, 0),
                              d code DEFAULT '', o OUT int, VARIADIC rest varchar(3)[] DEFAULT NULL)
        RETURNS SETOF int AS $body$ BEGIN END $body$
        STABLE SET search_path TO 'app', pg_temp COST 5 RETURNS NULL ON NULL INPUT LANGUAGE 'PLpgSQL' SECURITY DEFINER;
        CREATE DOMAIN code AS varchar(4);
    """).routines
    assert signature(routine) == [
        ("in", None, "double precision", None),
        ("in", "date", "date", None),
        ("in", "c", "bpchar", None),
        ("in", "n", "numeric", "round(1.5, 0)"),
        ("in", "d", "varchar(4)", "''"),
        ("out", "o", "int", None),
        ("variadic", "rest", "varchar[]", "NULL"),
    ]
    assert (routine.returns, routine.returns_set, routine.body.text) == (VOID, True, " BEGIN END ")
    assert (routine.schema, routine.language, routine.strict, routine.security_definer) == (
        "app",
        "plpgsql",
        True,
        True,
    )
    assert (routine.search_path, routine.settings) == (("app",), {"search_path": "app, pg_temp"})


def test_header_types_may_be_defined_later():
    rows, view = postgres(
        "CREATE FUNCTION f(t.id%TYPE) RETURNS TABLE (item t) RETURN 1; CREATE FUNCTION g() RETURNS SETOF v RETURN 1;",
        "CREATE TABLE t (id bigint); CREATE VIEW v AS SELECT 1;",
    ).routines
    assert signature(rows) == [("in", None, "bigint", None), ("table", "item", "t", None)]
    assert [field.name for field in rows.parameters[1].type.fields] == ["id"]
    assert (view.returns.kind, view.returns.name, view.returns.fields) == (Kind.ROW, "v", ())


def test_a_body_in_single_quotes_keeps_its_lines():
    (routine,) = postgres("\nCREATE FUNCTION f() RETURNS text AS '\nSELECT ''a''' LANGUAGE sql").routines
    assert (routine.body.text, routine.body.file.name, routine.body.end_line) == ("\nSELECT 'a'", "a.sql", 3)


@pytest.mark.parametrize(
    ("read", "script", "reason"),
    [
        (mysql, "CREATE PROCEDURE p(a) SELECT 1", "expected a type"),
        (mysql, "CREATE PROCEDURE p(a INT,) SELECT 1", "a comma too many"),
        (mysql, "CREATE FUNCTION p() RETURN 1", "expected RETURNS"),
        (mysql, "CREATE AGGREGATE FUNCTION p RETURNS STRING SONAME 'x.so'", "no SQL body"),
        (mysql, "DELIMITER //\nCREATE PROCEDURE p() BEGIN SELECT 'a; END//", "never closed"),
        (postgres, "CREATE FUNCTION p(a nowhere) RETURNS int RETURN 1", "no type or table nowhere"),
        (postgres, "CREATE FUNCTION p(nowhere) RETURNS int RETURN 1", "no type or table nowhere"),
        (postgres, "CREATE FUNCTION p() RETURNS int LANGUAGE sql", "expected the routine's body"),
    ],
)
def test_an_unreadable_header_is_still_a_routine(read, script, reason):
    (routine,) = read(script).routines
    assert routine.name == "p"
    assert reason in routine.problem.reason


def test_ids_are_as_short_as_tells_routines_apart():
    heads = ("f(int)", "f(a text)", "g()", "app.g()", "h()")
    assert list(bodies(postgres("".join(map(function, heads))))) == ["f(int)", "f(text)", "public.g", "app.g", "h"]
    both = mysql("CREATE PROCEDURE p() SELECT 1; CREATE FUNCTION P() RETURNS INT RETURN 1;")
    assert list(bodies(both)) == ["procedure p", "function P"]


def test_a_later_definition_replaces_an_earlier_one():
    same = postgres(function("f(a int4)"), function("f(a  int4)"))
    assert (bodies(same), codes(same)) == ({"f": "SELECT 1"}, [])
    changed = postgres(function("f(a int4)"), "DROP FUNCTION f(integer);" + function("f(a int)", "SELECT 2"))
    assert (bodies(changed), codes(changed)) == ({"f": "SELECT 2"}, ["redefined"])


def test_drop_takes_one_overload_and_says_so():
    module = postgres(function("f(int)") + function("f(text)", "SELECT 2") + "DROP FUNCTION f(int) CASCADE;")
    assert (bodies(module), codes(module)) == ({"f": "SELECT 2"}, ["dropped"])


def test_alter_and_comment_may_come_first():
    (routine,) = postgres(
        "COMMENT ON FUNCTION f(int) IS '说明'; ALTER FUNCTION f(int) STRICT SET timezone = 'UTC';"
        "ALTER FUNCTION f OWNER TO me; ALTER FUNCTION f(int) RENAME TO g;",
        function("f(a int)"),
    ).routines
    assert (routine.id, routine.comment, routine.strict, routine.settings) == ("g", "说明", True, {"timezone": "UTC"})


def test_postgres_triggers():
    module = postgres("""
        CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN END $$;
        CREATE TRIGGER touch BEFORE INSERT OR UPDATE OF a ON t FOR EACH ROW WHEN (true) EXECUTE PROCEDURE touch();
        CREATE CONSTRAINT TRIGGER touch AFTER DELETE ON u DEFERRABLE FOR EACH ROW EXECUTE FUNCTION public.touch();
        CREATE TRIGGER touch AFTER DELETE ON v EXECUTE FUNCTION touch();
        DROP TRIGGER touch ON v;
    """)
    assert [(r.id, r.kind, r.trigger_events, r.trigger_function) for r in module.routines] == [
        ("touch()", "trigger", (), ()),
        ("touch on t", "trigger", ("INSERT", "UPDATE"), ("touch",)),
        ("touch on u", "trigger", ("DELETE",), ("public", "touch")),
    ]


def test_a_routine_gets_its_authors_comment_and_no_banner():
    module = mysql("""
        SELECT 1; -- about the query
        -- ----------------------------
        -- Procedure structure for p
        -- ----------------------------
        -- 行内转账
        DROP PROCEDURE IF EXISTS `p`;
        DELIMITER ;;
        /* 收手续费 */
        CREATE PROCEDURE p() SELECT 1;;
        -- about another
        DROP PROCEDURE IF EXISTS other;;
        --
        -- Name: q(); Type: FUNCTION; Schema: public; Owner: -
        --
        CREATE PROCEDURE q() SELECT 1;;
    """)
    comments = [[comment_text(comment) for comment in routine.statement.comments] for routine in module.routines]
    assert comments == [["行内转账", "收手续费"], []]
    assert all(routine.statement in module.statements for routine in module.routines)
