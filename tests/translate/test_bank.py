"""Bank modules full of traps, against the server and against the answers recorded from it."""

import json
from pathlib import Path

import pytest

from engine.options import Dialect
from engine.proof.compare import differences
from tests.translate.harness import folders_in, read_folder

FOLDERS = folders_in(Path(__file__).parent / "bank")


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_java_gives_the_servers_answers_and_the_recorded_ones(folder, request):
    dialect = Dialect(folder.name.split("-")[0])
    replayed = request.getfixturevalue(f"replay_{dialect}")(folder)
    routines = [routine.id for routine in read_folder(folder, dialect)[0].routines if routine.kind != "trigger"]
    assert {routine: faults for routine in routines if (faults := replayed.faults(routine))} == {}

    recorded = json.loads((folder / "expected.json").read_text("utf-8"))
    # The recording has nothing of what a call leaves on its connection.
    outcomes = {
        name: java | {"variables": {}, "temporary_tables": {}} for name, java in replayed.java_outcomes().items()
    }
    assert outcomes.keys() == recorded.keys()
    assert {name: found for name in recorded if (found := differences(recorded[name], outcomes[name]))} == {}
