"""A service class, with one method for each routine."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.routines import LoweredRoutine
from engine.ir.shapes import QueryRow
from engine.ir.values import SESSION
from engine.ir.words import as_spelled, is_unnamed
from engine.java import names
from engine.java.expressions import Expressions
from engine.java.grouping import NO_TABLE, CallGraph, Service
from engine.java.literals import literal
from engine.java.locals import Locals
from engine.java.long_routines.call_class import CallClass
from engine.java.long_routines.plan import is_too_large
from engine.java.mappers import MapperMethod, Mappers, result_type
from engine.java.records import components
from engine.java.source_file import JavaFile
from engine.java.statements import Statements
from engine.java.text import javadoc
from engine.options import Dialect, Layer
from engine.sql.module import Routine
from engine.sql.source import own_fault
from engine.sql.types import Kind, SqlType

_BEAN_FIELDS = {SESSION: "session", ir.DYNAMIC: "dynamicSql", ir.DYNAMIC_IN: "dynamicSqlIn"}
_LOGGER = "log"
ROLLBACK_MARK = "RollbackMark"


class Unwritable(Exception):
    """A fault of ours in one routine's Java, which must not cost the user the others."""

    def __init__(self, routine: Routine, fault: Exception) -> None:
        super().__init__(str(own_fault(routine.statement.span, fault)))
        self.routine = routine


@dataclass(frozen=True)
class MethodPlace:
    service: Service
    name: str
    # The DTO that holds its arguments.
    dto: QueryRow | None = None


def name_methods(service: Service) -> dict[Routine, MethodPlace]:
    candidates = {}
    given = {each.routine: each.method for each in service.routines if each.method}
    for each in (each for each in service.routines if not each.method):
        routine = each.routine
        bare = "@" + as_spelled(routine.name, routine.statement.span).replace(" ", "_")
        by_names = " and ".join(
            f"${variable.name}" for variable in each.parameters[-2:] if not is_unnamed(variable.name)
        )
        by_types = " and ".join(variable.type.name.replace("[]", " list") for variable in each.parameters)
        candidates[routine] = [bare, routine.name, f"{routine.schema} {bare}"]
        candidates[routine] += [f"{bare} by {each}" if each else bare for each in (by_names, by_types)]
    chosen = given | names.distinct(candidates, names.camel, given.values())
    return {routine: MethodPlace(service, name) for routine, name in chosen.items()}


def field_names(services: Sequence[Service], mappers: Mappers) -> set[str]:
    """What a field of any service may be called, and so no variable."""
    beans = [ROLLBACK_MARK, *(each.name for each in services), *(each.name for each in mappers.all)]
    return {_LOGGER, *_BEAN_FIELDS.values(), *map(names.camel, beans)}


class ServiceWriter:
    def __init__(
        self,
        file: JavaFile,
        service: Service,
        places: Mapping[Routine, MethodPlace],
        mappers: Mappers,
        graph: CallGraph,
        field_names: Set[str],
    ) -> None:
        self.file = file
        self.service = service
        self.places = places
        self.mappers = mappers
        self.graph = graph
        file.own_methods = {places[each.routine].name for each in service.routines} | names.OBJECT_METHODS
        # By field name, with its class.
        self._fields: dict[str, str] = {}
        self._constants: dict[tuple[str, str], tuple[str, str]] = {}
        self._logs = False
        # The name and the lines of each private method around a T-SQL write.
        self._attempts: dict[MapperMethod, tuple[str, list[str]]] = {}
        self._has_interface = file.options.is_plus
        self._field_names = field_names
        # What an inner class must not hide, besides the records. No service's or mapper's name ends as its own does.
        self._classes = {"RoutineCall"}
        self._inner_classes: list[str] = []

    def _field(self, name: str, layer: Layer) -> str:
        field = _BEAN_FIELDS.get(name) or names.camel(name)
        self._fields[field] = self.file.use(name, layer)
        return field

    def query(self, run: ir.RunQuery) -> str:
        mapper, method = self.mappers.places[run.query]
        return f"{self._field(mapper.name, 'mapper')}.{method.name}"

    def attempt(self, run: ir.AttemptQuery, arguments: str, *, are_final: bool) -> str:
        runner = f"{self.bean(SESSION)}.{'attemptRows' if run.query.element else 'attempt'}"
        if are_final:
            return f"{runner}(() -> {self.query(run)}({arguments}))"
        # A lambda cannot read a variable that changes, so it gets a method of its own.
        mapper, method = self.mappers.places[run.query]
        if method not in self._attempts:
            verb, *rest = names.words(method.name)
            taken = {*self.file.own_methods, *(name for name, _ in self._attempts.values())}
            name = names.first_free([" ".join(["attempt", verb, mapper.table or "", *rest])], taken)
            own = [names.first_free([each], self._field_names) for each in method.parameters]
            declared = ", ".join(
                f"{self.file.type(type_)} {each}" for type_, each in zip(method.types, own, strict=True)
            )
            heading = f"private {result_type(self.file, method)} {name}({declared}) {{"
            call = f"return {runner}(() -> {self.query(run)}({', '.join(own)}));"
            self._attempts[method] = name, ["", heading, call, "}"]
        return f"{self._attempts[method][0]}({arguments})"

    def routine(self, call: ir.CallRoutine, arguments: str) -> str:
        place = self.places[call.routine]
        receiver = "" if place.service is self.service else f"{self._field(place.service.name, 'service')}."
        arguments = f"new {self.file.type(place.dto)}({arguments})" if place.dto else arguments
        return f"{receiver}{place.name}({arguments})"

    def rollback_mark(self, guarded: stmt.Try) -> str | None:
        only_throws = [type(each) for each in stmt.code(guarded.handler)] in ([stmt.Throw], [stmt.Rethrow])
        # PL/SQL's handlers see to that themselves.
        if only_throws or self.file.options.dialect is Dialect.ORACLE:
            return None
        marking = (each for each in self.graph.run_by(guarded.body) if not self.graph.lowered[each].keeps_work)
        is_afar = any(self.places[each].service is not self.service for each in marking)
        return self.bean(ROLLBACK_MARK) if is_afar else None

    def bean(self, name: str) -> str:
        return self._field(name, "support")

    def constant(self, value: ir.Named) -> str:
        key = (names.constant(value.name), f"{value.type.kind} {value.type.is_long} {value.value!r}")
        if key not in self._constants:
            name = names.first_free([value.name], {name for name, _ in self._constants.values()}, names.constant)
            type_ = self.file.type(value.type, primitive=True)
            self._constants[key] = (name, f"private static final {type_} {name} = {literal(self.file, value)};")
        return self._constants[key][0]

    def worked_out(self, value: ir.ClassConstant, code: str) -> str:
        key = (names.constant(value.name), code)
        if key not in self._constants:
            name = names.first_free([value.name], {name for name, _ in self._constants.values()}, names.constant)
            self._constants[key] = (name, f"private static final {self.file.type(value.type)} {name} = {code};")
        return self._constants[key][0]

    def logger(self) -> str:
        self._logs = True
        return _LOGGER

    def lines(self) -> list[str]:
        methods = []
        for lowered in self.service.routines:
            try:
                methods += self._methods(lowered)
            except Exception as fault:
                raise Unwritable(lowered.routine, fault) from fault
        name, statics = self.file.name, [line for _, line in self._constants.values()]
        if self._logs:
            factory = f"{self.file.use('LoggerFactory')}.getLogger({name}.class)"
            statics.insert(0, f"private static final {self.file.use('Logger')} {_LOGGER} = {factory};")
        fields = sorted(self._fields.items())
        implements = f" implements {self.file.use(self.service.name, 'service')}" if self._has_interface else ""
        lines = [
            *self._purpose(),
            f"@{self.file.use('Service')}",
            f"public class {name}{implements} {{",
            "",
            *statics,
            "",
        ]
        lines += [f"private final {type_} {field};" for field, type_ in fields]
        if fields:
            lines += ["", f"public {name}({', '.join(f'{type_} {field}' for field, type_ in fields)}) {{"]
            lines += [*(f"this.{field} = {field};" for field, _ in fields), "}"]
        attempts = (line for _, own in self._attempts.values() for line in own)
        return [*lines, *methods, *attempts, *self._inner_classes, "}"]

    def interface_lines(self, file: JavaFile) -> list[str]:
        lines = [*self._purpose(), f"public interface {file.name} {{"]
        for lowered in self.service.routines:
            for count, comment in _overloads(lowered):
                signature, _ = self._signature(file, lowered, count, Locals(lowered, self._field_names))
                lines += ["", *javadoc(comment), f"{signature};"]
        return [*lines, "}"]

    def _purpose(self) -> list[str]:
        subject = self.service.subject
        if packages := sorted({each.routine.package or "" for each in self.service.routines} - {""}):
            return javadoc(f"The routines of {' and '.join(packages)}.")
        what = "Statements" if all(each.method for each in self.service.routines) else "Routines"
        return javadoc(f"{what} that read no table." if subject == NO_TABLE else f"{what} around {subject}.")

    def _methods(self, lowered: LoweredRoutine) -> list[str]:
        lines = []
        for count, comment in _overloads(lowered):
            variables = Locals(lowered, self._field_names)
            signature, unpacking = self._signature(self.file, lowered, count, variables)
            expressions = Expressions(self.file, self, variables)
            lines += ["", *(["@Override"] if self._has_interface else javadoc(comment))]
            lines += [self._transactional(lowered)] if lowered.routine in self.graph.transactional else []
            lines += [f"public {signature} {{", *(f"{self.file.type(type_)} {rest};" for type_, rest in unpacking)]
            if left_out := len(lowered.parameters) - count:
                args = expressions.listed([*map(ir.read, lowered.parameters[:count]), *lowered.defaults[-left_out:]])
                gives = "" if lowered.results.type.kind is Kind.VOID else "return "
                lines += [f"{gives}{self.places[lowered.routine].name}({args});", "}"]
            elif is_too_large(lowered.body):
                taken = {*self._classes, *(each.name for each in self.file.records.values())}
                inner = CallClass(lowered, self.places[lowered.routine].name, expressions, taken)
                self._classes.add(inner.name)
                lines += [inner.call(), "}"]
                self._inner_classes += inner.lines()
            else:
                lines += [*[""] * bool(unpacking), *Statements(expressions).block(lowered.body), "}"]
        return lines

    def _transactional(self, lowered: LoweredRoutine) -> str:
        annotation = f"@{self.file.use('Transactional')}"
        if not lowered.keeps_work:
            return annotation
        errors = ", ".join(f"{self.file.use(name)}.class" for name in ("RoutineException", "DataAccessException"))
        return f"{annotation}(noRollbackFor = {{{errors}}})"

    def _signature(
        self, file: JavaFile, lowered: LoweredRoutine, count: int, variables: Locals
    ) -> tuple[str, list[tuple[SqlType, str]]]:
        """With the declarations that take a DTO apart."""
        place, unpacking = self.places[lowered.routine], []
        declared = [(each.type, variables.declare(each)) for each in lowered.parameters[:count]]
        if place.dto:
            holder = variables.fresh(place.dto.hints[0].split()[-1], "arguments")
            pairs = zip(declared, components(place.dto), strict=True)
            unpacking = [(type_, f"{name} = {holder}.{component}()") for (type_, name), component in pairs]
            declared = [(place.dto, holder)]
        # A loose statement's only plain value is its row count.
        result = file.type(lowered.results.type, primitive=bool(lowered.method) and lowered.results.is_value)
        return (
            f"{result} {place.name}({', '.join(f'{file.type(type_)} {name}' for type_, name in declared)})",
            unpacking,
        )


def _overloads(lowered: LoweredRoutine) -> Iterator[tuple[int, str]]:
    """The number of parameters and the Javadoc: of the routine, and for each run of defaults that may be left out."""
    count = len(lowered.parameters)
    yield count, _documentation(lowered)
    for left_out in range(1, len(lowered.defaults) + 1):
        defaults = ", ".join(variable.name for variable in lowered.parameters[-left_out:])
        yield count - left_out, f"{lowered.routine.name} with the default for {defaults}."


def _documentation(lowered: LoweredRoutine) -> str:
    span = lowered.routine.statement.span
    source = "" if lowered.method else f"{lowered.routine.name}, "
    lines = f"{span.line}-{span.end_line}" if span.end_line > span.line else span.line
    origin = f"From {source}{span.file.name}:{lines}."
    notes = ["It commits or rolls back, as the original did."] * ("transaction" in lowered.features)
    returned = (each.value for each in stmt.walk(lowered.body) if isinstance(each, stmt.Return) and each.value)
    slots = [slot.index for slot in lowered.results.sets]
    sets = (
        value.values[n] if isinstance(value, ir.NewRow) and n is not None else value
        for value in returned
        for n in slots
    )
    if any(map(ir.nullable, sets)):
        notes.append("A result set that was not sent is null.")
    return "\n\n".join(filter(None, [lowered.documentation, " ".join([origin, *notes])]))
