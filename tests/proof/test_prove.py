"""The whole proof of one small module, and then of edits to its Java."""

import json
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from engine.options import SANDBOX_DIALECTS, Dialect, Options
from engine.proof.basis import Basis
from engine.proof.cases import Case, read_cases, write_cases
from engine.proof.probed_java import ProbedJava
from engine.proof.prove import Prover, prove
from engine.proof.searcher import Search
from engine.report.verdicts import judge
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from engine.translate import translate
from tests.proof.helpers import module_of
from tests.proof.replay import replay
from tests.warm import warm_server

BUDGET = 30
ACCOUNT = {"id": 7, "token": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "balance": 9}
SUPPLIED = [
    {"name": "seeded", "routine": "withdraw", "args": {"p_id": 1, "p_amount": 40}},
    {"name": "own-rows", "routine": "withdraw", "args": {"p_id": 7, "p_amount": 9}, "rows": {"account": [ACCOUNT]}},
    {"name": "seeded-again", "routine": "withdraw", "args": {"p_id": 1, "p_amount": 40}},
    {"name": "twice", "routine": "stage", "args": {"p_n": 2}, "before": [{"routine": "stage", "args": {"p_n": 1}}]},
    {"name": "refused", "routine": "sign_of", "args": {"p_n": 1}, "rows": {"account": [ACCOUNT | {"balance": -1}]}},
    {"name": "unfit", "routine": "sign_of", "args": {"p_n": "many"}},
]


@pytest.fixture(scope="module", params=SANDBOX_DIALECTS)
def teller(request, jvm):
    dialect = request.param
    module = module_of(dialect, (Path(__file__).with_name("teller") / f"{dialect}.sql").read_text("utf-8"))
    options = Options(dialect=dialect)
    made = translate(module, options)
    cases = read_cases(json.dumps(SUPPLIED).replace('{"name"', '\n{"name"'), "cases.json")
    with ExitStack() as stack:
        servers = stack.enter_context(warm_server(dialect)), stack.enter_context(warm_server(dialect))

        def prover(stored=None, cases=cases):
            search = Search(BUDGET, stored=stored)
            return Prover(module, options, made.manifest, cases, search=search, servers=servers)

        with prover() as first:
            proof, stored = first.judge(made.files, jvm), first.stored
        yield SimpleNamespace(**locals())


def verdict(proof):
    return judge("procedure", None, proof, proof.coverage and proof.coverage.share)[0]


def named(proof, name):
    return next(case for unit in proof.units.values() for case in unit.cases if case.name == name)


def edited(files, *changes):
    for old, new in changes:
        assert any(old in text for path, text in files.items() if "/support/" not in path), old
        files = {path: text if "/support/" in path else text.replace(old, new) for path, text in files.items()}
    return files


def test_right_java_is_verified_with_its_masks_and_cost(teller):
    withdraw, stage = teller.proof.units["withdraw"], teller.proof.units["stage"]
    assert [case.differences for case in withdraw.cases + stage.cases if not case.agrees] == []
    assert verdict(withdraw) == verdict(stage) == "verified"
    assert any(case.origin == "generated" for case in withdraw.cases)
    # MySQL's clock is pinned.
    clock = ["entry.made_at"] * (teller.dialect is Dialect.POSTGRES)
    assert named(teller.proof, "seeded").masked == ["entry.token", *clock]
    assert withdraw.cost.most_round_trips >= 4
    assert min(withdraw.cost.java_ms, withdraw.cost.original_ms) > 0


def test_each_case_starts_from_its_own_rows_and_counters(teller):
    seeded, own, again = (named(teller.proof, name).steady for name in ("seeded", "own-rows", "seeded-again"))
    assert seeded == again
    assert own["tables"]["account"]["removed"] == [["7", ACCOUNT["token"], "9"]]
    assert own["tables"]["entry"]["added"][0][:3] == ["1", "7", "9"]
    assert named(teller.proof, "twice").java["temporary_tables"] == {"staged": [["1"], ["1"], ["2"], ["2"]]}


def test_what_was_not_run_or_not_reached_is_said(teller):
    proof = teller.proof.units["sign_of"]
    assert verdict(proof) == "partial"
    assert [point.text for point in proof.coverage.missed if point.kind == "statement"] == ["RETURN 0"]
    refused, unfit = named(teller.proof, "refused"), named(teller.proof, "unfit")
    assert refused.status == unfit.status == "not_run"
    assert refused.differences[0].startswith("The server refuses its rows")
    assert unfit.differences[0].startswith("cases.json:7: case 'unfit': The value of p_n ")


def test_edits_are_judged_by_the_stored_cases_and_a_difference_is_shrunk(teller, jvm, monkeypatch):
    monkeypatch.setattr(ProbedJava, "warm_up", None)
    files = edited(teller.made.files, ("balance = balance -", "balance = balance - 0 *"), ("id > 0", "id = -4711"))
    with teller.prover(teller.stored, cases=[]) as prover:
        proof = prover.judge(files, jvm)
        first = prover.judge(files, jvm, only={"withdraw"}, first_difference=True)
    assert {unit: verdict(own) for unit, own in proof.units.items()} == {
        "withdraw": "mismatch",
        "stage": "mismatch",
        "sign_of": "partial",
    }
    assert proof.units["sign_of"].coverage == teller.proof.units["sign_of"].coverage
    assert proof.units["sign_of"].evidence != teller.proof.units["sign_of"].evidence
    assert (
        "Temporary table staged" in next(case for case in proof.units["stage"].cases if not case.agrees).differences[0]
    )
    assert [case.status for case in first.units["withdraw"].cases].count("differs") == 1

    smallest = min((case for case in proof.units["withdraw"].cases if not case.agrees), key=lambda case: case.size)
    assert {table: len(rows) for table, rows in smallest.rows.items()} == {"account": 1}
    saved = read_cases(write_cases([Case(name="saved", routine="withdraw", args=smallest.args, rows=smallest.rows)]))
    replayed = replay(teller.module, teller.made.manifest, files, saved, jvm, server=teller.servers[0])
    assert named(replayed, "saved").status == "differs"


CHANCE = """
CREATE TABLE voucher (pin integer, made timestamptz DEFAULT clock_timestamp());
CREATE FUNCTION issue() RETURNS integer LANGUAGE plpgsql AS $$
DECLARE v_pin integer := floor(random() * 900000000);
BEGIN INSERT INTO voucher (pin) VALUES (v_pin); RETURN v_pin; END $$;
CREATE FUNCTION expires() RETURNS numeric LANGUAGE plpgsql AS $$
BEGIN RETURN extract(epoch FROM now()) + 3600; END $$;
CREATE FUNCTION sometimes() RETURNS void LANGUAGE plpgsql AS $$
BEGIN INSERT INTO voucher (made) SELECT NULL FROM generate_series(1, 40) WHERE random() < 0.5; END $$;
"""


def test_chance_excuses_no_constant_no_other_time_and_no_case(postgres_server, jvm):
    module, options = module_of(Dialect.POSTGRES, CHANCE), Options(dialect=Dialect.POSTGRES)
    made = translate(module, options)
    wrong = edited(made.files, ("900000000", "0"), ("3600", "7200"))
    with (
        warm_server(Dialect.POSTGRES) as second,
        Prover(module, options, made.manifest, search=Search(BUDGET), servers=(postgres_server, second)) as prover,
    ):
        proofs = [prover.judge(files, jvm).units for files in (made.files, wrong)]
    assert [[verdict(units[name]) for name in ("issue", "expires")] for units in proofs] == [
        ["verified", "verified"],
        ["mismatch", "mismatch"],
    ]
    sometimes = proofs[0]["sometimes"]
    assert ({case.status for case in sometimes.cases}, sometimes.dropped) == ({"not_run"}, {})


def test_the_evidence_names_the_method_that_was_judged(teller):
    rebound = teller.made.manifest.model_copy(deep=True)
    rebound.units[0].binding.method = "other"
    hashes = {Basis(teller.module, each).evidence("withdraw", "java") for each in (teller.made.manifest, rebound)}
    assert len(hashes) == 2


def test_a_loose_statement_is_not_blamed_for_arguments_that_are_no_sql(mysql_server, jvm):
    schema = SourceFile("schema.sql", "CREATE TABLE item (id INT PRIMARY KEY);")
    loose = SourceFile("loose.sql", "SELECT id FROM item WHERE id IN (:ids) ORDER BY id LIMIT :most;")
    module, options = read_module([schema], Dialect.MYSQL, loose), Options(dialect=Dialect.MYSQL)
    made = translate(module, options)
    with warm_server(Dialect.MYSQL) as second:
        proof = prove(
            module, options, made.manifest, made.files, [], jvm, search=Search(BUDGET), servers=(mysql_server, second)
        )
    [unit] = proof.units.values()
    assert verdict(unit) == "verified"
    assert unit.dropped
