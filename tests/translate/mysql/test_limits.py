"""What Java cannot do as the server does is refused or reported, never passed over."""

import pytest

from engine.options import Dialect
from tests.translate.harness import assert_refused, translate_text


def script(body, mode="DEFAULT"):
    """The body is on line 6."""
    return f"""CREATE TABLE account (id INT PRIMARY KEY, owner VARCHAR(10), balance DECIMAL(8,2));
SET sql_mode = {mode};
DELIMITER $$
CREATE PROCEDURE other() DELETE FROM account$$
CREATE PROCEDURE p(IN t TEXT, OUT a INT, OUT b INT) BEGIN
{body}
END$$"""


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("CALL other(); SET a = ROW_COUNT();", "the row count that other leaves behind"),
        ("GET DIAGNOSTICS a = NUMBER;", "outside a handler"),
        ("CALL elsewhere();", "the scripts do not define"),
        ("SET misspelt = 1;", "not a declared variable"),
        ("SET @@sql_notes = 0, a = 1;", "both a server setting and a variable"),
        ("SELECT id INTO OUTFILE 'ids' FROM account;", "writes a file"),
        ("SELECT id, owner INTO a FROM account;", "2 columns are read into 1 variables"),
        ("IF a < 1 THN\nSET a = 1; END IF;", "expected THEN"),
        ("WHILE a < 1\nSET a = 1; END WHILE;", "expected DO"),
        ("XA START 'x';", "has no translation"),
        ("SET @s = t; PREPARE s FROM @s; EXECUTE s;", "what kind of statement"),
        ("SET @s = CONCAT('SELECT ', t); PREPARE s FROM @s; SET @s = ''; EXECUTE s;", "changes between PREPARE"),
        ("SET @s = CONCAT(IF(a, 'SELECT 1', 'DELETE'), ' FROM ', t); PREPARE s FROM @s;", "sometimes a query"),
    ],
)
def test_refused(body, reason):
    assert_refused(script(body), Dialect.MYSQL, line=6, reason=reason)


def test_recursion_with_result_sets_is_refused():
    assert_refused(script("SELECT t; CALL p(t, a, b);"), Dialect.MYSQL, line=5, reason="calls itself")


def test_pipes_that_join_strings_are_refused_in_a_query():
    assert_refused(script("SELECT owner || t FROM account;", "'ANSI'"), Dialect.MYSQL, line=6, reason="use CONCAT")


@pytest.mark.parametrize(
    ("body", "mode", "code", "severity"),
    [
        ("IF t THEN CALL p(NULL, a, b); END IF;", "DEFAULT", "recursion", "review"),
        ("SELECT id, a + 1 INTO a, b FROM account;", "DEFAULT", "target-read-again", "review"),
        ("SET autocommit = 1;", "DEFAULT", "server-setting", "review"),
        ("SET SESSION sql_mode = '';", "DEFAULT", "server-setting", "review"),
        ("SET foreign_key_checks = 0;", "DEFAULT", "server-setting", "warning"),
        ("DECLARE EXIT HANDLER FOR SQLWARNING SET a = 1; CALL other();", "DEFAULT", "warning-handler", "warning"),
        (
            "DECLARE EXIT HANDLER FOR 1366 SET a = 1;"
            " BEGIN DECLARE v INT DEFAULT t; DECLARE EXIT HANDLER FOR 1366 SET a = 2; SET b = v; END;",
            "DEFAULT",
            "failing-default",
            "warning",
        ),
        ("SET @s = CONCAT('DELETE FROM ', t); PREPARE s FROM @s; EXECUTE s;", "''", "sql-mode", "review"),
    ],
)
def test_reported(body, mode, code, severity):
    unit = translate_text(script(body, mode), Dialect.MYSQL).manifest.units[-1]
    assert unit.reason is None
    assert (code, severity) in [(finding.code, finding.severity) for finding in unit.findings]


def test_a_function_that_handles_the_failure_of_one_that_writes_is_reported():
    functions = """
CREATE FUNCTION emptied() RETURNS INT BEGIN DELETE FROM account; RETURN 1; END$$
CREATE FUNCTION tried() RETURNS INT BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION RETURN 0; RETURN emptied(); END$$"""
    unit = translate_text(script("SET a = 1;") + functions, Dialect.MYSQL).manifest.units[-1]
    assert [(finding.code, finding.severity) for finding in unit.findings] == [("write-of-failed-function", "review")]


@pytest.mark.parametrize(
    ("body", "severities"),
    [
        ("CALL q(emptied(), (SELECT COUNT(*) FROM account));", ["review"]),
        ("SELECT emptied() + (SELECT COUNT(*) FROM account);", ["warning"]),
        ("SELECT emptied() + (SELECT COUNT(*) FROM other_table);", []),
        ("INSERT INTO other_table (account) VALUES (emptied());", []),
    ],
)
def test_a_function_that_writes_a_table_in_use_is_reported(body, severities):
    routines = f"""
CREATE TABLE other_table (account INT)$$
CREATE FUNCTION emptied() RETURNS INT BEGIN DELETE FROM account; RETURN 1; END$$
CREATE PROCEDURE q(m INT, n INT) SELECT m + n$$
CREATE PROCEDURE r() BEGIN {body} END$$"""
    unit = translate_text(script("SET a = 1;") + routines, Dialect.MYSQL).manifest.units[-1]
    assert unit.reason is None
    assert [finding.severity for finding in unit.findings if finding.code == "table-in-use"] == severities
    assert bool(unit.depends_on) == (severities == ["warning"])


def test_plain_code_carries_no_hint_no_check_and_no_name():
    body = "SET a = t; UPDATE account SET owner = t; SELECT balance / 100 INTO b FROM account WHERE id = a;"
    files = translate_text(script(body, "'STRICT_TRANS_TABLES'"), Dialect.MYSQL).files
    own = "".join(text for path, text in files.items() if "/service/" in path or "/mapper/" in path)
    assert "UPDATE account" in own
    assert [word for word in ("SET_VAR", "strictly", "NamedCasts") if word in own] == []
