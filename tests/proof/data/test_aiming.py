import os
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest

from engine.options import Dialect
from engine.proof.database import ServerError

ARGUMENTS = {"p_id": Decimal(42), "p_day": "2024-02-29", "p_text": "Smith", "p_amount": Decimal("70.25")}
BOOKING = {"p_id": Decimal(42), "p_currency": "USD", "p_reference": "R1", "p_amount": Decimal(5)}


@pytest.mark.parametrize("seed", range(4))
def test_each_statement_finds_one_row_then_many_then_none(bench, seed):
    rng, runs = Random(seed), bench.runs("filters", **ARGUMENTS)
    assert len(runs) >= 14
    for run in runs:
        sql = run.site.run.query.span.text
        one = bench.maker.aimed({}, run, rng, "one")
        assert bench.found(one, run) == 1, sql
        many = bench.maker.aimed(one, replace(run, rows=1), rng, "many")
        assert bench.found(many, run) > 1, sql
        none = bench.maker.aimed(many, replace(run, rows=3), rng, "none")
        assert bench.found(none, run) == 0, sql


def test_a_later_query_leaves_an_earlier_one_its_row(bench):
    [large] = bench.runs("large", **ARGUMENTS)
    [by_status] = bench.runs("by_status", p_status="frozen")
    rng = Random(0)
    rows = bench.maker.aimed(bench.maker.aimed({}, large, rng, "one"), by_status, rng, "one")
    assert (bench.found(rows, large), bench.found(rows, by_status)) == (1, 1)


def test_an_insert_gets_its_parent_and_then_a_row_to_collide_with(bench):
    [run] = bench.runs("book", **BOOKING)
    rng = Random(0)
    parent = bench.maker.aimed({}, run, rng, "one")
    assert bench.found(parent, run) == 1
    clash = bench.maker.aimed(parent, run, rng, "none")
    with pytest.raises(ServerError, match=r"(?i)duplicate"):
        bench.found(clash, run)
    assert bench.found(bench.maker.aimed(clash, replace(run, rows=None), rng, "one"), run) == 1


@pytest.mark.parametrize(
    ("right", "wrong"),
    [(">=", ">"), (">=", "<="), ("booked <", "booked <="), ("account_id =", "0 <>"), ("debit >=", "0 <>")],
)
def test_some_near_miss_shows_a_wrong_condition(bench, right, wrong):
    [run] = bench.runs("large", **ARGUMENTS)
    rng, sql = Random(0), bench.sql(run)
    assert right in sql

    def shows(rows):
        with bench.holding(rows):
            return bench.execute(sql) != bench.execute(sql.replace(right, wrong))

    assert any(map(shows, bench.maker.near_misses(bench.maker.aimed({}, run, rng, "one"), run, rng)))


@pytest.mark.parametrize(
    ("routine", "arguments"),
    [
        ("by_status", {"p_status": "unheard of"}),
        ("by_status", {"p_status": None}),
        ("book", BOOKING | {"p_reference": "far too long", "p_currency": None}),
        ("book", BOOKING | {"p_currency": "EUR"}),
    ],
)
def test_arguments_that_no_row_can_meet_get_better_ones(bench, routine, arguments):
    [run] = bench.runs(routine, **arguments)
    rng = Random(0)
    better = bench.maker.suiting_arguments(run, rng)
    suited = replace(run, args=[better.get(place, value) for place, value in enumerate(run.args)])
    assert better
    assert bench.found(bench.maker.aimed({}, suited, rng, "one"), suited) == 1


@pytest.mark.parametrize("bench", [Dialect.MYSQL], indirect=True)
def test_a_temporary_table_leads_to_the_tables_that_it_is_made_from(bench):
    *creations, query = bench.runs("staged")
    with bench.holding(bench.maker.aimed({}, query, Random(0), "one")):
        for creation in creations:
            bench.execute(bench.sql(creation))
        assert len(bench.execute(bench.sql(query))) == 1


def test_dynamic_sql_cannot_be_aimed_at(bench):
    [run] = bench.runs("large", **ARGUMENTS)
    dynamic = replace(run, site=replace(run.site, run=None))
    assert bench.maker.aimed({}, dynamic, Random(0), "one") is None
    assert list(bench.maker.near_misses({}, dynamic, Random(0))) == []


_ALL_ROWS = f"""
from decimal import Decimal
from pathlib import Path
from random import Random
from engine.options import Dialect
from engine.sql.reader import read_files, read_module
from tests.proof.data.bench import Bench, RowMaker
module = read_module(read_files([Path({str(Path(__file__).with_name("mysql.sql"))!r})]), Dialect.MYSQL)
maker, rng = RowMaker(module.catalog, {{}}, module.statements, module.routines), Random(1)
for run in Bench(module, maker, None).runs("filters", **{ARGUMENTS!r}):
    rows = maker.aimed(maker.with_row({{}}, "card_use", rng), run, rng, "many") or {{}}
    print(rows, list(maker.near_misses(rows, run, rng)))
"""


def test_a_seed_gives_the_same_rows_in_every_process():
    def output(hash_seed):
        environment, root = os.environ | {"PYTHONHASHSEED": hash_seed}, Path(__file__).parents[3]
        return subprocess.check_output([sys.executable, "-c", _ALL_ROWS], env=environment, cwd=root)

    first = output("1")
    assert b"account_id" in first
    assert first == output("2")
