"""Starts the service's processes, starts one again when it dies, and stops them all."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from django.db import connection

from config.database import migrated
from engine.errors import ToolError
from engine.toolchain.platform_servers import database_url, redis_url

# More deaths than this in a minute mean that something is wrong which a restart does not mend.
MOST_DEATHS = 5
SECONDS_TO_STOP = 5


class Child:
    def __init__(
        self, arguments: Sequence[str], environment: Mapping[str, str], descriptors: Sequence[int] = ()
    ) -> None:
        self._arguments, self._environment, self._descriptors = arguments, environment, descriptors
        self._deaths: list[float] = []
        self._process = self._start()

    def keep_alive(self) -> None:
        if (status := self._process.poll()) is None:
            return
        self._signal_group(signal.SIGKILL)
        now, name = time.monotonic(), self._arguments[0]
        self._deaths = [*(death for death in self._deaths if death > now - 60), now]
        if len(self._deaths) > MOST_DEATHS:
            raise ToolError(f"The {name} process keeps ending. Its messages are above.")
        print(f"procport: the {name} process ended with status {status}, and is started again.", file=sys.stderr)
        self._process = self._start()

    def stop(self) -> None:
        """A run that is under way goes on in the next worker, so only requests are waited for."""
        if self._arguments[0] == "web":
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(SECONDS_TO_STOP)
        self._signal_group(signal.SIGKILL)
        self._process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        # -P: a folder named config in the current one must not be taken for procport's.
        command = [sys.executable, "-P", "-m", "config.service", *self._arguments]
        return subprocess.Popen(
            command, env=self._environment, stdin=subprocess.DEVNULL, pass_fds=self._descriptors, process_group=0
        )

    def _signal_group(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)


def supervise(address: tuple[str, int] | None, concurrency: int | None) -> int:
    """Serves on `address` and works on `concurrency` runs at a time, each unless it is None, until stopped."""
    with ExitStack() as running, suppress(KeyboardInterrupt):
        listener = running.enter_context(_listening(*address)) if address else None
        urls = {"DATABASE_URL": running.enter_context(database_url()), "REDIS_URL": running.enter_context(redis_url())}
        os.environ.update(urls)
        _prepare()
        orders: list[tuple[list[str], list[int]]] = []
        if listener:
            orders.append((["web", str(listener.fileno())], [listener.fileno()]))
        if concurrency:
            orders += [(["worker", str(concurrency)], []), (["scheduler"], [])]
        children = []
        for arguments, descriptors in orders:
            children.append(child := Child(arguments, os.environ, descriptors))
            running.callback(child.stop)
        print(_greeting(listener), flush=True)
        while True:
            time.sleep(0.5)
            for child in children:
                child.keep_alive()
    return 0


def require_shared_servers(command: str) -> None:
    if bool(os.environ.get("DATABASE_URL")) != bool(os.environ.get("REDIS_URL")):
        raise ToolError(f"procport {command} needs both DATABASE_URL and REDIS_URL, or neither for this machine's own.")


def _prepare() -> None:
    with migrated():
        # Models can be imported only once Django is set up.
        from core.accounts import FIRST_ADMIN, install
        from core.broker import require_redis

        require_redis()
        if password := install():
            print(f"Log in as {FIRST_ADMIN} with the password {password}\nIt is not shown again.", flush=True)
        connection.close()


@contextmanager
def _listening(host: str, port: int) -> Iterator[socket.socket]:
    """Opened first, so that a port in use is told at once, and no request is refused while the server starts."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
        )
    except OSError as error:
        raise ToolError(f"Cannot listen on {host} port {port}: {error.strerror}.") from None
    with listener:
        yield listener


def _greeting(listener: socket.socket | None) -> str:
    if not listener:
        return "procport is waiting for runs."
    host, port = listener.getsockname()[:2]
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    is_unnamed = host not in ("127.0.0.1", "::1") and not os.environ.get("PROCPORT_URL")
    advice = "\nSet PROCPORT_URL to the address that other machines use. Until then only localhost is answered."
    return f"procport is at {address}/admin/ and its API at {address}/api/docs/" + advice * is_unnamed
