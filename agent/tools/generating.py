"""The tools that take scripts to Java."""

from agent.loop import Arguments
from agent.run import Run
from agent.stages import Parsed, UnitPlan
from agent.tools.define import PARSED, PLANNED, may_generate, tool
from engine.errors import InputError
from engine.proof.calls import resolve_cases
from engine.report.verdicts import counted, listed
from engine.translation import Manifest, Unit
from modules.tables import show_tables
from tasks.request import Rejection

CAUSES_SHOWN = 5


@tool()
def sql_parse(run: Run, arguments: Arguments) -> str:
    """Read the task's scripts into tables and routines. Call it first."""
    module = run.bench.module
    if run.is_command:
        show_tables(run.task.module, module.catalog.tables.values())
    tables = [table.name for table in module.catalog.tables.values() if table.kind == "table"]
    run.stages.parsed = Parsed(tables=tables, routines=[routine.id for routine in module.routines])
    found = f"{counted(len(tables), 'table')} and {counted(len(module.routines), 'routine')}"
    return f"Read {counted(len(module.files), 'script')}, with {found}."


@tool(may_generate, PARSED)
def generate_plan(run: Run, arguments: Arguments) -> str:
    """Settle each unit's method, inputs, outputs and risks."""
    manifest = run.bench.translation(run.stages.excluded).manifest
    _require_units(run, manifest)
    resolve_cases(run.request.cases, run.bench.module, manifest)
    run.stages.plan = [_plan(unit, run.request.rejections) for unit in manifest.units]
    methods = sum(unit.binding is not None for unit in manifest.units)
    return f"Planned {counted(methods, 'method')} for {counted(len(manifest.units), 'unit')}."


@tool(may_generate, PLANNED)
def generate_code(run: Run, arguments: Arguments) -> str:
    """Write the Maven project, without the units that were refused or did not compile. Voids every later result."""
    stages = run.stages
    translation = run.bench.translation(stages.excluded)
    if run.request.verify and (run.request.budget or run.request.cases):
        # The proof's second JVM compiles on the other core meanwhile.
        run.bench.probed(stages.excluded or {}).warm_up()
    files = run.bench.jvm.format(translation.files) | run.request.edits
    stages.void_code()
    stages.manifest, stages.files = translation.manifest, files
    left_out = f", leaving out {counted(len(stages.excluded), 'unit')}" if stages.excluded else ""
    kept = f", and kept {counted(len(edits), 'edited file')}" if (edits := run.request.edits) else ""
    return f"Generated {counted(len(files), 'file')}{left_out}{kept}."


def _require_units(run: Run, manifest: Manifest) -> None:
    if manifest.units:
        return
    module = run.bench.module
    names = listed([file.name for file in (*module.files, module.loose) if file])
    causes = [f"{names}: there is no routine or loose statement to migrate."]
    for finding in [each for each in (*module.findings, *manifest.findings) if each.severity != "info"][:CAUSES_SHOWN]:
        causes.append(f"  {finding.file}:{finding.line}: {finding.message}")
    raise InputError("\n".join(causes))


def _plan(unit: Unit, rejections: list[Rejection]) -> UnitPlan:
    method, inputs, outputs = None, [], []
    if binding := unit.binding:
        method = f"{binding.java_class}.{binding.method}"
        inputs = [f"{parameter.name} {parameter.sql_type}" for parameter in binding.parameters]
        outputs = ["return value"] if binding.returns else []
        outputs += [*binding.out, *(result_set.accessor or result_set.shape for result_set in binding.result_sets)]
    risks = [unit.reason] if unit.reason else []
    risks += [finding.message for finding in unit.findings if finding.severity != "info"]
    risks += [str(rejection) for rejection in rejections if rejection.unit in (unit.id, "")]
    return UnitPlan(
        id=unit.id, kind=unit.kind, method=method, inputs=inputs, outputs=outputs, features=unit.features, risks=risks
    )
