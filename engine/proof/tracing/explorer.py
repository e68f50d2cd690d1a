"""Tries cases on the probed Java, each in a transaction that is rolled back, so that one takes milliseconds."""

from collections.abc import Callable, Mapping, Sequence

from engine.errors import ToolError
from engine.ir.probes import PROBE_CLASS, Probes
from engine.options import Options
from engine.proof.calls import Call
from engine.proof.database import Database, NotRun
from engine.proof.java_side import JavaSide, java_arguments
from engine.proof.tracing.trace import Trace, read_events
from engine.sql.module import Module
from engine.toolchain.jvm import Jvm, JvmStopped
from engine.translate import translate

_SECONDS = 10.0
# These leave something on the connection that a rollback does not take away.
_SESSION_FEATURES = {"temporary-table", "user-variable", "dynamic-sql", "generated-key"}


class ProbedProject:
    """The rule-made translation with probes. Its points are the original's, whatever Java is being judged."""

    def __init__(self, module: Module, options: Options, excluded: Mapping[str, str] | None = None) -> None:
        self.probes = Probes()
        self.options = options
        translation = translate(module, options, excluded, probes=self.probes)
        self.files = translation.files
        self.manifest = translation.manifest
        self.units = {unit.id: unit for unit in self.manifest.units}

    def reachable(self, unit_id: str) -> list[str]:
        """The unit, and all that its Java calls."""
        found = [unit_id]
        for each in found:
            found += [callee for callee in self.units[each].calls if callee not in found]
        return found


class Explorer:
    def __init__(self, project: ProbedProject, jvm: Jvm, database: Database, clean_up: Callable[[], None]) -> None:
        """`jvm` is the explorer's own, and `database` has empty tables.

        `clean_up` empties them again and resets their counters. It is needed only after DDL, which commits in MySQL.
        """
        self.project = project
        self._jvm = jvm
        self._database = database
        self._clean_up = clean_up
        self._side = JavaSide(jvm, project.files, database, _SECONDS)
        if errors := jvm.compile(project.files).errors:
            raise ToolError(f"The probed Java does not compile: {errors[0].file}:{errors[0].line}: {errors[0].message}")

    def run(self, call: Call, setup: Sequence[str], before: Sequence[Call] = ()) -> Trace:
        """`setup` is the SQL that puts the case's rows in, and `before` are calls to make first."""
        units = [self.project.units[each] for one in (*before, call) for each in self.project.reachable(one.unit.id)]
        try:
            connection = self._side.start(call)
            reply = self._jvm.request(
                "explore",
                _SECONDS,
                connection=connection,
                trace=f"{self.project.options.package}.support.{PROBE_CLASS}",
                setup=list(setup),
                calls=[self._request(each) for each in (*before, call)],
                reconnect=any(_SESSION_FEATURES & {*unit.features} or unit.depends_on for unit in units),
            )
        except (NotRun, JvmStopped) as problem:
            if isinstance(problem, JvmStopped):
                self._database.end_sessions()
                self._clean_up()
            return Trace(unusable=str(problem))
        if reply["committed"]:
            self._clean_up()
        trace = Trace(frozenset(reply.get("reached", ())), refused_statement=reply.get("refused"))
        trace.unusable, trace.exception = reply.get("unfit"), reply.get("exception")
        trace.error = (reply["error"]["sqlstate"], reply["error"]["message"]) if "error" in reply else None
        read_events(reply.get("events", ()), self.project.probes, trace)
        return trace

    def _request(self, call: Call) -> dict[str, object]:
        binding = self.project.units[call.unit.id].binding
        if binding is None:
            raise NotRun("It has no Java.")
        arguments = java_arguments(self._database, call, binding)
        return {"class": binding.java_class, "method": binding.method, "arguments": arguments}
