"""A module in, a Maven project and its manifest out."""

from collections.abc import Mapping
from dataclasses import replace

from engine.errors import InputError
from engine.estate.only import narrowed
from engine.gates.candidate.secrets import secret_warnings
from engine.ir.dependencies import Dependencies
from engine.ir.lowering.module import ModuleLowering
from engine.ir.ordering import is_ordered
from engine.ir.probes import Probes
from engine.ir.review import features_of
from engine.ir.routines import LoweredRoutine, ResultSlot
from engine.java.services import Unwritable
from engine.java.writer import ProjectWriter
from engine.loose.sources import find_loose_sql
from engine.loose.units import LooseUnit, loose_units
from engine.options import Options
from engine.retarget.schema import script_path, target_script
from engine.retarget.units import Retargeting
from engine.sql.module import Module, Routine
from engine.sql.source import Untranslatable
from engine.translation import Binding, BoundResultSet, Manifest, Translation, Unit


def translate(
    module: Module, options: Options, excluded: Mapping[str, str] | None = None, *, probes: Probes | None = None
) -> Translation:
    """`excluded` gives reasons, by unit id, for which a unit is to be left `manual`. The Java is not yet formatted.

    With `probes`, it is a copy that reports what each call reaches, and they are filled with what it can report.
    """
    left_out = dict(excluded or {})
    while True:
        try:
            return _translate(module, options, left_out, probes)
        except Unwritable as fault:
            if fault.routine not in module.routines:
                raise
            left_out[fault.routine.id] = str(fault)
            if probes:
                probes.clear()


def _translate(module: Module, options: Options, excluded: Mapping[str, str], probes: Probes | None) -> Translation:
    lowering = ModuleLowering(module, probes)
    chosen = narrowed(module, options.only, lowering).routines
    lowered: dict[Routine, LoweredRoutine] = {}
    reasons: dict[Routine, str] = {}
    for routine in (each for each in chosen if each.kind != "trigger"):
        outcome = lowering.lower(routine)
        if routine.id in excluded:
            reasons[routine] = excluded[routine.id]
        elif isinstance(outcome, Untranslatable):
            reasons[routine] = str(outcome)
        else:
            lowered[routine] = outcome
    pasted = find_loose_sql(module)
    routine_ids = [routine.id for routine in module.routines]
    loose = loose_units(pasted.statements, lowering.schema, options, excluded, routine_ids)
    _require_tables(module, lowering)
    target = Retargeting(options, lowering) if options.database is not options.dialect else None
    if target:
        loose = _carry_over(target, lowered, reasons, loose)
    _drop_callers_of_the_untranslated(lowered, reasons)
    lowered |= {each.lowered.routine.routine: each.lowered.routine for each in loose if each.lowered}
    if probes:
        statement_ids = {each.lowered.routine.routine: each.id for each in loose if each.lowered}
        for routine, each in lowered.items():
            probes.watch(statement_ids.get(routine, routine.id), each)
    if target:
        for each in lowered.values():
            target.apply(each)
    writer = ProjectWriter(list(lowered.values()), options)
    dependencies = Dependencies(module)
    needs = {routine: dependencies.of(each) for routine, each in lowered.items()}
    units = [_unit(routine, reasons.get(routine)) for routine in chosen]
    units += [_statement_unit(each, writer) for each in loose]
    sources = [*chosen, *(each.lowered.routine.routine if each.lowered else None for each in loose)]
    for unit, source in zip(units, sources, strict=True):
        if source and source in lowered:
            _describe(unit, lowered[source], writer)
            reached = (source, *writer.graph.reachable(source))
            unit.depends_on = sorted({each.name for caller in reached for each in needs[caller]})
            if target:
                needed = (each for caller in reached for each in needs[caller])
                unit.findings += dict.fromkeys(target.lacking(source, needed, [lowered[each] for each in reached]))
        if source and unit.kind in ("procedure", "function"):
            columns = lowered[source].results.set_columns() if source in lowered else []
            unit.findings += secret_warnings(module, options, unit, columns)
    kept = {each.id for each in (*dependencies.of_schema(), *(each for found in needs.values() for each in found))}
    manifest = Manifest(units=units, kept=sorted(kept), findings=pasted.findings)
    files = writer.files(lowering.schema.catalog, lowering.temporary_names())
    if target:
        manifest.findings = [*manifest.findings, *target.module_findings()]
        files[script_path(options)] = target_script(module, options)
    return Translation(manifest=manifest, files=files)


def _carry_over(
    target: Retargeting, lowered: dict[Routine, LoweredRoutine], reasons: dict[Routine, str], loose: list[LooseUnit]
) -> list[LooseUnit]:
    """A unit with a statement that has no form on the target is not translated."""
    for routine, each in list(lowered.items()):
        if problem := target.carry(each):
            reasons[routine] = str(problem)
            del lowered[routine]
    problems = [target.carry(each.lowered.routine) if each.lowered else None for each in loose]
    pairs = zip(loose, problems, strict=True)
    return [replace(each, lowered=None, reason=str(problem)) if problem else each for each, problem in pairs]


def _require_tables(module: Module, lowering: ModuleLowering) -> None:
    if lowering.schema.missing_tables and not module.catalog.tables:
        first = next(iter(lowering.schema.missing_tables.values()))
        needed = ", ".join(sorted(lowering.schema.missing_tables))
        raise InputError(
            f"{first}: the scripts define no tables, but the SQL needs {needed}. Add the scripts that create them."
        )


def _drop_callers_of_the_untranslated(lowered: dict[Routine, LoweredRoutine], reasons: dict[Routine, str]) -> None:
    callees = {routine: each.callees() for routine, each in lowered.items()}
    while broken := {r: callee for r in lowered for callee in callees[r] if callee not in lowered}:
        for routine, callee in broken.items():
            reasons[routine] = f"{routine.statement.span}: it calls {callee.name}, which was not translated"
            del lowered[routine]


def _unit(routine: Routine, reason: str | None) -> Unit:
    span = routine.statement.span
    parameters = (
        f"{each.mode.upper()} {each.name or ''} {each.type}".replace("  ", " ") for each in routine.parameters
    )
    return Unit(
        id=routine.id,
        name=routine.name,
        schema_name=routine.schema or None,
        signature=f"{routine.name}({', '.join(parameters)})",
        kind=routine.kind,
        file=span.file.name,
        line=span.line,
        end_line=span.end_line,
        source=span.text,
        reason=reason,
    )


def _statement_unit(loose: LooseUnit, writer: ProjectWriter) -> Unit:
    span = loose.statement.span
    parameters = (f"{each.name} {each.type}" for each in loose.choices if each.role == "parameter")
    unit = Unit(
        id=loose.id,
        name=loose.method,
        signature=f"{loose.method}({', '.join(parameters)})",
        kind="statement",
        file=span.file.name,
        line=span.line,
        end_line=span.end_line,
        source=span.text,
        reason=loose.reason,
        findings=loose.findings,
        literals=[each.reported() for each in loose.choices],
    )
    if lowered := loose.lowered:
        java_class, method = writer.method_of(lowered.routine)
        shape = lowered.returned.shape
        unit.original = lowered.original
        unit.binding = Binding(
            java_class=java_class,
            method=method,
            parameters=lowered.parameters,
            returns=shape is None,
            result_sets=[BoundResultSet(shape=shape, ordered=is_ordered(lowered.routine, ResultSlot(None)))]
            if shape
            else [],
        )
    return unit


def _describe(unit: Unit, lowered: LoweredRoutine, writer: ProjectWriter) -> None:
    queries = lowered.queries()
    unit.binding = unit.binding or writer.binding(lowered)
    unit.statements = writer.statements(lowered)
    unit.features = sorted(features_of(lowered))
    unit.findings = list(dict.fromkeys([*unit.findings, *lowered.findings]))
    unit.calls = [callee.id for callee in lowered.callees()]
    unit.tables_read = sorted({table.name for query in queries for table in query.reads})
    unit.tables_written = sorted({write.table for query in queries for write in query.writes})
    unit.expressions = lowered.expressions
