import pytest

from engine.options import Dialect
from tests.translate.harness import Replayer
from tests.warm import warm_jvm


@pytest.fixture(scope="session")
def jvm():
    with warm_jvm() as started:
        yield started


@pytest.fixture(scope="session")
def replay_mysql(mysql_server, jvm):
    return Replayer(Dialect.MYSQL, mysql_server, jvm)


@pytest.fixture(scope="session")
def replay_postgres(postgres_server, jvm):
    return Replayer(Dialect.POSTGRES, postgres_server, jvm)
