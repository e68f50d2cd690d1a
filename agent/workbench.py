"""What a run needs that cannot be stored. Another process builds its own from the task's sources."""

import gc
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property

from engine.options import Options
from engine.proof.own.url import OwnServer
from engine.proof.probed_java import ProbedJava
from engine.proof.prove import Servers, servers_for
from engine.sql.module import Module
from engine.sql.reader import read_module
from engine.toolchain.jvm import Jvm
from engine.toolchain.servers import sandbox_template
from engine.translate import translate
from engine.translation import Translation
from tasks.models import MigrationTask

_MANY_ROUTINES = 500


class Workbench:
    def __init__(
        self, task: MigrationTask, options: Options, module: Module | None = None, jvm: Jvm | None = None
    ) -> None:
        """`module` and `jvm` save time where the caller has just read the one, or started the other."""
        self._task = task
        self.options = options
        self._module = module
        self._translated: tuple[dict[str, str], Translation] | None = None
        self._probed: ProbedJava | None = None
        self._running = ExitStack()
        self.jvm = self._running.enter_context(jvm or Jvm())
        self._starter = ThreadPoolExecutor(1)
        self._sandboxes: Future[Servers] | None = None

    def close(self) -> None:
        self._starter.shutdown()
        if self._probed:
            self._probed.close()
        self._running.close()

    @cached_property
    def module(self) -> Module:
        if self._module:
            return self._module
        scripts, loose = self._task.read_sources()
        return read_module(scripts, self.options.dialect, loose)

    def translation(self, excluded: Mapping[str, str] | None) -> Translation:
        excluded = dict(excluded or {})
        if not self._translated or self._translated[0] != excluded:
            self._translated = excluded, translate(self.module, self.options, excluded)
            if len(self.module.routines) > _MANY_ROUTINES:
                # The IR is full of cycles, and would hold its memory while the next stages ask for theirs.
                gc.collect()
        return self._translated[1]

    def probed(self, excluded: Mapping[str, str]) -> ProbedJava:
        if not self._probed or self._probed.excluded != excluded:
            if self._probed:
                self._probed.close()
            self._probed = ProbedJava(self.module, self.options, excluded, self.jvm)
        return self._probed

    def sandboxes(self, own: OwnServer | None = None) -> Future[Servers]:
        """The first call starts the servers in the background."""
        if not self._sandboxes:
            # First-time work belongs in the foreground, where Ctrl-C and its errors are seen.
            for dialect in {self.options.dialect, self.options.database} - {own.dialect if own else None}:
                if dialect.has_sandbox:
                    sandbox_template(dialect)
            servers = servers_for(self.options, own)
            self._sandboxes = self._starter.submit(lambda: self._running.enter_context(servers))
        return self._sandboxes
