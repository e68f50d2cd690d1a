"""Installs conda packages. Run as a script: fetch.py CHANNEL PREFIX CACHE SPEC...

It has a process of its own so that Ctrl-C stops a download at once, and so that it can have its own umask.
"""

import asyncio
import os
import signal
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def fetch(channel: str, prefix: Path, cache: Path, specs: list[str]) -> None:
    gateway = Gateway(cache_dir=cache / "index", show_progress=True)
    records = await solve([channel], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=cache / "packages", show_progress=True)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        asyncio.run(fetch(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:]))
    except Exception as error:  # rattler's errors share no base class
        print(error, flush=True)
        os._exit(1)
    # Skips the interpreter's shutdown, which would race with rattler's threads.
    os._exit(0)
