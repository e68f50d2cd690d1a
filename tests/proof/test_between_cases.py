"""Sessions and tables are reset in place, and what is known of the catalog is kept. No case may notice."""

import pytest

from engine.options import Dialect, Options
from engine.proof.cases import Case
from engine.proof.sandbox import Sandbox
from engine.toolchain.servers import sandbox_server
from engine.translate import translate
from tests.proof.helpers import manifest_of, module_of
from tests.proof.replay import replay

TABLES = """
CREATE TABLE account (id int PRIMARY KEY, note varchar(3000));
CREATE TABLE entry (id serial PRIMARY KEY, account_id int, FOREIGN KEY (account_id) REFERENCES account (id));
CREATE INDEX by_account ON entry (account_id);
INSERT INTO account VALUES (3, 'c'), (1, 'a'), (2, 'b');
INSERT INTO entry (account_id) VALUES (2), (1);
"""


def observed(sandbox, *statements, setup=None):
    return sandbox.observe(lambda: sandbox.database.fill(statements) or {}, setup)


def answers(server, jvm, script, *calls):
    module = module_of(server.dialect, script)
    made = translate(module, Options(dialect=server.dialect))
    cases = [Case(name=str(number), routine="probe", args=args) for number, args in enumerate(calls)]
    results = replay(module, made.manifest, made.files, cases, jvm, server=server).units["probe"].cases
    assert [case.differences for case in results if not case.agrees] == []
    return [case.java for case in results]


@pytest.mark.parametrize(
    "index", ["", "CREATE INDEX odd ON account (id) WHERE note = 'a';", "CREATE INDEX odd ON account USING hash (id);"]
)
def test_rows_lie_where_they_did_and_the_planner_knows_no_more(postgres_server, index):
    places = "SELECT ctid::text, id FROM account UNION ALL SELECT ctid::text, id FROM entry"
    with Sandbox(postgres_server, module_of(Dialect.POSTGRES, TABLES + index)) as sandbox:

        def state():
            plan = "EXPLAIN (COSTS false) SELECT note FROM account WHERE id IN (1, 2)"
            return sandbox.database.keeper.query(places), sandbox.database.keeper.query(plan)

        start = state()
        for sql in [
            "UPDATE account SET note = note WHERE id = 3",
            "UPDATE account SET note = 'x' WHERE id = 1; DELETE FROM entry",
            "INSERT INTO account SELECT n, repeat('x', 500) FROM generate_series(4, 200) n",
        ] * 2:
            observed(sandbox, sql)
            assert state() == start

        for _ in range(2):
            seen = sandbox.observe(lambda: {"rows": state()[0]}, ["INSERT INTO account VALUES (9), (8)"])
            assert seen == {"rows": [("(0,1)", 9), ("(0,2)", 8)]}
            sandbox.database.keeper.execute("BEGIN; INSERT INTO account VALUES (7); ROLLBACK")
            sandbox.reset()


def test_emptying_fires_no_trigger_even_one_that_always_does(postgres_server):
    script = f"""{TABLES}
        CREATE FUNCTION noted() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN INSERT INTO account VALUES (OLD.id + 10); RETURN NULL; END $$;
        CREATE TRIGGER noted AFTER DELETE ON entry FOR EACH ROW EXECUTE FUNCTION noted();
        ALTER TABLE entry ENABLE ALWAYS TRIGGER noted;"""
    with Sandbox(postgres_server, module_of(Dialect.POSTGRES, script)) as sandbox:
        observed(sandbox, "SELECT 1", setup=["INSERT INTO entry (id) VALUES (1)"])
        assert sandbox.database.keeper.query("SELECT * FROM account") == []


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        *(
            (dialect, sql)
            for dialect in ("mysql", "postgres")
            for sql in (
                "ALTER TABLE account ADD extra int",
                "ALTER TABLE account DROP note",
                "ALTER TABLE entry RENAME TO posting",
                "CREATE INDEX by_both ON entry (account_id, id)",
                "CREATE VIEW notes AS SELECT note FROM account",
                "CREATE TABLE copy AS SELECT * FROM account",
                "DROP TABLE entry",
            )
        ),
        ("mysql", "RENAME TABLE entry TO posting"),
        ("mysql", "CALL widen()"),
        ("postgres", "ALTER INDEX by_account RENAME TO other"),
        ("postgres", "ALTER TABLE account ALTER note TYPE varchar(3001)"),
        ("postgres", "DROP INDEX by_account"),
    ],
)
def test_a_change_of_structure_shows_after_cases_that_made_none(request, dialect, sql):
    widen = "CREATE PROCEDURE widen() BEGIN PREPARE s FROM 'ALTER TABLE account ADD extra int'; EXECUTE s; END"
    module = module_of(Dialect(dialect), TABLES + f"DELIMITER $$\n{widen}$$" * (dialect == "mysql"))
    with Sandbox(request.getfixturevalue(f"{dialect}_server"), module) as sandbox:
        added = {"tables": {"entry": {"removed": [], "added": [["3", "3"]]}}}
        for _ in range(2):
            assert observed(sandbox, "INSERT INTO entry (account_id) VALUES (3)") == added
            assert "structure" in observed(sandbox, sql)


def test_a_number_that_was_drawn_with_no_write_is_given_back(postgres_server):
    with Sandbox(postgres_server, module_of(Dialect.POSTGRES, TABLES)) as sandbox:
        # Most draws write nothing, not even to the log.
        draw = "SELECT nextval('entry_id_seq')"
        drawn = [sandbox.observe(lambda: {"key": sandbox.database.keeper.query(draw)}) for _ in range(3)]
        assert drawn == [{"key": [(3,)]}] * 3


def test_a_table_that_a_cases_own_rows_create_is_gone_for_the_next(postgres_server):
    script = """CREATE TABLE log (id int);
        CREATE FUNCTION filed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            CREATE TABLE IF NOT EXISTS log_2024 () INHERITS (log);
            INSERT INTO log_2024 VALUES (NEW.id);
            RETURN NULL;
        END $$;
        CREATE TRIGGER filed BEFORE INSERT ON log FOR EACH ROW EXECUTE FUNCTION filed();"""
    with Sandbox(postgres_server, module_of(Dialect.POSTGRES, script)) as sandbox:

        def count():
            return {"count": sandbox.database.keeper.query("SELECT count(*) FROM log")}

        assert [sandbox.observe(count, ["INSERT INTO log VALUES (1)"])["count"] for _ in range(2)] == [[(1,)]] * 2


def test_a_query_of_more_tables_than_mysql_keeps_open_is_answered():
    tables = "".join(f"CREATE TABLE t{number} (id int) ENGINE = MEMORY;" for number in range(450))
    with sandbox_server(Dialect.MYSQL) as server, Sandbox(server, module_of(Dialect.MYSQL, tables)) as sandbox:
        with sandbox.database._as_administrator() as admin:
            admin.query("SET GLOBAL table_definition_cache = 400, GLOBAL table_open_cache = 50")
            admin.query("FLUSH TABLES")
        assert list(observed(sandbox, "INSERT INTO t7 VALUES (1)")["tables"]) == ["t7"]


def test_values_read_the_same_however_often_a_query_has_run(postgres_server, jvm):
    script = """CREATE TABLE branch (place point, opens timetz); INSERT INTO branch VALUES ('(1,2)', '10:00+02');
        CREATE FUNCTION probe() RETURNS SETOF branch LANGUAGE sql AS $$ SELECT * FROM branch $$;"""
    assert answers(postgres_server, jvm, script, *[{}] * 7)[-1] == {"result_sets": [[["(1,2)", "10:00:00+02"]]]}


def test_temporary_buffers_can_be_set_after_a_case_that_used_them(postgres_server, jvm):
    script = """CREATE FUNCTION probe(size text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN
            PERFORM set_config('temp_buffers', size, true);
            CREATE TEMP TABLE scratch (id int);
            INSERT INTO scratch VALUES (1);
            RETURN 1;
        END $$;"""
    assert [each["returns"] for each in answers(postgres_server, jvm, script, {"size": "9MB"}, {"size": "10MB"})] == [
        "1"
    ] * 2


def test_a_write_that_ends_after_a_later_one_shows(postgres_server):
    with Sandbox(postgres_server, module_of(Dialect.POSTGRES, TABLES)) as sandbox, sandbox.database._connect() as slow:
        slow.execute("BEGIN; UPDATE account SET note = 'late' WHERE id = 3")
        assert observed(sandbox, "SELECT pg_current_xact_id()") == {}
        assert "account" in sandbox.observe(lambda: slow.execute("COMMIT") and {})["tables"]


def test_rows_of_a_child_table_show_in_its_empty_parent(postgres_server):
    script = (
        "CREATE TABLE entry (id int); CREATE TABLE old_entry () INHERITS (entry); INSERT INTO old_entry VALUES (1);"
    )
    with Sandbox(postgres_server, module_of(Dialect.POSTGRES, script)) as sandbox:
        for _ in range(2):
            change = {"removed": [["1"]], "added": [["2"]]}
            assert observed(sandbox, "UPDATE entry SET id = 2") == {"tables": {"entry": change, "old_entry": change}}


def test_postgres_forgets_temporary_tables_and_drawn_numbers(postgres_server, jvm):
    script = f"""{TABLES}
        CREATE FUNCTION probe(draws boolean) RETURNS text LANGUAGE plpgsql AS $$
        BEGIN
            CREATE TEMP TABLE scratch (id int);
            IF draws THEN
                PERFORM nextval('entry_id_seq');
            END IF;
            RETURN currval('entry_id_seq');
        END $$;"""
    drawn, undrawn, again = answers(postgres_server, jvm, script, *({"draws": each} for each in (True, False, True)))
    assert drawn["returns"] == again["returns"] == "3"
    assert undrawn["error"]["sqlstate"] == "55000"


def test_a_setting_of_the_users_own_is_missing_again(postgres_server, jvm):
    script = """CREATE FUNCTION probe() RETURNS text LANGUAGE plpgsql AS $$
        DECLARE teller text := coalesce(current_setting('bank.teller', true), 'nobody');
        BEGIN
            PERFORM set_config('bank.teller', 'Ann', false);
            RETURN teller;
        END $$;"""
    assert answers(postgres_server, jvm, script, {}, {}) == [{"returns": "nobody"}] * 2


def test_mysql_forgets_keys_variables_and_tables_but_keeps_its_clock(mysql_server, jvm):
    script = f"""{TABLES}
        DELIMITER $$
        CREATE PROCEDURE probe() BEGIN
            SELECT CONCAT_WS(' ', LAST_INSERT_ID(), IFNULL(@calls, 0), NOW(), @@collation_connection) AS state;
            CREATE TEMPORARY TABLE scratch (id int);
            INSERT INTO entry (account_id) VALUES (1);
            SET @calls = 1;
        END$$"""
    first, second = answers(mysql_server, jvm, script, {}, {})
    assert first == second
    assert first["result_sets"][0][0][0].startswith("0 0 20")


def test_a_record_may_hold_another_type_than_in_the_last_case(postgres_server):
    script = """CREATE FUNCTION probe(whole boolean) RETURNS text LANGUAGE plpgsql AS $$
        DECLARE picked record;
        BEGIN
            IF whole THEN SELECT 1 AS n INTO picked; ELSE SELECT 1.5 AS n INTO picked; END IF;
            RETURN picked.n + 1;
        END $$;"""
    module = module_of(Dialect.POSTGRES, script)
    cases = [Case(name=str(each), routine="probe", args={"whole": each}) for each in (True, False)]
    results = replay(module, manifest_of(module), {}, cases, None, server=postgres_server).units["probe"].cases
    assert [case.source for case in results] == [{"returns": "2"}, {"returns": "2.5"}]
