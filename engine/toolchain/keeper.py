"""Runs one server for as long as it has users. Run as a script, with its orders as JSON on standard input.

Every user holds a shared lock on one file, and the keeper waits to lock that file alone. So it learns that the last
user has gone even if that user was killed. It imports only the standard library, to start fast and stay small.
"""

import ctypes
import fcntl
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from typing import Any

PR_SET_PDEATHSIG = 1
SECONDS_TO_STOP = 30


def keep(orders: dict[str, Any]) -> None:
    def confine() -> None:
        if orders["memory"]:
            # The kernel applies it to each process of the server, and no SQL can raise it.
            _, most = resource.getrlimit(resource.RLIMIT_DATA)
            limit = orders["memory"] if most == resource.RLIM_INFINITY else min(most, orders["memory"])
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, orders["stop_signal"])

    def stop(*_: object) -> None:
        server.send_signal(orders["stop_signal"])
        signal.alarm(SECONDS_TO_STOP)

    def stop_when_unused() -> None:
        fcntl.flock(os.open(orders["users_lock"], os.O_RDWR), fcntl.LOCK_EX)
        stop()

    try:
        server = subprocess.Popen(
            orders["command"], stdin=subprocess.DEVNULL, preexec_fn=confine, **orders["process_options"]
        )
        signal.signal(signal.SIGTERM, stop)
        signal.signal(signal.SIGALRM, lambda *_: server.kill())
        threading.Thread(target=stop_when_unused, daemon=True).start()
        server.wait()
    except OSError as error:
        print(error, flush=True)
    finally:
        shutil.rmtree(orders["scratch"], ignore_errors=True)
        # Before the users' lock, so that whoever gets that next finds no keeper.
        os.close(orders["keeper_lock"])


if __name__ == "__main__":
    keep(json.load(sys.stdin))
