"""The `procport` command. Each command's module is imported only once chosen, so that `--help` answers at once."""

import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from config.arguments import parser
from config.garbage import collect_less
from core.refusals import Refused
from engine.errors import ProcportError

FAILED = 2


class Stopped(KeyboardInterrupt):
    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop_signal) != signal.SIG_IGN:
            signal.signal(stop_signal, _stop)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Libraries' own warnings, such as sqlglot's, are not for users: the report says what matters.
    logging.basicConfig(level=logging.DEBUG if os.environ.get("PROCPORT_DEBUG") else logging.CRITICAL)
    collect_less()
    try:
        return int(import_module(f"config.commands.{arguments.command}").run(arguments))
    except Stopped as stop:
        print("procport: stopped", file=sys.stderr)
        return 128 + stop.signal_number
    except Exception as error:
        logging.debug("The command failed", exc_info=error)
        print(f"procport: {_cause(error)}", file=sys.stderr)
        return FAILED


def _stop(signal_number: int, _frame: object) -> None:
    raise Stopped(signal_number)


def _cause(error: Exception) -> str:
    if isinstance(error, ProcportError | Refused):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"a fault in procport: {type(error).__name__}: {error}. Set PROCPORT_DEBUG=1 to see where."
