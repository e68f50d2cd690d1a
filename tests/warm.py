"""JVMs and sandbox servers that one test hands to the next. Starting them takes longer than most tests.

The commands and workers that tests start as processes get new ones, as a user's do.
"""

from collections import defaultdict
from contextlib import ExitStack, contextmanager

import pytest

from agent import workbench
from engine.java.junit import running
from engine.options import Dialect
from engine.proof import probed_java, prove
from engine.proof.target import rehearsal
from engine.toolchain.jvm import Jvm
from engine.toolchain.servers import sandbox_server
from engine.tools import runner

# By whether they compile for themselves, since only those have the compiler loaded.
_idle_jvms = defaultdict(list)
_idle_servers = defaultdict(list)
_running = ExitStack()


class _Borrowed(Jvm):
    def close(self):
        if self not in (idle := _idle_jvms[self._compiler is None]):
            idle.append(self)


def warm_jvm(*, compiler=None):
    if idle := _idle_jvms[compiler is None]:
        jvm = idle.pop()
        jvm._compiler = compiler
    else:
        _running.callback(Jvm.close, jvm := _Borrowed(compiler=compiler))
    return jvm


@contextmanager
def warm_server(dialect):
    """After a failure it is not handed on, since anything may be left on it."""
    idle = _idle_servers[Dialect(dialect)]
    server = idle.pop() if idle else _running.enter_context(sandbox_server(dialect))
    yield server
    idle.append(server)


@contextmanager
def lent_to_procport():
    with _running, pytest.MonkeyPatch.context() as patch:
        for module in (workbench, probed_java, runner):
            patch.setattr(module, "Jvm", warm_jvm)
        for module in (prove, rehearsal, running):
            patch.setattr(module, "sandbox_server", warm_server)
        yield
