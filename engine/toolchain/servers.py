"""The sandbox: a throwaway database server of one command's own, where users' SQL runs."""

import hashlib
import secrets
import shutil
import signal
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from engine.options import Dialect
from engine.toolchain.data_folders import initdb, initialise, postgres
from engine.toolchain.home import open_folder, server_account, server_home
from engine.toolchain.lifetime import Launch, run_as, using_server
from engine.toolchain.locks import is_locked, locked
from engine.toolchain.programs import program

HOST = "127.0.0.1"
MEMORY_BYTES = 2 << 30
MYSQL_OPTIONS = (
    "--character-set-server=utf8mb4",
    "--collation-server=utf8mb4_0900_ai_ci",
    "--default-time-zone=+00:00",
    "--lower-case-table-names=1",
    "--restrict-fk-on-non-standard-key=OFF",
    "--skip-log-bin",
    "--secure-file-priv=NULL",
    "--local-infile=OFF",
    "--mysqlx=OFF",
    "--event-scheduler=OFF",
    "--performance-schema=OFF",
    # Divided by the default of 16, a connection's share is too small for a schema of a few hundred tables.
    "--table-open-cache-instances=1",
    "--innodb-buffer-pool-size=64M",
    "--innodb-redo-log-capacity=16M",
    "--innodb-doublewrite=OFF",
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-flush-method=nosync",
    "--innodb-use-native-aio=OFF",
    "--innodb-log-writer-threads=OFF",
    "--innodb-stats-persistent=OFF",
)
POSTGRES_SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "fsync": "off",
    "synchronous_commit": "off",
    "full_page_writes": "off",
    "autovacuum": "off",
    "jit": "off",
    "shared_buffers": "32MB",
    "temp_file_limit": "1GB",
    # Keeps users' errors and notices, and the rows in them, out of the log.
    "log_min_messages": "log",
}


@dataclass(frozen=True)
class Server:
    dialect: Dialect
    host: str
    port: int
    admin_user: str
    admin_password: str = field(repr=False)
    # Holds its data.
    folder: Path = field(repr=False)


@contextmanager
def sandbox_server(dialect: Dialect | str) -> Iterator[Server]:
    dialect = Dialect(dialect)
    template = sandbox_template(dialect)
    password = secrets.token_hex(24)
    launch, admin = (_launch_mysql, "root") if dialect is Dialect.MYSQL else (_launch_postgres, "postgres")
    with _own_folder() as folder:

        def prepare() -> Launch:
            data = folder / "data"
            shutil.copytree(template, data, symlinks=True)
            return launch(data, _free_port(), password)

        with using_server(f"The {dialect} sandbox", folder, prepare) as port:
            yield Server(dialect, HOST, int(port), admin, password, folder)


def sandbox_template(dialect: Dialect) -> Path:
    """An empty data folder, made once for each server program. Copying it is much faster than making another."""
    command = _initialise_mysql if dialect is Dialect.MYSQL else _initialise_postgres
    workshop = open_folder(server_home() / "sandbox")
    # Closed to the sandbox's account, so that one sandbox cannot change what the next starts from.
    templates = workshop / "templates"
    templates.mkdir(0o700, exist_ok=True)
    template = templates / f"{dialect}-{_fingerprint(command)}"
    with locked(templates / f"{dialect}.lock"):
        if not template.exists():
            initialise(template, server_account("sandbox"), command, workshop)
    return template


def _fingerprint(command: Callable[[Path], list[str]]) -> str:
    arguments = command(Path())
    return hashlib.sha256(repr((arguments, Path(arguments[0]).stat().st_size)).encode()).hexdigest()[:12]


@contextmanager
def _own_folder() -> Iterator[Path]:
    runs = open_folder(server_home() / "sandbox" / "runs")
    with ExitStack() as stack:
        with locked(runs / "sweep.lock"):
            # What a killed command or a power cut left behind.
            for other in runs.glob("run-*"):
                if not is_locked(other / "owner.lock") and not is_locked(other / "keeper.lock"):
                    shutil.rmtree(other, ignore_errors=True)
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=runs))
            stack.enter_context(locked(folder / "owner.lock"))
            folder.chmod(0o711)
        try:
            yield folder
        finally:
            with locked(runs / "sweep.lock"):
                shutil.rmtree(folder, ignore_errors=True)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _mysqld(data: Path, *options: str) -> list[str]:
    return [str(program("mysqld")), "--no-defaults", f"--datadir={data}", f"--tmpdir={data}", *MYSQL_OPTIONS, *options]


def _initialise_mysql(data: Path) -> list[str]:
    return _mysqld(data, "--initialize-insecure")


def _launch_mysql(data: Path, port: int, password: str) -> Launch:
    account = server_account("sandbox")
    # The server runs this before it takes a connection.
    first = data / "first.sql"
    first.write_text(f"ALTER USER root@localhost IDENTIFIED BY '{password}';\n")
    account.give(data)
    command = _mysqld(data, f"--init-file={first}", f"--bind-address={HOST}", f"--port={port}", "--socket=")
    return Launch(command, account, str(port), "ready for connections", signal.SIGKILL, data, MEMORY_BYTES)


def _initialise_postgres(data: Path) -> list[str]:
    return initdb(data, "--no-sync", "--wal-segsize=1", "--auth-local=reject", "--auth-host=reject")


def _launch_postgres(data: Path, port: int, password: str) -> Launch:
    account = server_account("sandbox")
    (data / "pg_hba.conf").write_text(f"host all all {HOST}/32 scram-sha-256\n")
    account.give(data)
    # The password is random, so stretching it would only slow each login.
    settings = ["--exit_on_error=on", "--scram_iterations=1"]
    single_user = [str(program("postgres")), "--single", "-F", "-D", str(data), *settings, "postgres"]
    run_as(account, single_user, f"ALTER ROLE postgres PASSWORD '{password}'\n")
    command = postgres(data, port=port, **POSTGRES_SETTINGS)
    return Launch(command, account, str(port), "ready to accept connections", signal.SIGQUIT, data, MEMORY_BYTES)
