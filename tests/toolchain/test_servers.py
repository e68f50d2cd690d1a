import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import psycopg
import pymysql
import pytest
import redis

from engine.errors import ToolError
from engine.toolchain.platform_servers import database_url, redis_url
from engine.toolchain.programs import PROGRAMS, program
from engine.toolchain.servers import sandbox_server

# A command that uses a server until its standard input ends.
USER = """
import sys
from engine.toolchain.platform_servers import database_url, redis_url
from engine.toolchain.servers import sandbox_server
with {} as address:
    print(address, flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def scratch_home():
    # Not tmp_path, which the servers' accounts cannot enter when the tests run as root.
    folder = Path(tempfile.mkdtemp(prefix="procport-test-")).resolve()
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def home(scratch_home, monkeypatch):
    """A home whose servers nothing else uses. The programs are those already fetched."""
    for name in ("postgres", "mysqld", "redis-server"):
        monkeypatch.setenv(PROGRAMS[name][1], str(program(name).parent))
    monkeypatch.setenv("PROCPORT_HOME", str(scratch_home))
    monkeypatch.delenv("DATABASE_URL", raising=False)
    monkeypatch.delenv("REDIS_URL", raising=False)
    return scratch_home


@pytest.fixture
def start_user(home):
    started = []

    def start(server):
        user = subprocess.Popen(
            [sys.executable, "-c", USER.format(server)],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
            # A test run in a shell's background ignores Ctrl-C, and its users would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(user)
        return user

    yield start
    for user in started:
        with user:
            user.kill()


def keeper_and_server(user):
    assert user.stdout.readline()
    (keeper,) = psutil.Process(user.pid).children()
    (server,) = keeper.children()
    return keeper, server


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until_gone(*processes):
    deadline = time.monotonic() + 120
    while not all(map(is_gone, processes)):
        assert time.monotonic() < deadline, "the server was left running"
        time.sleep(0.05)


def ask(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()


def connect_postgres(server, password=None):
    password = password or server.admin_password
    return psycopg.connect(host=server.host, port=server.port, user=server.admin_user, password=password)


def test_two_commands_share_one_database_until_the_last_is_done(start_user):
    first, second = start_user("database_url()"), start_user("database_url()")
    url = first.stdout.readline().strip()
    assert second.stdout.readline().strip() == url
    starter, other = (first, second) if psutil.Process(first.pid).children() else (second, first)
    processes = psutil.Process(starter.pid).children(recursive=True)[:2]

    os.killpg(starter.pid, signal.SIGINT)
    starter.wait()
    assert ask(url, "SELECT 1") == (1,)

    other.communicate()
    assert other.returncode == 0
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(url)
    wait_until_gone(*processes)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
@pytest.mark.parametrize("server", ["database_url()", "redis_url()", "sandbox_server('postgres')"])
def test_a_server_does_not_outlive_its_command(start_user, home, server, ending):
    user = start_user(server)
    processes = keeper_and_server(user)
    assert processes[1].uids().effective != 0
    os.killpg(user.pid, ending)
    wait_until_gone(*processes)
    assert not list(home.glob("sandbox/runs/*/data"))


def test_a_killed_command_takes_mysql_with_it_and_the_next_sweeps_up(start_user, home):
    user = start_user("sandbox_server('mysql')")
    processes = keeper_and_server(user)
    user.kill()
    wait_until_gone(*processes)
    assert list(home.glob("sandbox/runs/run-*"))
    with sandbox_server("postgres"):
        pass
    assert not list(home.glob("sandbox/runs/run-*"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a child that its parent died")
def test_a_killed_keeper_takes_its_server_with_it(start_user):
    keeper, server = keeper_and_server(start_user("database_url()"))
    keeper.kill()
    wait_until_gone(server)
    with database_url() as url:
        assert ask(url, "SELECT 1") == (1,)


def test_the_private_database_keeps_its_data_and_has_pgvector(home):
    with database_url() as url, psycopg.connect(url) as connection:
        connection.execute("CREATE EXTENSION vector; CREATE TABLE kept AS SELECT '[3,4]'::vector AS v")
    with database_url() as url:
        assert ask(url, "SELECT vector_norm(v) FROM kept") == (5,)


def test_private_servers_listen_only_in_a_closed_folder(home):
    with database_url() as url, redis_url() as cache_url, redis.from_url(cache_url) as cache:
        addresses, sockets = ask(
            url, "SELECT current_setting('listen_addresses'), current_setting('unix_socket_directories')"
        )
        assert addresses == ""
        assert cache.config_get("port") == {"port": "0"}
        folders = [Path(sockets), Path(cache.config_get("unixsocket")["unixsocket"]).parent]
        assert [stat.S_IMODE(folder.stat().st_mode) for folder in folders] == [0o700, 0o700]
    assert not any(folder.exists() for folder in folders)


def test_configured_urls_start_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("PROCPORT_HOME", str(tmp_path))
    monkeypatch.setenv("DATABASE_URL", "postgresql://database.invalid/procport")
    monkeypatch.setenv("REDIS_URL", "redis://cache.invalid")
    with database_url() as database, redis_url() as cache:
        assert (database, cache) == ("postgresql://database.invalid/procport", "redis://cache.invalid")
    assert not list(tmp_path.iterdir())


def test_sandboxes_share_nothing(home):
    with sandbox_server("postgres") as first, sandbox_server("postgres") as second:
        with connect_postgres(first) as connection:
            connection.execute("CREATE TABLE mine ()")
        with connect_postgres(second) as connection:
            assert connection.execute("SELECT to_regclass('mine')").fetchone() == (None,)
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            connect_postgres(second, first.admin_password)


def test_a_server_sees_no_secrets_and_one_that_cannot_start_says_why(home, monkeypatch):
    programs = home / "broken"
    programs.mkdir(0o755)
    (programs / "redis-server").write_text("#!/bin/sh\necho out of luck; env\nexit 1\n")
    (programs / "redis-server").chmod(0o755)
    monkeypatch.setenv("PROCPORT_REDIS_BIN", str(programs))
    monkeypatch.setenv("PROCPORT_MODEL_KEY", "secret")
    with pytest.raises(ToolError, match="did not start:\nout of luck") as failure, redis_url():
        pass
    assert "TZ=UTC" in str(failure.value)
    assert "secret" not in str(failure.value)


def test_mysql_sandbox_settings(mysql_server):
    address = {"host": mysql_server.host, "port": mysql_server.port, "user": mysql_server.admin_user}
    expected = {
        "bind_address": "127.0.0.1",
        "collation_server": "utf8mb4_0900_ai_ci",
        "local_infile": "OFF",
        "log_bin": "OFF",
        "lower_case_table_names": "1",
        "restrict_fk_on_non_standard_key": "OFF",
        "secure_file_priv": "NULL",
        "time_zone": "+00:00",
    }
    with pymysql.connect(**address, password=mysql_server.admin_password) as connection:
        cursor = connection.cursor()
        cursor.execute("SHOW GLOBAL VARIABLES WHERE variable_name IN %s", [list(expected)])
        assert dict(cursor.fetchall()) == expected
    with pytest.raises(pymysql.OperationalError, match="Access denied"):
        pymysql.connect(**address)


def test_postgres_sandbox_settings(postgres_server):
    query = "SELECT upper('é'), 'B' < 'a', current_setting('TimeZone'), current_setting('server_encoding')"
    with connect_postgres(postgres_server) as connection:
        assert connection.execute(query).fetchone() == ("É", True, "UTC", "UTF8")
