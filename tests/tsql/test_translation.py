"""What is translated, refused and pointed out. What the Java does is tested in tests/leaving/tsql."""

import re
from pathlib import Path

import pytest

from engine.options import Dialect, Options
from engine.proof.tracing.project import ProbedProject
from engine.sql.reader import read_files, read_module
from engine.translate import translate
from tests.tsql.support import mapper_text, translated
from tests.warm import warm_jvm


def procedure(body: str):
    translation = translated(
        f"CREATE PROC other AS SET XACT_ABORT ON\nGO\nCREATE PROC p @a int, @s nvarchar(99) AS\n{body}"
    )
    return translation, next(unit for unit in translation.manifest.units if unit.name == "p")


@pytest.mark.parametrize("stack", ["mybatis", "mybatis-plus"])
def test_old_and_new_styles_compile(stack):
    module = read_module(read_files([Path(__file__).parent / "wild"]), Dialect.TSQL)
    translation = translate(module, Options(dialect=Dialect.TSQL, stack=stack))
    units = [unit for unit in translation.manifest.units if unit.kind != "trigger"]
    assert len(units) > 25
    assert {unit.name: unit.reason for unit in units if unit.reason} == {}
    with warm_jvm() as jvm:
        assert not jvm.compile(translation.files).errors


@pytest.mark.parametrize(
    ("body", "sql"),
    [
        ("SELECT name FROM item(NOLOCK) WHERE id = @a", "FROM item WITH (NOLOCK) WHERE id = ?"),
        ("SELECT '@a' AS [@a] FROM item WHERE id = @a", "SELECT '@a' AS [@a] FROM item WHERE id = ?"),
        ("MERGE item USING (SELECT @a AS id) s ON s.id = item.id WHEN MATCHED THEN DELETE", "THEN DELETE;"),
        ("DECLARE @t TABLE (price Amount) INSERT @t SELECT price FROM item", "(price decimal (12, 2))"),
        ("DECLARE @x xml = @s SELECT @x.value('(/a)[1]', 'int') AS a", "CAST(? AS xml).value("),
        ("SELECT i.id FROM item FOR SYSTEM_TIME AS OF @s AS i", "FROM item FOR SYSTEM_TIME AS OF ? AS i"),
        ("EXECUTE AS CALLER DELETE item WHERE id = @a REVERT", "item WHERE id = ?"),
        ("SET ROWCOUNT 5 DELETE item SET ROWCOUNT 0", "DELETE TOP ("),
        ("EXEC ('DELETE item ' + 'WHERE id = 1')", "item WHERE id = 1"),
    ],
)
def test_a_mapper_statement_stands_alone(body, sql):
    translation, unit = procedure(body)
    assert not unit.reason
    assert sql in mapper_text(translation)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("EXEC @s", "name"),
        ("EXEC (@s)", "what kind of statement"),
        ("EXEC ('SELECT * INTO #copy FROM item')", "temporary table"),
        ("EXEC missing", "do not define"),
        ("EXEC sp_recompile 'item' RETURN @@ROWCOUNT", "@@ROWCOUNT"),
        ("EXEC ('DELETE ' + @s + ' COMMIT')", "COMMIT"),
        ("UPDATE item SET @a = price = @a + price", "from row to row"),
        ("GOTO inside WHILE @a > 0 BEGIN inside: SET @a -= 1 END", "inside"),
        ("SELECT * INTO #copy FROM unknown", "unknown"),
        ("IF @a = 1 SET DATEFIRST 1 RETURN DATEPART(dw, GETDATE())", "DATEFIRST"),
        ("SET IMPLICIT_TRANSACTIONS ON", "IMPLICIT_TRANSACTIONS"),
        ("WAITFOR TIME '10:00'", "WAITFOR"),
        ("BEGIN DISTRIBUTED TRAN COMMIT", "DISTRIBUTED"),
        ("EXECUTE AS USER = 'clerk'", "EXECUTE AS"),
        ("RETURN @@NESTLEVEL", "@@NESTLEVEL"),
    ],
)
def test_what_has_no_translation_is_refused(body, reason):
    assert reason in procedure(body)[1].reason


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (
            "DECLARE @t TABLE (a int) BEGIN TRAN INSERT @t VALUES (1) ROLLBACK SELECT a FROM @t",
            "table-variable-rollback",
        ),
        ("SET @a = @a * @a DELETE item WHERE id = @a", "stops-at-error"),
        ("SELECT * INTO #copy FROM item INSERT #copy (name) VALUES (@s)", "inherited-identity"),
        ("IF 1 / @a > 0 DELETE item", "stops-at-error"),
        ("BEGIN TRAN DELETE item COMMIT", "commits-caller"),
        ("BEGIN TRY BEGIN TRAN EXEC other COMMIT END TRY BEGIN CATCH ROLLBACK END CATCH", "abort-in-callee"),
        ("SELECT * FROM unknown", "unknown-columns"),
        ("BACKUP DATABASE shop TO DISK = 'shop.bak'", "not-in-transaction"),
        ("RAISERROR ('stop', 20, 1) WITH LOG", "fatal-error"),
        ("RAISERROR (50005, 16, 1)", "unknown-message"),
        ("EXEC ('DELETE item WHERE ' + @s)", "dynamic-sql"),
        ("EXEC sp_getapplock @s, 'Exclusive'", "system-procedure"),
        ("SET TRANSACTION ISOLATION LEVEL SNAPSHOT", "isolation-level"),
    ],
)
def test_what_may_differ_is_pointed_out(body, code):
    unit = procedure(body)[1]
    assert not unit.reason
    assert code in {finding.code for finding in unit.findings}


def test_loose_statements_need_no_semicolons():
    loose = """
        SELECT TOP 3 name FROM item (NOLOCK) WHERE id > @least
        UPDATE item SET price = @price WHERE id = @id
        GO
        DELETE item WHERE id = @id
    """
    translation = translated("", loose)
    assert [unit.reason for unit in translation.manifest.units] == [None] * 3
    assert "WITH (NOLOCK) WHERE id > ?" in mapper_text(translation)


def test_a_trial_call_before_go_is_no_recursion():
    translation = translated("CREATE PROC p @a int AS SELECT name FROM item WHERE id = @a\nEXEC p 1\nGO")
    assert [unit.reason for unit in translation.manifest.units] == [None]


def test_the_probed_copy_reaches_each_statement_and_arm():
    module = read_module(read_files([Path(__file__).parent / "wild"]), Dialect.TSQL)
    project = ProbedProject(module, Options(dialect=Dialect.TSQL), {})
    probes = project.probes
    java = " ".join(text for path, text in project.files.items() if path.endswith("Service.java"))
    probed = set(map(int, re.findall(r"\breach\((\d+)\)", java)))
    points = [each for unit in probes.routines for each in probes.points_of(unit) if each.kind in ("statement", "arm")]
    assert len(points) > 100
    # No row of a list goes missing, so the Java has no arm for that.
    missed = [(each.span.text.splitlines()[0], each.note) for each in points if each.number not in probed]
    assert missed == [("if (@@fetch_status <> -2)", "when no test holds")]
    with warm_jvm() as jvm:
        assert not project.compile(jvm).errors


@pytest.mark.parametrize(
    ("test", "is_kept"),
    [
        ("OBJECT_ID('tempdb..#t') IS NOT NULL", False),
        ("(OBJECT_ID(N'tempdb.dbo.#t', 'U') > 0)", False),
        ("EXISTS (SELECT * FROM tempdb..sysobjects WHERE name LIKE '#t%')", False),
        ("(SELECT COUNT(*) FROM #t) = 0", True),
        ("EXISTS (SELECT * FROM #t WHERE n > 5)", True),
        ("OBJECT_ID('tempdb..#t2') IS NOT NULL", True),
        ("OBJECT_ID('tempdb..#t') IS NULL", True),
    ],
)
def test_only_a_test_for_the_table_itself_becomes_drop_if_exists(test, is_kept):
    translation, unit = procedure(f"CREATE TABLE #t (n int) IF {test} DROP TABLE #t")
    assert not unit.reason
    assert ("DROP TABLE #t" in mapper_text(translation)) == is_kept
