from copy import deepcopy
from decimal import Decimal
from random import Random

import pytest

from engine.errors import InputError
from engine.proof.data.layout import Layout
from engine.proof.data.maker import RowMaker
from engine.proof.data.setup import setup_statements
from engine.proof.data.values import Values


def test_the_server_takes_rows_for_every_table(bench):
    for shape in Layout(bench.module.catalog).shapes:
        for seed in range(6):
            rng, rows = Random(seed), {}
            for _ in range(3):
                rows = bench.maker.with_row(rows, shape.name, rng)
                assert rows, (shape.name, seed)
            assert len(rows[shape.name]) >= 3
            assert bench.refusal(rows) is None, (shape.name, seed)


def test_every_edge_value_fits_its_column(bench):
    values = Values(bench.module.dialect)
    rows = bench.maker.with_row({}, "oddity", Random(0))
    for column in bench.module.catalog.table(["oddity"]).columns:
        edges = values.edges(column.type)
        assert edges[0] is None
        assert bench.refusal({"oddity": [rows["oddity"][0] | {column.name: edge} for edge in edges[1:]]}) is None


@pytest.mark.parametrize("text", ["O'Neil \\' \\\\ %s ?", "'); DROP TABLE note; --", "账户\n$$ #{x}"])
def test_text_arrives_as_it_is(bench, text):
    with bench.holding({"note": [{"body": text}]}):
        assert bench.execute("SELECT body FROM note") == [(text,)]


def test_a_row_waits_for_its_parent(bench):
    rows = bench.maker.with_row({}, "entry", Random(0))
    assert bench.refusal({"entry": rows["entry"], "account": rows["account"]}) is None


def test_foreign_keys_are_still_checked_after_a_cycle(bench):
    rows = bench.maker.with_row({}, "clerk", Random(0))
    orphans = bench.maker.with_row({}, "entry", Random(0))["entry"]
    assert bench.refusal(rows | {"entry": orphans}).sqlstate.startswith("23")


def test_a_counter_goes_on_after_the_rows(bench):
    rows = bench.maker.with_row({}, "entry", Random(0), {"id": 5000})
    [row] = rows["entry"]
    with bench.holding(rows):
        values = f"{row['account_id']}, '{row['currency']}', 1, '2025-01-01', 'next'"
        bench.execute(f"INSERT INTO entry (account_id, currency, debit, booked, reference) VALUES ({values})")
        assert bench.execute("SELECT count(*) FROM entry WHERE id > 5000") == [(1,)]


@pytest.mark.parametrize(
    ("rows", "message"), [({"nowhere": [{}]}, "no table 'nowhere'"), ({"note": [{"x": 1}]}, "note has no column 'x'")]
)
def test_an_unknown_name_is_refused(bench, rows, message):
    with pytest.raises(InputError, match=message):
        setup_statements(rows, bench.module.catalog)


def test_values_that_the_schema_forbids_give_no_row(bench):
    for fixed in ({"currency": "EUR"}, {"balance": -1}, {"owner": "x" * 21}, {"status": None}):
        assert bench.maker.with_row({}, "account", Random(0), fixed) is None
    rows = bench.maker.with_row({}, "account", Random(0), {"id": 7})
    assert bench.maker.with_row(rows, "account", Random(1), {"id": 7}) is None


def test_a_changed_key_keeps_its_relations(bench):
    rows = bench.maker.with_row({}, "entry", Random(0))
    before = deepcopy(rows)
    moved = bench.maker.with_cell(rows, "account", 0, "id", 77)
    assert [row["account_id"] for row in moved["entry"]] == [77]
    adopted = bench.maker.with_cell(rows, "entry", 0, "account_id", 78)
    assert [row["id"] for row in adopted["account"]] == [rows["account"][0]["id"], 78]
    assert bench.refusal(moved) is None
    assert bench.refusal(adopted) is None
    assert bench.maker.with_cell(rows, "account", 0, "balance", Decimal(-1)) is None
    assert bench.maker.without_row(rows, "account", 0) == {}
    assert rows == before


def test_a_sample_has_its_parents_and_no_orphans(bench):
    seed, rng = {}, Random(0)
    for _ in range(12):
        seed = bench.maker.with_row(seed, "entry", rng)
    del seed["account"][0]
    as_text = {t: [{c: v and str(v) for c, v in row.items()} for row in rows] for t, rows in seed.items()}
    for number in range(5):
        sample = RowMaker(bench.module.catalog, as_text).sampled(["entry", "account"], Random(number))
        assert 0 < len(sample["entry"]) <= 5
        assert all(row in seed["entry"] for row in sample["entry"])
        assert bench.refusal(sample) is None
    assert bench.maker.sampled(["entry"], rng) is None
