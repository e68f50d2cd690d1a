"""MySQL's originals against their Java on PostgreSQL."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from engine.java import junit
from engine.options import Dialect, Options
from engine.proof.basis import java_digest
from engine.proof.cases import Case
from engine.proof.prove import Prover
from engine.proof.searcher import Search
from engine.translate import translate
from tests.proof.helpers import module_of
from tests.proof.test_prove import edited, named, verdict
from tests.warm import warm_server

OWN_ROWS = {"note": [{"id": 7}], "Account": [{"id": 3, "code": "x", "Balance": 1}]}
CASES = [
    Case(name="seeded", routine="open_account", args={"p_code": "b"}),
    Case(name="own-rows", routine="open_account", args={"p_code": "b"}, rows=OWN_ROWS),
    Case(name="no-rows", routine="open_account", args={"p_code": "b"}, rows={}),
    Case(name="taken", routine="open_account", args={"p_code": "X"}, rows=OWN_ROWS),
    Case(name="seeded-note", routine="words_of", args={"p_id": 1}),
    Case(name="own-note", routine="words_of", args={"p_id": 7}, rows=OWN_ROWS),
    Case(name="closed", routine="close_quietly", args={"p_id": 100}),
    Case(name="nobody", routine="close_quietly", args={"p_id": 5}),
    Case(name="noted", routine="add_note", args={"p_id": 2}),
]


@pytest.fixture(scope="module")
def bank(jvm):
    module = module_of(Dialect.MYSQL, Path(__file__).with_name("mysql.sql").read_text("utf-8"))
    options = Options(dialect=Dialect.MYSQL, target_db=Dialect.POSTGRES)
    made = translate(module, options)
    with (
        warm_server(Dialect.MYSQL) as source,
        warm_server(Dialect.POSTGRES) as target,
        Prover(module, options, made.manifest, CASES, search=Search(10), servers=(source, target)) as prover,
    ):
        proof = prover.judge(made.files, jvm)
        yield SimpleNamespace(**locals())


def test_outcomes_are_given_in_the_sources_terms(bank):
    assert verdict(bank.proof.units["open_account"]) == "verified"
    seeded = named(bank.proof, "seeded")
    assert seeded.java == seeded.source
    assert seeded.java["tables"]["Account"]["added"] == [["101", "b", "1", "0.123457", "0"]]
    assert seeded.java["tables"]["entry"]["added"] == [["1", "101", "2025-06-18 10:30:00"]]
    assert seeded.java["variables"] == {"last_code": "b"}
    assert named(bank.proof, "taken").java["error"]["sqlstate"] == "23000"
    assert bank.proof.target_server.startswith("PostgreSQL")


def test_the_target_starts_from_the_originals_rows_and_counters(bank):
    assert [named(bank.proof, name).java["out"]["p_id"] for name in ("own-rows", "no-rows")] == ["4", "1"]
    assert [named(bank.proof, name).java["returns"] for name in ("seeded-note", "own-note")] == ["noted", "noted"]
    assert [each.severity for each in bank.proof.findings if each.code == "target-seed"] == ["warning"]


def test_a_trigger_that_the_target_lacks_shows_as_a_difference(bank):
    assert named(bank.proof, "noted").differences == [
        'Table note: words of the added row is "noted" in the original and NULL in the Java.'
    ]


def test_a_handler_does_not_hide_rejected_sql(bank, jvm):
    proof = bank.prover.judge(edited(bank.made.files, ("is_open = ", "was_open = ")), jvm, only={"close_quietly"})
    [difference] = named(proof, "nobody").differences
    assert difference.startswith("PostgreSQL rejects `UPDATE account")
    assert proof.units["close_quietly"].on_target.accepted == 0
    assert bank.proof.units["close_quietly"].on_target.accepted == 1


def test_the_exported_tests_and_the_evidence_follow_the_target(bank):
    given = bank.module, bank.options, bank.made.manifest, bank.made.files, bank.proof
    tests = junit.test_files(*given, with_user_values=True)
    cases = next(text for path, text in tests.items() if path.endswith("openAccount.yaml"))
    assert '- INSERT INTO "public"."note" ("id", "words") VALUES (\'7\', \'noted\')' in cases
    assert "Account:" not in cases
    assert "PSQLException" in next(text for path, text in tests.items() if path.endswith("/Server.java"))
    assert java_digest(bank.made.files) != java_digest(bank.made.files | {"db/postgres.sql": ""})
