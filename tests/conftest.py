import os

import pytest
from django.db import connection

from config.database import connected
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


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Point pytest-django at the platform's PostgreSQL, in a database that no other test run uses."""
    with connected():
        connection.settings_dict["TEST"]["NAME"] = f"test_procport_{os.getpid()}"
        yield
