"""Runs a case on the Java, bound through the manifest alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from engine.proof.arguments import ArgumentReader
from engine.proof.calls import Call
from engine.proof.database import Database, NotRun, UnfitArgument
from engine.proof.leftovers import Leftovers
from engine.proof.products import without_stack
from engine.proof.rejections import Rejection, rejections_among, temporary_names
from engine.proof.results import Outcome
from engine.proof.values import Row, Tree, flat, tree_of
from engine.toolchain.jvm import Jvm, JvmKilled, JvmStopped, JvmTimeout
from engine.translation import Binding, BoundResultSet

_SOURCES = "src/main/java/"


class _Misbound(Exception):
    """The returned value is not what the manifest says."""


@dataclass
class Answer:
    outcome: Outcome
    # For each result set, whether the order of its rows counts.
    ordered: list[bool] = field(default_factory=list)
    # Whether the database worded the error.
    from_server: bool = False
    round_trips: int = 0
    seconds: float = 0
    # On a target: the SQL that its server or driver would not take, also where the Java caught the error.
    rejections: list[Rejection] = field(default_factory=list)


def java_arguments(database: ArgumentReader, call: Call, binding: Binding) -> list[Any]:
    given = {name.lower(): name for name in call.args}
    parameters = list(binding.parameters)
    in_record = any(parameter.component for parameter in parameters)
    while parameters and not in_record and parameters[-1].name.lower() not in given and parameters[-1].default:
        parameters.pop()
    values: list[Tree] = []
    for parameter in parameters:
        name = parameter.name if parameter.name in call.args else given.get(parameter.name.lower())
        if name is not None:
            values.append(database.java_value(call, name, call.args[name]))
        elif parameter.default:
            values.append(database.default_value(call, parameter.name, parameter.default))
        else:
            raise NotRun(f"The Java takes {parameter.name}, for which the case has no value.")
    if in_record:
        return [{parameter.component: value for parameter, value in zip(parameters, values, strict=True)}]
    return values


class JavaSide:
    """The project that `jvm` compiled last."""

    def __init__(self, jvm: Jvm, files: Mapping[str, str], database: Database, seconds: float) -> None:
        self._jvm = jvm
        self._database = database
        self._seconds = seconds
        self._leftovers = Leftovers(database)
        self._temporary = temporary_names(files)
        sources = (path for path in files if path.startswith(_SOURCES) and path.endswith(".java"))
        folders = {PurePosixPath(path.removeprefix(_SOURCES)).parent for path in sources}
        self._packages = sorted(".".join(each.parts) for each in folders if not folders.intersection(each.parents))

    def start(self) -> dict[str, Any]:
        """Have Spring running. Gives the connection."""
        connection = self._database.jdbc_connection()
        # On its own, so that it is not counted in the case's time.
        self._jvm.start_spring(self._packages, connection)
        return connection

    def run(self, call: Call, arguments: Sequence[list[Any]]) -> Answer:
        """`arguments` are those of each earlier call, and then the call's own."""
        connection = self.start()
        bindings = [each.unit.binding for each in (*call.before, call) if each.unit.binding]
        calls = [
            {"class": binding.java_class, "method": binding.method, "arguments": values}
            for binding, values in zip(bindings, arguments, strict=True)
        ]
        database = self._database
        is_target = database.source is not database.module
        # Retargeted Java may keep a session's state itself, by the connection's id, where no reset reaches it.
        reuses = database.reuses_sessions and not is_target
        asked = {"questions": self._leftovers.questions, "watch": is_target, "reuse": reuses}
        try:
            reply = self._jvm.request("call", self._seconds, connection=connection, calls=calls, **asked)
        except JvmKilled:
            raise
        except JvmStopped as stop:
            self._database.end_sessions()
            self._leftovers.discard()
            cause = f"It did not end within {self._seconds:g} seconds" if isinstance(stop, JvmTimeout) else str(stop)
            return Answer({"stopped": cause.removesuffix(".")})
        left = self._leftovers.read(reply["answers"])
        if "unfit" in reply:
            parameters = next(each for each in bindings if each.method == reply["method"]).parameters
            in_record = (each for each in parameters if each.component == reply["component"])
            name = next(in_record, parameters[reply["argument"]]).name
            raise UnfitArgument(f"The value of {name} does not fit: {reply['unfit']}.")
        answer = Answer({key: reply[key] for key in ("error", "exception") if key in reply})
        if "error" in reply and not database.source.dialect.has_sandbox:
            reply["error"] |= {"code": reply["code"], "message": without_stack(reply["error"]["message"])}
        if "value" in reply:
            try:
                answer = self._answer(bindings[-1], reply["value"])
            except _Misbound as error:
                answer = Answer({"exception": f"{reply['method']} does not return what the manifest says: {error}"})
        answer.outcome |= left
        answer.rejections = rejections_among(reply["failures"], database.module.dialect, self._temporary)
        answer.from_server = reply.get("from_server", False)
        answer.round_trips, answer.seconds = reply["round_trips"], reply["seconds"]
        return answer

    def sweep(self, statements: Mapping[str, bool]) -> dict[str, list[Rejection]]:
        """Sends mapper statements with plain values. Each is undone, but for those marked True. Gives those sent."""
        listed = [{"name": name, "stays": stays} for name, stays in statements.items()]
        try:
            reply = self._jvm.request("sweep", self._seconds * 3, connection=self.start(), statements=listed)
        except JvmKilled:
            raise
        except JvmStopped:
            self._database.end_sessions()
            return {}
        dialect = self._database.module.dialect
        # With made-up values, only the server's own word counts.
        heard = {name: [each for each in own if each["stage"] != "driver"] for name, own in reply.items()}
        return {name: rejections_among(own, dialect, self._temporary) for name, own in heard.items()}

    def _answer(self, binding: Binding, value: Any) -> Answer:
        outcome: Outcome = {}
        if binding.returns:
            outcome["returns"] = flat(self._tree(value))
        if binding.out:
            values = {name: _component(value, component) for name, component in binding.out.items()}
            outcome["out"] = {name: flat(self._tree(each, is_out=True)) for name, each in values.items()}
        if sets := [(rows, bound.ordered) for bound in binding.result_sets for rows in self._sets(bound, value)]:
            outcome["result_sets"] = [rows for rows, _ in sets]
        return Answer(outcome, [ordered for _, ordered in sets])

    def _sets(self, bound: BoundResultSet, value: Any) -> list[list[Row]]:
        found = _component(value, bound.accessor) if bound.accessor else value
        if bound.shape == "value":
            return [[self._row(found)]]
        if bound.shape == "row":
            return [[] if found is None else [self._row(found)]]
        if found is None:
            return []
        return [list(map(self._row, _list(rows))) for rows in (_list(found) if bound.shape == "sets" else [found])]

    def _row(self, row: Any) -> Row:
        values = row["record"].values() if isinstance(row, dict) and "record" in row else [row]
        return [flat(self._tree(value)) for value in values]

    def _tree(self, value: Any, *, is_out: bool = False) -> Tree:
        return tree_of(value, self._database.source.dialect, is_out=is_out)


def _component(value: Any, name: str) -> Any:
    """The fields of a NULL composite are NULL."""
    if value is None:
        return None
    if not isinstance(value, dict) or name not in value.get("record", ()):
        raise _Misbound(f"it has no component {name}")
    return value["record"][name]


def _list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise _Misbound("a result set is not a list")
    return value
