"""The platform's own PostgreSQL and Redis: the ones that the settings name, or private ones that commands share."""

import os
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from urllib.parse import quote

from engine.toolchain.data_folders import initdb, initialise, postgres
from engine.toolchain.home import Account, open_folder, server_account, server_home
from engine.toolchain.lifetime import Launch, using_server
from engine.toolchain.programs import program


def database_url() -> AbstractContextManager[str]:
    return _configured_or_private("DATABASE_URL", "postgres", _launch_postgres)


def redis_url() -> AbstractContextManager[str]:
    return _configured_or_private("REDIS_URL", "redis", launch_redis)


@contextmanager
def _configured_or_private(setting: str, name: str, launch: Callable[[Path, Account], Launch]) -> Iterator[str]:
    if url := os.environ.get(setting):
        yield url
        return
    folder = open_folder(server_home() / "platform" / name)
    account = server_account("platform")
    with using_server(f"The private {name} server", folder, lambda: launch(folder, account)) as url:
        yield url


def _socket_folder(account: Account) -> Path:
    """A folder that only `account` can enter. It is not under the home, since a socket's path must be short."""
    folder = Path(tempfile.mkdtemp(prefix="procport-", dir="/tmp"))
    account.give(folder)
    return folder


def _launch_postgres(folder: Path, account: Account) -> Launch:
    data = folder / "data"
    if not data.exists():
        initialise(data, account, lambda new: initdb(new, "--auth-local=trust", "--auth-host=reject"), folder)
    sockets = _socket_folder(account)
    command = postgres(data, listen_addresses="", unix_socket_directories=sockets, unix_socket_permissions="0700")
    url = f"postgresql://postgres@{quote(str(sockets), safe='')}:5432/postgres"
    return Launch(command, account, url, "ready to accept connections", signal.SIGINT, sockets)


def launch_redis(folder: Path, account: Account) -> Launch:
    server = program("redis-server")
    sockets = _socket_folder(account)
    socket = sockets / "redis.sock"
    # Nothing is saved: PostgreSQL holds all that must last.
    options = {"port": "0", "unixsocket": str(socket), "unixsocketperm": "700", "dir": str(sockets), "save": ""}
    command = [str(server), *(part for name, value in options.items() for part in (f"--{name}", value))]
    return Launch(command, account, f"unix://{socket}", "to accept connections", signal.SIGTERM, sockets)
