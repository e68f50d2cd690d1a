"""Oracle's and T-SQL's meaning, against values from the vendors' manuals. harness.py gives the format."""

from pathlib import Path

import pytest

from engine.options import Dialect
from tests.leaving.harness import Played, expectations_of, folders_in
from tests.warm import warm_jvm

FOLDERS = [each for dialect in (Dialect.ORACLE, Dialect.TSQL) for each in folders_in(Path(__file__).parent / dialect)]


def _id(folder):
    return f"{folder.parent.name}/{folder.name}"


@pytest.fixture(scope="module")
def played(postgres_server):
    done = {}

    def play(folder):
        if folder not in done:
            done[folder] = None
            done[folder] = Played(folder, Dialect(folder.parent.name), postgres_server, jvm)
        assert done[folder], f"{folder.name} could not be run; see the first failure"
        return done[folder]

    with warm_jvm() as jvm:
        yield play


@pytest.mark.parametrize("folder", FOLDERS, ids=_id)
def test_every_routine_is_translated_and_its_sql_accepted(played, folder):
    faults = played(folder).faults()
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        pytest.param(folder, each, id=f"{_id(folder)}/{each.name}-{each.calls[-1][0]}")
        for folder in FOLDERS
        for each in expectations_of(folder)
    ],
)
def test_a_call_ends_as_the_manual_says(played, folder, expected):
    found = played(folder).differences(expected)
    assert not found, "\n".join([*found, f"See {expected.manual}"])
