"""Each sample statement's Java against the statement itself, on the real servers."""

import json
from decimal import Decimal

import pytest

from engine.gates.review import review
from engine.options import SANDBOX_DIALECTS, Options
from engine.proof.cases import Case
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from engine.translate import translate
from engine.translation import OriginalStatement
from tests.loose.support import module_of, sample
from tests.proof.replay import replay
from tests.warm import warm_jvm


@pytest.fixture(scope="module")
def jvm():
    with warm_jvm() as started:
        yield started


@pytest.fixture(params=SANDBOX_DIALECTS)
def dialect(request):
    return request.param


@pytest.fixture
def server(request, dialect):
    return request.getfixturevalue(f"{dialect}_server")


def results_of(module, translation, calls, jvm, server):
    cases = [Case(name=f"{unit} {number}", routine=unit, args=args) for number, (unit, args) in enumerate(calls)]
    proof = replay(module, translation.manifest, translation.files, cases, jvm, server=server)
    results = [case for unit in proof.units.values() for case in unit.cases]
    assert {case.name: case.differences for case in results if case.status != "agrees"} == {}
    assert len(results) == len(calls)
    return results


def test_every_sample_gives_the_answer_of_its_original(dialect, jvm, server):
    module = module_of(sample(dialect, "statements.sql"), dialect)
    translation = translate(module, Options(dialect=dialect))
    calls = json.loads(sample(dialect, "cases.json"), parse_float=Decimal)
    assert [unit.reason for unit in translation.manifest.units if unit.reason] == []
    assert review(module, translation.manifest, translation.files).passed

    results = results_of(module, translation, calls, jvm, server)

    worked = {
        case.name.split()[0] for case in results if case.java.get("tables") or any(case.java.get("result_sets", ()))
    }
    assert worked == {unit.id for unit in translation.manifest.units}


def test_scripts_without_routines_keep_their_seed_rows_and_lists_may_be_empty(dialect, jvm, server):
    statements = """
        -- name: among
        SELECT id FROM orders WHERE id IN (#{ids})
        -- name: besides
        SELECT id FROM orders WHERE id NOT IN (#{ids}) ORDER BY id
        DELETE FROM orders WHERE id = 2
    """
    module = read_module([SourceFile("all.sql", sample(dialect, "schema.sql") + statements)], dialect)
    translation = translate(module, Options(dialect=dialect))
    # SQL cannot write an empty list, so these originals say what one means.
    for unit, truth in zip(translation.manifest.units, ("FALSE", "TRUE"), strict=False):
        texts = [f"SELECT id FROM orders WHERE {truth} ORDER BY id -- ", ""]
        unit.original = OriginalStatement(texts=texts, parameters=["ids"])
    calls = [("among", {"ids": []}), ("besides", {"ids": []}), ("deleteOrdersById", {"id": 2})]

    among, besides, deleted = results_of(module, translation, calls, jvm, server)

    assert among.java["result_sets"] == [[]]
    assert besides.java["result_sets"] == [[["1"], ["2"], ["3"]]]
    assert deleted.java["returns"] == "1"
