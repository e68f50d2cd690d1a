"""A module in, a Maven project and its manifest out."""

from collections.abc import Mapping

from engine.errors import InputError
from engine.findings import Finding
from engine.ir.dependencies import Dependencies
from engine.ir.lowering.module import ModuleLowering
from engine.ir.review import review_notes
from engine.ir.routines import LoweredRoutine
from engine.java.writer import ProjectWriter
from engine.options import Options
from engine.sql.module import Module, Routine
from engine.sql.source import Untranslatable
from engine.translation import Manifest, Translation, Unit


def translate(module: Module, options: Options, excluded: Mapping[str, str] | None = None) -> Translation:
    """`excluded` gives reasons, by unit id, for which a unit is to be left `manual`. The Java is not yet formatted."""
    lowering = ModuleLowering(module)
    lowered: dict[Routine, LoweredRoutine] = {}
    reasons: dict[Routine, str] = {}
    for routine in (each for each in module.routines if each.kind != "trigger"):
        outcome = lowering.lower(routine)
        if excluded and routine.id in excluded:
            reasons[routine] = excluded[routine.id]
        elif isinstance(outcome, Untranslatable):
            reasons[routine] = str(outcome)
        else:
            lowered[routine] = outcome
    _require_tables(module, lowering)
    _drop_callers_of_the_untranslated(lowered, reasons)
    writer = ProjectWriter(list(lowered.values()), options)
    dependencies = Dependencies(module)
    needs = {routine: dependencies.of(each) for routine, each in lowered.items()}
    units = [_unit(routine, reasons.get(routine)) for routine in module.routines]
    for unit, routine in zip(units, module.routines, strict=True):
        if routine in lowered:
            _describe(unit, lowered[routine], writer, options)
            reached = (routine, *writer.graph.reachable(routine))
            unit.depends_on = sorted({each.name for caller in reached for each in needs[caller]})
    kept = {each.id for each in (*dependencies.of_schema(), *(each for found in needs.values() for each in found))}
    manifest = Manifest(units=units, kept=sorted(kept), findings=list[Finding](module.findings))
    return Translation(manifest=manifest, files=writer.files(lowering.schema.catalog, lowering.temporary_names()))


def _require_tables(module: Module, lowering: ModuleLowering) -> None:
    if lowering.schema.missing_tables and not module.catalog.tables:
        first = next(iter(lowering.schema.missing_tables.values()))
        raise InputError(
            f"{first}: the scripts define no tables, but the SQL needs {', '.join(sorted(lowering.schema.missing_tables))}."
            " Add the scripts that create them."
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


def _describe(unit: Unit, lowered: LoweredRoutine, writer: ProjectWriter, options: Options) -> None:
    queries = lowered.queries()
    features, findings = review_notes(lowered, options)
    unit.binding = writer.binding(lowered)
    unit.statements = writer.statements(lowered)
    unit.features = sorted(features)
    unit.findings = findings
    unit.calls = [callee.id for callee in lowered.callees()]
    unit.tables_read = sorted({table.name for query in queries for table in query.reads})
    unit.tables_written = sorted({write.table for query in queries for write in query.writes})
    unit.expressions = lowered.expressions
