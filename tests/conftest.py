import pytest

from engine.options import Dialect
from engine.toolchain.servers import sandbox_server


@pytest.fixture(scope="session")
def mysql_server():
    with sandbox_server(Dialect.MYSQL) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server():
    with sandbox_server(Dialect.POSTGRES) as server:
        yield server
