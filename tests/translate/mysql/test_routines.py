"""Each routine in the folders beside this file must do in Java what it does on the server."""

from pathlib import Path

import pytest

from engine.options import Dialect
from tests.translate.harness import folders_in, routines_of


@pytest.mark.parametrize(("folder", "routine"), routines_of(folders_in(Path(__file__).parent), Dialect.MYSQL))
def test_agrees_with_the_server(replay_mysql, folder, routine):
    replay_mysql(folder).assert_agrees(routine)
