"""Follows the values of secret columns through variables, rows and calls, to the fields that a routine returns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqlglot import exp

from engine.asking.seeding import roles
from engine.gates.candidate.queries import read_query, sql_tokens
from engine.gates.candidate.secrets import secret_words, secrets_read
from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.queries import Query
from engine.ir.routines import LoweredRoutine
from engine.ir.values import SESSION, Apply, Expr
from engine.ir.words import words_of
from engine.options import Options
from engine.sql.module import Module, Routine
from engine.sql.types import Kind
from engine.tools.flows import parsed

# The places of fields, from the outermost row inwards. A list counts as its items, and () is the whole value.
Paths = set[tuple[int, ...]]
_WHOLE: Paths = {()}
_DEEPEST = 4


def is_secret(name: str, options: Options) -> bool:
    return bool(secret_words(name, options)) or roles.is_secret(name, "", ())


def with_secrets(options: Options, names: Iterable[str]) -> Options:
    return options.model_copy(update={"hidden_columns": tuple(dict.fromkeys([*options.hidden_columns, *names]))})


def with_schema_secrets(module: Module, options: Options) -> Options:
    """Adds what the dictionary would take for secret by name or comment, and the names under which views show any."""
    columns = (column for table in module.catalog.tables.values() for column in table.columns)
    options = with_secrets(
        options, (each.name for each in columns if roles.is_secret(each.name, each.comment or "", ()))
    )
    views = [table for table in module.catalog.tables.values() if table.query]
    while True:
        found: list[str] = []
        for view in views:
            if view.query and any(secret_words(word, options) for word in words_of(view.query)):
                read = read_query(sql_tokens(view.query.text, module.dialect), module.catalog)
                labels = [label for label, _ in read.outputs()]
                places = [at for at in range(len(labels)) if any(secrets_read(read, options, [at]))]
                found += [names[at] for names in (labels, view.query_names) for at in places if at < len(names)]
        new = [name for name in found if name and not secret_words(name, options)]
        if set(new) <= set(options.hidden_columns):
            return options
        options = with_secrets(options, new)


class Taint:
    def __init__(self, reached: Sequence[LoweredRoutine], module: Module, options: Options) -> None:
        self._module = module
        self._options = options
        self._routines: Mapping[Routine, LoweredRoutine] = {each.routine: each for each in reached}
        # By variable, by routine for its result, and under SESSION for whatever the connection keeps.
        self._held: dict[object, Paths] = defaultdict(set)
        self._queries: dict[Query, Paths] = {}
        self.is_raised = False
        size = -1
        while size != (size := sum(map(len, self._held.values()))):
            for routine in reached:
                self._follow(routine)

    def is_secret(self, routine: LoweredRoutine, path: tuple[int, ...]) -> bool:
        return any(each[: len(path)] == path[: len(each)] for each in self._held[routine.routine])

    def is_within_reach(self) -> bool:
        """Whether the code names a secret, or a table that has one."""
        words = {word.lower() for each in self._routines for word in words_of(each.statement.span)}
        tables = (each for each in self._module.catalog.tables.values() if each.name.lower() in words)
        names = {*words, *(column.name for table in tables for column in table.columns)}
        return any(secret_words(name, self._options) for name in names)

    def _follow(self, routine: LoweredRoutine) -> None:
        for each in stmt.walk(routine.body):
            found = set().union(*map(self._of, each.expressions()))
            if isinstance(each, stmt.Assign | stmt.ForEach):
                self._held[each.variable] |= found
            elif isinstance(each, stmt.Return):
                self._held[routine.routine] |= found
            elif isinstance(each, stmt.Throw) and found:
                self.is_raised = True

    def _of(self, value: Expr) -> Paths:
        paths = {path[:_DEEPEST] for path in self._unshaped(value)}
        if value.type.kind is Kind.BOOLEAN:
            return set()
        return paths if value.type.fields or value.type.element or not paths else set(_WHOLE)

    def _unshaped(self, value: Expr) -> Paths:
        match value:
            case ir.Read():
                return set(self._held[value.variable])
            case ir.FieldOf():
                return {path[1:] for path in self._of(value.row) if path[:1] in ((), (value.index,))}
            case ir.NewRow():
                return {(at, *path) for at, each in enumerate(value.values) for path in self._of(each)}
            case ir.WithField():
                return self._of(value.row) | {(value.index, *path) for path in self._of(value.value)}
            case ir.MapList():
                self._held[value.item] |= self._of(value.items)
                return self._of(value.value)
            case ir.CallRoutine():
                for own, given in zip(self._routines[value.routine].parameters, value.args, strict=False):
                    self._held[own] |= self._of(given)
                return set(self._held[value.routine])
        found: Paths = set().union(*map(self._of, value.operands))
        match value:
            case ir.RunQuery():
                return self._of_query(value.query, bool(found))
            case ir.Remember():
                self._held[value.variable] |= found
            case ir.Method(receiver=ir.Read(variable=variable)):
                self._held[variable] |= found
            case Apply() if value.owner == SESSION and "variable" in value.method.lower():
                self._held[SESSION] |= found
                return set(self._held[SESSION])
            case Apply() if value.owner in (ir.DYNAMIC, ir.DYNAMIC_IN):
                # Nothing tells which columns it reads.
                return set(_WHOLE)
        return found

    def _of_query(self, query: Query, is_given_one: bool) -> Paths:
        if query not in self._queries:
            self._queries[query] = self._read_by(query)
        found = set(_WHOLE) if is_given_one else self._queries[query]
        is_passing = "@" in query.span.text or any(each.kind == "temporary" for each in query.reads)
        if query.result == "count":
            lasting = {each.name.lower() for each in self._module.catalog.tables.values() if each.kind == "table"}
            if is_passing or not query.writes or any(each.table.lower() not in lasting for each in query.writes):
                self._held[SESSION] |= found and _WHOLE
            return set()
        return found | (self._held[SESSION] if is_passing else set())

    def _read_by(self, query: Query) -> Paths:
        options = self._options
        bodies = (each.body for each in self._module.routines if each.id in query.functions)
        if any(secret_words(word, options) for body in bodies for word in words_of(body)):
            return set(_WHOLE)
        words = {*words_of(query.span), *(column.name for table in query.reads for column in table.columns)}
        if not any(secret_words(word, options) for word in words):
            return set()
        read = parsed(query, self._module.catalog)
        if not read or not read.root or query.result == "count":
            return set(_WHOLE)
        if not any(secrets_read(read, options)):
            return set()
        fields = query.element.fields if query.element else ()
        is_flat = len(list(read.root.find_all(exp.Select, exp.Returning))) == 1
        if not (is_flat and len(fields) == len(list(read.outputs()))):
            return set(_WHOLE)
        return {(at,) for at in range(len(fields)) if any(secrets_read(read, options, [at]))}
