"""On MySQL fewer of Oracle's forms are carried over. Each that is must give what the manuals say."""

import re
from pathlib import Path

import pymysql
import pytest

from engine.options import Dialect, Options
from engine.retarget.commands import carried
from engine.retarget.pairs import rules_for
from engine.retarget.reading import tokens_of
from engine.retarget.schema import target_schema
from engine.retarget.statement import Statement
from engine.retarget.tree import NotCarried
from engine.sql.reader import read_files, read_module
from tests.builtins.oracle.manual import examples
from tests.leaving import harness
from tests.retarget.oracle.test_meaning import STATEMENTS, shown
from tests.warm import warm_jvm

OPTIONS = Options(dialect=Dialect.ORACLE, target_db=Dialect.MYSQL)
# The expected outcomes name PostgreSQL's states.
STATES = {1264: "22003", 3819: "23514"}
PLACES = 30


@pytest.fixture(scope="module")
def module():
    return read_module(read_files([Path(__file__).with_name("schema.sql")]), Dialect.ORACLE)


@pytest.fixture(scope="module")
def run(mysql_server, module):
    rules, server = rules_for(module, OPTIONS), mysql_server
    connection = pymysql.connect(
        host=server.host, port=server.port, user=server.admin_user, password=server.admin_password
    )
    cursor = connection.cursor()
    for text in (
        "CREATE DATABASE from_oracle",
        "USE from_oracle",
        *target_schema(module, OPTIONS).statements,
        "COMMIT",
    ):
        for each in [text] if "CREATE FUNCTION" in text else text.split(";\n"):
            cursor.execute(each)

    def outcome(statements):
        """None where it is refused."""
        try:
            texts = [carried(Statement(rules), tokens_of(each, Dialect.ORACLE)) for each in statements]
            for text in ";\n".join(texts).split(";\n"):
                cursor.execute(text)
            return " | ".join(", ".join(map(shown, row)) for row in cursor.fetchall())
        except NotCarried:
            return None
        except pymysql.Error as error:
            code, message = error.args
            return message[:9] if message.startswith("ORA-") else STATES.get(code, f"{message} in {texts}")
        finally:
            connection.rollback()

    yield outcome
    cursor.execute("DROP DATABASE from_oracle")
    connection.close()


def test_what_the_tables_lose_is_told(module):
    """The test of statements leaves out those that need these."""
    losses = " ".join(each.message for each in target_schema(module, OPTIONS).losses)
    assert all(words in losses for words in ("formula of label", "extra IS JSON", "no longer clash"))


def test_expressions_give_what_the_manuals_say(run):
    given = [(each, run([f"SELECT {each.expression} FROM dual"])) for each in examples() if not each.mark]
    carried_over = [(each, actual) for each, actual in given if actual is not None]
    assert len(carried_over) > 150
    faults = [
        f"{each.expression} gives {actual}, not {each.result}"
        for each, actual in carried_over
        if not each.agrees_with(
            {"1": "TRUE", "0": "FALSE"}.get(actual, actual) if each.result in ("TRUE", "FALSE") else actual
        )
        and not (len(actual) == PLACES + 2 and actual[:-1] == each.result[: PLACES + 1])
    ]
    assert not faults, "\n".join(faults)


def test_statements_give_what_the_manuals_say(run):
    wanted = [
        (text, rows)
        for text, rows in STATEMENTS
        if not rows.startswith(("finding", "refused", "23505")) and not re.search(r"\b(label|extra)\b", text)
    ]
    given = [(text, rows, run(text.split(";; "))) for text, rows in wanted]
    assert sum(actual is not None for _, _, actual in given) > 60
    faults = [f"{text}\n  gives {actual}, not {rows}" for text, rows, actual in given if actual not in (rows, None)]
    assert not faults, "\n".join(faults)


def test_the_java_runs_on_mysql(mysql_server, monkeypatch):
    monkeypatch.setattr(harness, "Options", lambda **given: Options(**given | {"target_db": Dialect.MYSQL}))
    folder = Path(harness.__file__).parent / "oracle" / "bound_values"
    with warm_jvm() as jvm:
        played = harness.Played(folder, Dialect.ORACLE, mysql_server, jvm)
    refused = {unit.id for unit in played.translation.manifest.units if unit.reason}
    assert (refused, len(played.faults())) == ({"ages", "later"}, 2)
    cases = [each for each in harness.expectations_of(folder) if each.calls[-1][0] not in refused]
    assert not [(each.name, faults) for each in cases if (faults := played.differences(each))]
