"""Which proofs a change lets stand, and what a damaged record costs."""

import os
from decimal import Decimal

import pytest

from engine import earlier_work as store
from engine.earlier_work import earlier_work
from engine.options import Dialect, Options
from engine.proof import ledger as ledgers
from engine.proof.cases import Case, EarlierCall
from engine.proof.ledger import Ledger
from engine.proof.prove import Prover
from engine.proof.results import CaseResult, UnitProof
from engine.proof.searcher import Search
from engine.proof.stored import UnitSearch
from engine.report.fingerprints import code_fingerprints
from engine.translate import translate
from tests.proof.helpers import module_of
from tests.warm import warm_server

SCRIPT = """
CREATE TABLE account (id int PRIMARY KEY, balance int);
INSERT INTO account VALUES (1, seeded());
CREATE FUNCTION seeded() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN 70; END $$;
CREATE FUNCTION twice(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN n * 2; END $$;
CREATE FUNCTION quadruple(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN twice(twice(n)); END $$;
CREATE FUNCTION alone(m int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN m * 9; END $$;
"""
ALL = {"seeded", "twice", "quadruple", "alone"}
ADDED = "CREATE FUNCTION added(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN n * 5; END $$;"
FOUND = UnitSearch(basis="")


def proof(status="agrees", **fields):
    return UnitProof(cases=[CaseResult(name="one", args={"n": Decimal("1.50")}, status=status, **fields)])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "home", lambda: tmp_path)


@pytest.fixture
def ledger(tmp_path):
    def ledger(script=SCRIPT, cases=(), search=None, edit=lambda text: text, **options):
        module, options = module_of(Dialect.POSTGRES, script), Options(dialect=Dialect.POSTGRES, **options)
        made = translate(module, options)
        code = code_fingerprints(made.manifest, {path: edit(text) for path, text in made.files.items()})
        return Ledger(work.journal("proofs"), module, options, made.manifest, cases, search or Search(), code)

    with earlier_work(tmp_path / "out") as work:
        yield ledger


@pytest.mark.parametrize(
    ("change", "lapsed"),
    [
        ({"script": f"\n\n{SCRIPT}"}, set()),
        ({"script": ADDED + SCRIPT}, set()),
        ({"script": SCRIPT.replace("n * 2", "n * 3")}, {"twice", "quadruple"}),
        ({"script": SCRIPT.replace("alone(m int)", "alone(m smallint)")}, {"alone"}),
        ({"script": f"{SCRIPT} ALTER FUNCTION twice(int) STABLE;"}, {"twice", "quadruple"}),
        ({"script": SCRIPT.replace("RETURN 70", "RETURN 71")}, ALL),
        ({"script": SCRIPT.replace("balance int", "balance bigint")}, ALL),
        ({"script": SCRIPT.replace("VALUES (1", "VALUES (2")}, ALL),
        ({"package": "com.bank"}, ALL),
        ({"search": Search(seed=1)}, ALL),
        ({"cases": [Case(name="nine", routine="alone", args={"m": 9})]}, {"alone"}),
        ({"edit": lambda text: text.replace("(n, 2)", "(n, 3)")}, {"twice", "quadruple"}),
    ],
    ids="moved added body signature altered seeding table rows option seed case java".split(),
)
def test_a_change_lapses_the_proofs_that_rest_on_it(ledger, change, lapsed):
    before = ledger()
    for unit in ALL:
        before.keep(unit, "server", proof(), FOUND)
    after = ledger(**change)
    assert {unit for unit in ALL if not after.find(unit, "server")} == lapsed


def stands(ledger, before, after):
    ledger(before).keep("alone", "server", proof(), FOUND)
    assert ledger(before).find("alone", "server")
    return bool(ledger(after).find("alone", "server"))


@pytest.mark.parametrize(("old", "new"), [("twice(5)", "twice(6)"), ("n * 2", "n * 3")])
def test_every_proof_rests_on_a_routine_that_seeds_and_is_dropped(ledger, old, new):
    script = f"""{SCRIPT}
    CREATE FUNCTION filler() RETURNS int LANGUAGE sql AS 'SELECT twice(5)';
    INSERT INTO account VALUES (2, filler());
    DROP FUNCTION filler();"""
    assert not stands(ledger, script, script.replace(old, new))


def test_every_proof_rests_on_every_routine_where_seeding_builds_its_sql(ledger):
    script = f"{SCRIPT} DO $$ BEGIN EXECUTE 'INSERT INTO account VALUES (2, twi' || 'ce(5))'; END $$;"
    assert not stands(ledger, script, script.replace("n * 2", "n * 3"))


def test_a_proof_rests_on_what_ran_before_its_routine_was_created(ledger):
    others, _, alone = SCRIPT.rstrip().rpartition("\n")
    widening = "ALTER TABLE account ALTER balance TYPE bigint;"
    assert not stands(ledger, others + alone + widening, others + widening + alone)


def test_every_proof_rests_on_the_search_path_that_most_routines_have(ledger):
    script = f"{SCRIPT} CREATE SCHEMA audit; SET search_path = audit;"
    added = [ADDED.replace("added", f"added{n}") for n in range(len(ALL) + 1)]
    assert stands(ledger, script, script + added[0])
    assert not stands(ledger, script, script + "".join(added))


def test_a_proof_that_rests_on_the_date_holds_for_that_day(ledger, monkeypatch):
    script = SCRIPT.replace("n * 2", "n * extract(day FROM current_date)")
    before = ledger(script)
    for unit in ALL:
        before.keep(unit, "server", proof(), FOUND)
    assert all(before.find(unit, "server") for unit in ALL)
    monkeypatch.setattr(ledgers, "_today", lambda: "2999-01-01")
    after = ledger(script)
    assert {unit for unit in ALL if not after.find(unit, "server")} == {"twice", "quadruple"}


def test_so_does_one_whose_answer_holds_the_date(ledger, monkeypatch):
    monkeypatch.setattr(ledgers, "_today", lambda: "2031-05-06")
    for unit, day in {"twice": "2031-05-06", "alone": "2020-01-01"}.items():
        ledger().keep(unit, "server", proof(source={"returns": day}), FOUND)
    assert ledger().find("twice", "server")
    monkeypatch.setattr(ledgers, "_today", lambda: "2031-05-09")
    assert {unit for unit in ALL if ledger().find(unit, "server")} == {"alone"}


def test_no_proof_serves_another_jdk(ledger, monkeypatch, tmp_path):
    ledger().keep("twice", "server", proof(), FOUND)
    (tmp_path / "release").write_text('JAVA_VERSION="99"')
    monkeypatch.setattr(ledgers, "java_home", lambda: tmp_path)
    assert not ledger().find("twice", "server")


def test_a_proof_comes_back_as_it_was_and_only_for_its_server(ledger):
    ledger().keep("twice", "server", proof(), FOUND)
    assert repr(ledger().find("twice", "server").proof) == repr(proof())
    assert not ledger().find("twice", "another")


@pytest.mark.parametrize("unfinished", [proof("differs"), proof("not_run"), UnitProof()])
def test_only_agreement_is_kept(ledger, unfinished):
    ledger().keep("twice", "server", unfinished, FOUND)
    assert not ledger().find("twice", "server")


def test_a_case_that_first_calls_another_routine_rests_on_the_whole_module(ledger):
    ledger().keep("twice", "server", proof(before=[EarlierCall(routine="alone")]), FOUND)
    assert ledger().find("twice", "server")
    assert not ledger(SCRIPT.replace("m * 9", "m * 8")).find("twice", "server")


def kept(out, *keys, **how):
    with earlier_work(out, **how) as work:
        return [work.journal("texts").get(key) for key in keys]


@pytest.fixture
def journal(tmp_path):
    with earlier_work(tmp_path) as work:
        for key in "abc":
            work.journal("texts").put(f"text\n{key}", key)
    return work.folder / "texts"


def test_damage_costs_only_the_damaged_entries(tmp_path, journal):
    journal.write_bytes(b"\xff\0" + journal.read_bytes().replace(b"text\\na", b"text\\nz")[:-3])
    with earlier_work(tmp_path) as work:
        assert [work.journal("texts").get(key) for key in "abc"] == [None, "text\nb", None]
        work.journal("texts").put("new", "c")
    assert kept(tmp_path, *"bc") == ["text\nb", "new"]


def test_a_journal_that_cannot_be_opened_keeps_nothing(tmp_path, journal):
    journal.unlink()
    journal.mkdir()
    assert kept(tmp_path, "a") == [None]


def test_nothing_serves_another_folder_another_procport_or_a_second_command(tmp_path, journal, monkeypatch):
    assert kept(tmp_path / "other", "a") == [None]
    with earlier_work(tmp_path):
        assert kept(tmp_path, "a") == [None]
    assert kept(tmp_path, "a") == ["text\na"]
    monkeypatch.setattr(store, "_own_code", lambda: b"newer")
    assert kept(tmp_path, "a") == [None]


def test_what_is_no_longer_used_goes(tmp_path, journal):
    kept(tmp_path, "a")
    assert kept(tmp_path, *"ab") == ["text\na", None]
    assert kept(tmp_path, "a", fresh=True) == [None]
    os.utime(journal.parent, (0, 0))
    kept(tmp_path / "other")
    assert not journal.parent.exists()


def test_a_user_variable_is_compared_once_no_routine_prepares_from_it(mysql_server, jvm, tmp_path):
    sets = "CREATE TABLE account (id int);\nCREATE PROCEDURE sets() SET @text = 'SELECT 1';\n"
    prepares = "CREATE PROCEDURE prepares() PREPARE one FROM @text;\n"
    options, search = Options(dialect=Dialect.MYSQL), Search(budget=0)
    cases = [Case(name="one", routine="sets", args={})]

    def proved(script):
        module = module_of(Dialect.MYSQL, script)
        made = translate(module, options)
        task = module, options, made.manifest, cases
        # As if the Java were the same.
        ledger = Ledger(work.journal("proofs"), *task, search, {unit.id: "" for unit in made.manifest.units})
        with Prover(*task, search=search, servers=(mysql_server, second), ledger=ledger) as prover:
            unit = prover.judge(made.files, jvm, only={"sets"}).units["sets"]
        return unit.reused, "variables" in unit.cases[0].source

    with earlier_work(tmp_path / "out") as work, warm_server(Dialect.MYSQL) as second:
        outcomes = [proved(script) for script in (sets + prepares, sets + prepares, sets)]
    assert outcomes == [(False, False), (True, False), (False, True)]
