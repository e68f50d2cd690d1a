"""Merged projects against the real JDK and servers."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest

from engine.gates.review import review
from engine.merging.merge import merge_projects
from engine.options import Dialect, Options
from engine.proof.cases import Case
from engine.proof.compare import differences
from tests.loose.support import module_of
from tests.merging.parts import BANK, edited, file_of, part_of, share_of
from tests.proof.replay import replay
from tests.translate.harness import read_folder
from tests.warm import warm_jvm


@pytest.fixture(scope="module")
def jvm():
    with warm_jvm() as started:
        yield started


def outcomes(module, merged, cases, jvm, server):
    assert jvm.compile(merged.files).errors == []
    assert review(module, merged.manifest, merged.files).passed
    proof = replay(module, merged.manifest, merged.files, cases, jvm, server=server)
    results = [case for unit in proof.units.values() for case in unit.cases]
    assert {case.name: case.differences for case in results if not case.agrees} == {}
    return {case.name: case.java for case in results}


@pytest.mark.parametrize("name", ["mysql-accounts", "postgres-deposits"])
def test_a_module_in_three_parts_gives_its_recorded_answers(name, jvm, request):
    dialect = Dialect(name.split("-")[0])
    module, cases, _ = read_folder(BANK / name, dialect)
    routines = [routine.id for routine in module.routines if routine.kind != "trigger"]
    packages = ["org.old", "com.bank.first", "com.bank"]
    parts = [share_of(module, f"Task {n}", routines[n::3], package) for n, package in enumerate(packages)]
    # Nearly everything names this class, so nearly everything of this part must be kept apart.
    opening = "public class RoutineException extends RuntimeException {"
    parts[0] = edited(parts[0], "RoutineException.java", opening, f"{opening}\n    static final int EDITION = 2;")

    merged = merge_projects(parts)

    assert sorted(unit.id for unit in merged.manifest.units) == sorted(routine.id for routine in module.routines)
    assert sum("EDITION" in text for text in merged.files.values()) == 1
    assert "EDITION" not in file_of(merged, "RoutineException.java")
    found = outcomes(module, merged, cases, jvm, request.getfixturevalue(f"{dialect}_server"))
    recorded = json.loads((BANK / name / "expected.json").read_text("utf-8"))
    unrecorded = {"variables": {}, "temporary_tables": {}}
    assert {
        case: faults for case in recorded if (faults := differences(recorded[case], found[case] | unrecorded))
    } == {}


def test_two_sets_of_statements_on_the_same_tables_keep_their_own_answers(jvm, mysql_server):
    shared = "SELECT email FROM user WHERE id = ?;\n"
    older = shared + "-- name: listOrders\nSELECT id, amount FROM orders WHERE id IN (#{ids}) ORDER BY id;\n"
    newer = shared + "-- name: listOrders\nSELECT id, status FROM orders WHERE id NOT IN (#{ids}) ORDER BY id;\n"
    parts = [part_of("Billing", module_of(older), "org.old"), part_of("Shop", module_of(newer))]
    parts = [
        replace(part, files=jvm.format(part.files, Options(dialect=Dialect.MYSQL, package=part.package)))
        for part in parts
    ]

    merged = merge_projects(parts)

    assert jvm.format(merged.files, Options(dialect=Dialect.MYSQL, package=parts[-1].package)) == merged.files
    assert file_of(merged, "UserMapper.xml").count("<select") == 1
    calls = {
        "findUserEmailById": {"id": 1},
        "findUserEmailById (Billing)": {"id": 1},
        "listOrders": {"ids": [1]},
        "listOrdersForBilling": {"ids": [1]},
    }
    cases = [Case(name=unit, routine=unit, args=args) for unit, args in calls.items()]
    found = outcomes(module_of(newer), merged, cases, jvm, mysql_server)
    assert [row[0] for row in found["listOrders"]["result_sets"][0]] == ["2", "3"]
    [[[order, amount]]] = found["listOrdersForBilling"]["result_sets"]
    assert order == "1" and Decimal(amount) > 0
