import psycopg
import pytest

from engine.ir.builtins.postgres import PostgresSemantics
from tests.builtins.postgres.samples import MOOD, ZONE


@pytest.fixture(scope="session")
def semantics():
    return PostgresSemantics()


@pytest.fixture(scope="package")
def connection(postgres_server):
    server = postgres_server
    login = {"host": server.host, "port": server.port, "user": server.admin_user, "password": server.admin_password}
    with psycopg.connect(**login, dbname="postgres", autocommit=True) as admin:
        admin.execute("CREATE DATABASE builtins")
        with psycopg.connect(**login, dbname="builtins", autocommit=True, options=f"-c timezone={ZONE}") as connection:
            connection.execute(f"CREATE TYPE {MOOD.name} AS ENUM {MOOD.labels}")
            yield connection
        admin.execute("DROP DATABASE builtins WITH (FORCE)")
