"""JVMs and sandbox servers that one test hands to the next. Starting them takes longer than most tests.

The commands and workers that tests start as processes get new ones, as a user's do.
"""

from collections import defaultdict
from contextlib import ExitStack, contextmanager

from engine.options import Dialect
from engine.toolchain.jvm import Jvm
from engine.toolchain.servers import sandbox_server

# By whether they compile for themselves, since only those have the compiler loaded.
_idle_jvms = defaultdict(list)
_idle_bridges = []
_idle_servers = defaultdict(list)
started = ExitStack()


class _Borrowed(Jvm):
    def close(self):
        if self not in (idle := _idle_jvms[self._compiler is None]):
            idle.append(self)


def warm_jvm(*, compiler=None):
    if idle := _idle_jvms[compiler is None]:
        jvm = idle.pop()
        jvm._compiler = compiler
    else:
        started.callback(Jvm.close, jvm := _Borrowed(compiler=compiler))
    return jvm


class _Bridge(Jvm):
    def close(self):
        """Ending the process would end its connections."""
        for name in ("keeper", "script", "session"):
            self.request("bridge", link=name)
        if self not in _idle_bridges:
            _idle_bridges.append(self)


def warm_bridge():
    if not _idle_bridges:
        _idle_bridges.append(_Bridge())
        started.callback(Jvm.close, _idle_bridges[0])
    return _idle_bridges.pop()


@contextmanager
def warm_server(dialect):
    idle = _idle_servers[Dialect(dialect)]
    server = idle.pop() if idle else started.enter_context(sandbox_server(dialect))
    yield server
    idle.append(server)
