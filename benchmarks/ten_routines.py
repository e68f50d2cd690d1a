"""Times `procport migrate` on a module of ten routines, from the command's start to its end, with no cases given.

python -m benchmarks.ten_routines
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODULE = Path(__file__).parent.parent / "tests" / "translate" / "bank" / "postgres-ledger"


def main() -> None:
    command = Path(sys.executable).with_name("procport")
    with tempfile.TemporaryDirectory() as out:
        start = time.monotonic()
        ended = subprocess.run([command, "migrate", MODULE, "--dialect", "postgres", "--out", out], check=False)
        seconds = time.monotonic() - start
    # Status 1 is a finished task that needs review.
    if ended.returncode not in (0, 1):
        raise SystemExit(ended.returncode)
    print(f"{seconds:.1f} seconds")


if __name__ == "__main__":
    main()
