import gc
import os

import pytest
from django import conf
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.db import connection

from agent import workbench
from config.database import connected
from config.garbage import collect_less
from engine.java.junit import running
from engine.options import Dialect
from engine.proof import probed_java, prove
from engine.proof.own import link
from engine.proof.target import rehearsal
from engine.toolchain.home import server_account
from engine.toolchain.lifetime import using_server
from engine.toolchain.platform_servers import launch_redis
from engine.toolchain.servers import sandbox_server
from engine.tools import runner
from tests import warm


class QuickHasher(PBKDF2PasswordHasher):
    iterations = 1


def pytest_sessionstart():
    collect_less()


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under xdist a folder stays in one process, with its fixtures.

    So do all tests of the platform's database: some empty it, and must come after those that need the shipped rows.
    """
    for item in items:
        uses_django = item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)
        item.add_marker(
            pytest.mark.xdist_group("django" if uses_django else item.nodeid.split("::")[0].rpartition("/")[0])
        )


@pytest.fixture(scope="session", autouse=True)
def _no_real_model():
    """A developer's own endpoint would be paid for, and sent the tests' SQL."""
    for name in [name for name in os.environ if name.startswith("PROCPORT_MODEL")]:
        del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def _secret_key():
    # For good, since Django refuses to go back to an empty one.
    conf.settings.SECRET_KEY = "for the tests only"


@pytest.fixture(scope="session", autouse=True)
def _quick_passwords():
    conf.settings.PASSWORD_HASHERS = ["tests.conftest.QuickHasher"]


@pytest.fixture(scope="session", autouse=True)
def _warm_programs():
    """Lends them to procport too, where it runs in this process."""
    with warm.started, pytest.MonkeyPatch.context() as patch:
        for module in (workbench, probed_java, runner):
            patch.setattr(module, "Jvm", warm.warm_jvm)
        patch.setattr(link, "Jvm", warm.warm_bridge)
        for module in (prove, rehearsal, running):
            patch.setattr(module, "sandbox_server", warm.warm_server)
        yield


@pytest.fixture(scope="session")
def mysql_server():
    with sandbox_server(Dialect.MYSQL) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server():
    with sandbox_server(Dialect.POSTGRES) as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Point pytest-django at the platform's PostgreSQL, in a database that no other test run uses."""
    with connected():
        connection.settings_dict["TEST"]["NAME"] = f"test_procport_{os.getpid()}"
        yield


@pytest.fixture(scope="session")
def own_redis(tmp_path_factory):
    """Not the developer's, since tests flush it."""
    folder = tmp_path_factory.mktemp("redis")
    with using_server("The tests' Redis", folder, lambda: launch_redis(folder, server_account("platform"))) as url:
        yield url
