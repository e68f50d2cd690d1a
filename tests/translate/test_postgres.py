"""PL/pgSQL and LANGUAGE sql: what agrees with the server, what carries a finding, and what is refused."""

from pathlib import Path

import pytest

from engine.options import Dialect
from tests.translate.harness import assert_refused, folders_in, routines_of, translate_text

FOLDERS = folders_in(Path(__file__).with_name("postgres"))
SCHEMA = (
    "CREATE TYPE cash AS (amount numeric, currency text); CREATE TABLE heap (n int);"
    " CREATE TABLE account (id int PRIMARY KEY, name varchar(9), cap cash);"
    " CREATE PROCEDURE commits() LANGUAGE plpgsql AS 'BEGIN COMMIT; END';"
    " CREATE FUNCTION writes() RETURNS int LANGUAGE sql AS 'INSERT INTO heap VALUES (1) RETURNING n';\n"
)


def script(body, returns="int", parameters="p numeric"):
    return f"{SCHEMA}CREATE FUNCTION f({parameters}) RETURNS {returns} LANGUAGE plpgsql AS $$\n{body}\n$$;"


def mapper_sql(text):
    files = translate_text(text, Dialect.POSTGRES).files
    return "".join(content for path, content in files.items() if path.endswith("Mapper.xml"))


@pytest.mark.parametrize(("folder", "routine"), routines_of(FOLDERS, Dialect.POSTGRES))
def test_the_java_agrees_with_the_server(replay_postgres, folder, routine):
    replay_postgres(folder).assert_agrees(routine)


def test_sound_routines_are_not_sent_to_review(replay_postgres):
    units = [unit for folder in FOLDERS for unit in replay_postgres(folder).translation.manifest.units]
    findings = [(unit.id, finding) for unit in units for finding in unit.findings if finding.code != "dynamic-sql"]
    flagged = {name for name, each in findings if each.severity == "review" or each.code == "unknown-function"}
    assert flagged == {"where_am_i", "unreachable_fault", "subquery_in_call"}


@pytest.mark.parametrize(
    ("code", "returns", "body"),
    [
        ("result-type", "SETOF text", "BEGIN RETURN QUERY SELECT name FROM account; END"),
        ("result-type", "TABLE (a int, b int)", "BEGIN RETURN QUERY SELECT 1, count(*) FROM account; END"),
        ("result-type", "SETOF numeric", "BEGIN RETURN QUERY SELECT 0; END"),
        ("ambiguous-name", "int", "DECLARE id int; BEGIN RETURN (SELECT max(id) FROM account); END"),
        ("no-destination", "int", "BEGIN SELECT id FROM account; RETURN 1; END"),
        ("commit-in-function", "int", "BEGIN CALL commits(); RETURN 1; END"),
        ("late-conversion", "int", "BEGIN RETURN p; EXCEPTION WHEN OTHERS THEN RETURN 0; END"),
        ("null-row", "void", "DECLARE c cash; BEGIN UPDATE account SET cap = c; END"),
        ("expression-snapshot", "bigint", "BEGIN RETURN writes() + (SELECT count(*) FROM heap); END"),
        ("computed-errcode", "int", "BEGIN RAISE 'no' USING ERRCODE = 'AB' || p; END"),
        (
            "unassigned-record",
            "int",
            "DECLARE r record; BEGIN IF p > 0 THEN SELECT id INTO r FROM account; END IF; RETURN r.id; END",
        ),
    ],
)
def test_a_difference_from_the_server_has_a_finding(code, returns, body):
    unit = translate_text(script(body, returns), Dialect.POSTGRES).manifest.units[-1]
    assert [finding.code for finding in unit.findings] == [code], unit.reason


def test_a_record_that_always_has_a_row_needs_no_finding():
    body = "DECLARE r record; BEGIN SELECT id INTO r FROM account; RETURN r.id; END"
    unit = translate_text(script(body), Dialect.POSTGRES).manifest.units[-1]
    assert (unit.reason, unit.findings) == (None, [])


@pytest.mark.parametrize(
    ("reason", "body"),
    [
        ("more than one dimension", "DECLARE m int[] := ARRAY[[1], [2]] || ARRAY[ARRAY[3]]; BEGIN END"),
        ("more than one dimension", "DECLARE s int[]; BEGIN FOREACH s SLICE 1 IN ARRAY s LOOP END LOOP; END"),
        (
            "primary key",
            "DECLARE c CURSOR FOR SELECT n FROM heap; BEGIN OPEN c; DELETE FROM heap WHERE CURRENT OF c; END",
        ),
        (
            "different shapes",
            "DECLARE r record; BEGIN IF p > 0 THEN SELECT 1 AS v INTO r; ELSE SELECT p AS v INTO r; END IF;"
            " RETURN r.v / 2; END",
        ),
        (
            "field by field",
            "DECLARE r record; BEGIN EXECUTE 'SELECT ' || p INTO r; RETURN length(to_jsonb(r)::text); END",
        ),
    ],
)
def test_what_has_no_exact_java_is_refused(reason, body):
    assert_refused(script(body), Dialect.POSTGRES, line=3, reason=reason)


def test_a_polymorphic_parameter_is_refused():
    text = script("BEGIN RETURN 1; END", parameters="p anyelement")
    assert_refused(text, Dialect.POSTGRES, line=2, reason="no fixed Java type")


def test_a_query_names_the_schema_of_what_its_search_path_found():
    sql = mapper_sql("""
        CREATE SCHEMA fees;
        CREATE TABLE fees.tariff (price numeric);
        CREATE FUNCTION fees.vat(n numeric) RETURNS numeric LANGUAGE sql AS 'SELECT n * 1.2';
        CREATE FUNCTION raise_prices() RETURNS void LANGUAGE sql SET search_path = fees
        AS 'UPDATE tariff SET price = vat(price)';
    """)
    assert "UPDATE fees.tariff SET price = fees.vat(price)" in sql


def test_a_grouped_expression_with_a_variable_is_named_by_its_number():
    body = "BEGIN RETURN QUERY SELECT id / p FROM account GROUP BY id / p ORDER BY id / p DESC; END"
    assert "GROUP BY 1 ORDER BY 1 DESC" in mapper_sql(script(body, "SETOF numeric"))


def test_a_variable_keeps_its_collation_in_the_database():
    body = """DECLARE code text COLLATE "C" := p; BEGIN RETURN code > 'a'; END"""
    assert """COLLATE "C") > 'a'""" in mapper_sql(script(body, "boolean"))
