"""Lowers a module's routines, each once, and a callee before its caller needs it."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from engine.graphs import reached
from engine.ir.dependencies import Dependencies
from engine.ir.lowering.mysql_sql_mode import carry_sql_mode
from engine.ir.lowering.mysql_strictness import naming
from engine.ir.lowering.oracle.program import Program
from engine.ir.lowering.oracle.routine import lower_subprogram
from engine.ir.lowering.routine import lower_routine
from engine.ir.lowering.row_source import is_row
from engine.ir.lowering.schema import Schema
from engine.ir.lowering.survey import Survey
from engine.ir.lowering.tsql.callers import Callers
from engine.ir.lowering.tsql.routine import assumed_results, lower_tsql_routine
from engine.ir.lowering.tsql.survey import TsqlSurvey
from engine.ir.lowering.width import require_width
from engine.ir.probes import Probes
from engine.ir.routines import LoweredRoutine, Results, ResultSlot
from engine.ir.shapes import same_java
from engine.ir.statements import Assign, walk
from engine.ir.words import words_of
from engine.options import Dialect
from engine.sql import statement_tree as tree
from engine.sql.catalog import Table
from engine.sql.module import Module, Routine
from engine.sql.oracle.scopes import Subprogram
from engine.sql.source import Span, Untranslatable, own_fault
from engine.sql.types import Kind, array_of
from engine.sql.wide_marks import with_likely_cause


class ModuleLowering:
    def __init__(self, module: Module, probes: Probes | None = None) -> None:
        self.module = module
        self.probes = probes
        self.schema = Schema(module)
        self._is_tsql = module.dialect is Dialect.TSQL
        self._surveys: dict[Routine, Survey | Untranslatable] = {}
        self._lowered: dict[Routine, LoweredRoutine | Untranslatable] = {}
        # For each routine under way, what a recursive call took its result to be.
        self._under_way: dict[Routine, Results | None] = {}
        self._temporary_tables: dict[str, Table] = {}
        self._mark_no_data_watchers()

    def survey(self, routine: Routine) -> Survey:
        if routine not in self._surveys:
            try:
                self._surveys[routine] = (TsqlSurvey if self._is_tsql else Survey)(routine, self.schema)
            except Untranslatable as problem:
                self._surveys[routine] = problem
            except RecursionError:
                self._surveys[routine] = Untranslatable(routine.statement.span, "it is nested too deeply")
        found = self._surveys[routine]
        if isinstance(found, Untranslatable):
            raise found
        return found

    def lower(self, routine: Routine) -> LoweredRoutine | Untranslatable:
        if not self._under_way:
            # Lowered from inside its callee, for the sake of its table, a caller would take the call for recursion.
            for name, creators in self._table_creators.items():
                if routine in self._mentions.get(name.lower(), ()):
                    for creator in (each for each in creators if each in self._reaching(routine)):
                        self._lower(creator)
        return self._lower(routine)

    def _lower(self, routine: Routine) -> LoweredRoutine | Untranslatable:
        if routine not in self._lowered:
            self._under_way[routine] = None
            try:
                if self.probes:
                    self.probes.survey(routine.id, self.survey(routine).walk())
                lowered = self._lowered[routine] = self._by_dialect(routine)
                require_width(lowered)
                if self.module.dialect is not Dialect.POSTGRES and lowered.rows_sent_whole():
                    raise Untranslatable(routine.statement.span, "it uses a whole row where one value is needed")
                assumed = self._under_way[routine]
                if assumed and not same_java(assumed.type, lowered.results.type):
                    raise Untranslatable(routine.statement.span, "it calls itself and also sends result sets")
                if self.module.dialect is Dialect.MYSQL:
                    self._finish_mysql(lowered)
            except Untranslatable as problem:
                self._lowered[routine] = with_likely_cause(
                    problem, routine.body or routine.statement.span, self.module.dialect
                )
            except RecursionError:
                self._lowered[routine] = Untranslatable(routine.statement.span, "it is nested too deeply")
            except Exception as fault:
                # A fault of ours in one routine must not cost the user the others.
                self._lowered[routine] = own_fault(routine.statement.span, fault)
            finally:
                del self._under_way[routine]
        return self._lowered[routine]

    def _by_dialect(self, routine: Routine) -> LoweredRoutine:
        if isinstance(routine, Subprogram):
            return lower_subprogram(self, routine)
        return (lower_tsql_routine if self._is_tsql else lower_routine)(self, routine)

    def _finish_mysql(self, lowered: LoweredRoutine) -> None:
        routine = lowered.routine
        carry_sql_mode(lowered)
        if any(survey.reads_messages for survey in self._with_callers(routine)):
            for each in walk(lowered.body):
                if isinstance(each, Assign) and each.variable.role != "helper":
                    each.value = naming(each.value, each.variable.name)
        if self._under_way[routine]:
            message = (
                "It calls itself. MySQL fails such a call in a function, and in a procedure beyond"
                " max_sp_recursion_depth, which is 0 by default. The Java has no such limit."
            )
            lowered.findings.append(routine.statement.span.finding("recursion", "review", message))

    def _with_callers(self, routine: Routine) -> list[Survey]:
        return list(self._readable({routine, *self._reaching(routine)}))

    def runs_under_handler(self, routine: Routine) -> bool:
        return any("HANDLER" in survey.words for survey in self._with_callers(routine))

    def writes(self, routine: Routine) -> bool:
        """Whether a routine that has been lowered may change a table."""
        lowered = self._lowered.get(routine)
        if not isinstance(lowered, LoweredRoutine):
            return False
        return any(query.writes for query in lowered.queries()) or bool(self.survey(routine).calls)

    @cached_property
    def plsql(self) -> Program:
        return Program(self.schema)

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.module)

    @cached_property
    def stacks_conditions(self) -> bool:
        """Whether GET DIAGNOSTICS may find the two conditions that a RESIGNAL with a SQLSTATE leaves."""
        return any(
            any("DIAGNOSTICS" in each.words for each in self._with_callers(survey.routine))
            for survey in self._readable()
            if any(isinstance(each, tree.Signal) and each.again and each.condition for each in survey.walk())
        )

    def results_of(self, routine: Routine, call: Span) -> Results:
        if routine in self._under_way:
            assumed = self._under_way[routine] = self._declared_results(routine)
            return assumed
        lowered = self.lower(routine)
        if isinstance(lowered, Untranslatable):
            raise Untranslatable(call, f"it calls {routine.name}, which was not translated")
        return lowered.results

    def is_translated(self, routine: Routine) -> bool:
        return routine not in self._under_way and isinstance(self.lower(routine), LoweredRoutine)

    @cached_property
    def callers(self) -> Callers:
        """Of T-SQL's procedures."""
        return Callers(self._readable(), self.schema)

    def _declared_results(self, routine: Routine) -> Results:
        if self._is_tsql and routine.kind == "procedure":
            return assumed_results(self, routine)
        if routine.returns_set:
            return Results(array_of(self.schema.result_of(routine)), sets=(ResultSlot(None),))
        row = self.schema.output_row(routine)
        if row.fields:
            return Results(row, out_names=tuple(each.name for each in row.fields))
        type_ = self.schema.declared(routine.returns)
        return Results(type_, is_value=type_.kind is not Kind.VOID and not is_row(type_))

    def _readable(self, among: Iterable[Routine] | None = None) -> Iterator[Survey]:
        for routine in self.module.routines if among is None else among:
            if routine.kind != "trigger":
                try:
                    yield self.survey(routine)
                except Untranslatable:
                    continue

    def remember_temporary_table(self, name: str, table: Table) -> None:
        self._temporary_tables.setdefault(name, table)

    def temporary_names(self) -> list[str]:
        tables = self._temporary_tables.values()
        return [name for table in tables for name in (table.name, *(column.name for column in table.columns))]

    def temporary_table(self, name: str) -> Table | None:
        """A table that another routine creates for this one."""
        for creator in self._table_creators.get(name, ()):
            if name not in self._temporary_tables and creator not in self._under_way:
                self.lower(creator)
        return self._temporary_tables.get(name)

    @cached_property
    def _table_creators(self) -> dict[str, list[Routine]]:
        creators: dict[str, list[Routine]] = {}
        for survey in self._readable():
            for name in survey.created_tables():
                creators.setdefault(self.schema.catalog.fold(name), []).append(survey.routine)
        return creators

    @cached_property
    def _mentions(self) -> dict[str, set[Routine]]:
        """The routines whose text holds each word or user variable."""
        mentions: dict[str, set[Routine]] = {}
        for routine in self.module.routines:
            for word in words_of(routine.body):
                mentions.setdefault(word, set()).add(routine)
        return mentions

    def is_called(self, routine: Routine) -> bool:
        return bool(self._mentions.get(routine.name.lower()))

    def others_mention(self, routine: Routine, user_variable: str) -> bool:
        """Whether something that runs during this routine may give the variable another type."""
        others = self._mentions.get(f"@{user_variable}", set()) - {routine}
        return any(other.kind == "trigger" or routine in self._reaching(other) for other in others)

    def _reaching(self, routine: Routine) -> set[Routine]:
        def callers(callee: Routine) -> Iterable[Routine]:
            return self._mentions.get(callee.name.lower(), ())

        return set(reached(callers(routine), callers))

    def may_run_out_of_rows(self, routine: Routine) -> bool:
        """Whether a call of it can fail with NOT FOUND."""
        return any(each is routine or routine in self._reaching(each) for each in self._not_found_raisers)

    @cached_property
    def database_may_run_out_of_rows(self) -> bool:
        """Whether a trigger, or a function that a query calls, can fail a statement with NOT FOUND."""
        triggers = [each for each in self.module.routines if each.kind == "trigger"]
        raisers = self._not_found_raisers
        return any(map(_may_raise_not_found, triggers)) or any(
            caller.kind != "procedure" for each in raisers for caller in (each, *self._reaching(each))
        )

    @cached_property
    def _not_found_raisers(self) -> list[Routine]:
        def raises(survey: Survey) -> bool:
            statements = list(survey.walk())
            signals = (each.condition for each in statements if isinstance(each, tree.Signal) and each.condition)
            fetches = any(isinstance(each, tree.Fetch) for each in statements)
            return (fetches and not survey.watches_no_data) or any(each.value[:2] == "02" for each in signals)

        return [survey.routine for survey in self._readable() if raises(survey)]

    def _mark_no_data_watchers(self) -> None:
        """A procedure reports a last empty SELECT INTO only if some caller has a handler for it."""
        if self.module.dialect is not Dialect.MYSQL:
            return
        pending = [survey for survey in self._readable() if survey.watches_no_data]
        by_name = {survey.routine.name.lower(): survey for survey in self._readable()}
        while pending:
            for name in pending.pop().calls:
                callee = by_name.get(name[-1].lower())
                if callee and "no data" not in callee.statuses:
                    callee.statuses.add("no data")
                    pending.append(callee)


def _may_raise_not_found(trigger: Routine) -> bool:
    """Read from its words, since a trigger is not parsed."""
    words = words_of(trigger.body)
    return ("fetch" in words and "handler" not in words) or ("signal" in words and "02000" in words)
