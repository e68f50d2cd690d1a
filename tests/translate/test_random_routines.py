"""Random routines, held to the real servers. `PROCPORT_RANDOM=SEED:COUNT` runs another batch."""

import os

import pytest

from engine.options import Dialect
from tests.translate.random_routines import random_routines, script_of

SEED, COUNT = map(int, os.environ.get("PROCPORT_RANDOM", "1:12").split(":"))


@pytest.mark.parametrize("dialect", [Dialect.MYSQL, Dialect.POSTGRES])
def test_random_routines_agree_with_the_server(request, tmp_path, dialect):
    routines = random_routines(dialect, SEED, COUNT)
    folder = tmp_path / "random"
    folder.mkdir()
    (folder / "routines.sql").write_text(script_of(dialect, routines), "utf-8")
    replayed = request.getfixturevalue(f"replay_{dialect}")(folder)
    faults = [f"{routine.name}: {fault}" for routine in routines for fault in replayed.faults(routine.name)]
    assert not faults, "\n".join([f"In {folder / 'routines.sql'}:", *faults])
    # Routines that all fail on their first line would agree too.
    outcomes = replayed.java_outcomes().values()
    assert sum("error" not in outcome for outcome in outcomes) > len(outcomes) / 4


def test_a_seed_always_gives_the_same_routines():
    first, again, other = (script_of(Dialect.MYSQL, random_routines(Dialect.MYSQL, seed, 5)) for seed in (1, 1, 2))
    assert first == again != other
