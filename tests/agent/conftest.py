import pytest

from agent.migration import new_task
from core.broker import redis
from core.chat import client
from engine.options import Dialect, Options
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from tasks.request import Request
from tests.agent.scripted import ScriptedModel

SCRIPT = """
CREATE TABLE account (
    id integer PRIMARY KEY,
    balance numeric(12, 2) NOT NULL DEFAULT 0 CHECK (balance >= 0)
);
COMMENT ON COLUMN account.balance IS '余额';

CREATE FUNCTION quadruple(n integer) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    RETURN twice(twice(n));
END $$;

CREATE FUNCTION twice(n integer) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    RETURN n * 2;
END $$;

CREATE FUNCTION successor(n integer) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    RETURN n + 1;
END $$;
"""


@pytest.fixture
def make_task(db):
    def make(script=SCRIPT, given=None, **request):
        module = read_module([SourceFile("bank.sql", script)], Dialect.POSTGRES)
        options = Options(dialect=Dialect.POSTGRES, module="bank")
        return new_task("bank", Request(options=options, **{"verify": False, **request}), module, given)

    return make


@pytest.fixture
def serve(db, own_redis, monkeypatch):
    """Starts a scripted chat server."""
    monkeypatch.setenv("REDIS_URL", own_redis)
    monkeypatch.setenv("PROCPORT_EMBEDDER", "none")
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.01)
    redis().flushall()
    servers = []

    def serve():
        servers.append(ScriptedModel())
        return servers[-1]

    yield serve
    for server in servers:
        server.over.set()
        server.shutdown()
        server.server_close()
    assert not [fault for server in servers for fault in server.faults]


@pytest.fixture
def model(serve, monkeypatch):
    server = serve()
    monkeypatch.setenv("PROCPORT_MODEL_URL", server.url)
    monkeypatch.setenv("PROCPORT_MODEL", "scripted")
    return server
