"""One process of the service. Its supervisor has migrated the database, and set DATABASE_URL and REDIS_URL."""

import logging
import os
import signal
import sys
import threading
import time
from importlib import import_module

from config.database import connected
from config.garbage import collect_less
from core.logs import WithTrace


def main(name: str, *arguments: str) -> None:
    collect_less()
    handler = logging.StreamHandler()
    handler.addFilter(WithTrace())
    form = f"%(asctime)s {name} %(levelname)s [%(trace_id)s] %(message)s"
    logging.basicConfig(
        level=logging.INFO if os.environ.get("PROCPORT_DEBUG") else logging.WARNING, format=form, handlers=[handler]
    )
    # Each refused request would be a warning.
    logging.getLogger("django.request").setLevel(logging.ERROR)
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    with connected():
        import_module(f"config.service.{name}").run(*arguments)


def _end_with(supervisor: int) -> None:
    """Also after `kill -9`, which gives it no chance to stop this process group."""
    while os.getppid() == supervisor:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
