"""The probed copy of a project, in a JVM of its own."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor

from engine.options import Options
from engine.proof.results import Compilation
from engine.proof.sandbox import Sandbox
from engine.proof.tracing.explorer import Explorer
from engine.proof.tracing.project import ProbedProject
from engine.sql.module import Module
from engine.toolchain.jvm import Jvm


class ProbedJava:
    def __init__(
        self, module: Module, options: Options, excluded: Mapping[str, str], compiler: Jvm | None = None
    ) -> None:
        self.excluded = dict(excluded)
        self.project = ProbedProject(module, options, excluded)
        self._jvm = Jvm(compiler=compiler)
        self._compiler = ThreadPoolExecutor(1)
        self._compiling: Future[Compilation] | None = None

    def close(self) -> None:
        self._compiler.shutdown(cancel_futures=True)
        self._jvm.close()

    def warm_up(self) -> Future[Compilation]:
        """The first call starts to compile it in the background."""
        if not self._compiling:
            self._compiling = self._compiler.submit(self.project.compile, self._jvm)
        return self._compiling

    def explorer(self, sandbox: Sandbox) -> Explorer:
        """Raises ToolError if it does not compile."""
        self.warm_up().result()
        return Explorer(self.project, self._jvm, sandbox)
