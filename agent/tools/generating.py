"""The tools that take scripts to Java."""

from itertools import chain

from agent.drafts import adopt, model_gates, rule_made, with_changes
from agent.restating import restated_scripts
from agent.run import Run
from agent.stages import Change, Parsed
from agent.tools.culprits import culprits
from agent.tools.define import PLANNED, OfTask, may_generate, tool
from agent.writing import WRITING, write_changes
from core.chat.models import Purpose
from engine.gates.review import review
from engine.proof.own.database import check_sandbox
from engine.report.verdicts import counted
from engine.sql.reader import read_module
from engine.translation import Translation
from engine.workspace import MANIFEST, UNPROVED
from modules.tables import show_tables
from tasks.files import replace_scripts
from tasks.runs import writing


@tool()
def sql_parse(run: Run, arguments: OfTask) -> str:
    """Read the task's scripts into tables and routines. Call it first. The scripts never change, so once is enough."""
    notes = _restate_tables(run) if run.stages.parsed is None and run.may_ask(Purpose.DDL) else []
    module = run.bench.module
    if own := run.own_server:
        check_sandbox(own, module)
    if run.is_command:
        show_tables(run.task.module, module.catalog.tables.values())
    tables = [table.name for table in module.catalog.tables.values() if table.kind == "table"]
    run.stages.parsed = Parsed(tables=tables, routines=[routine.id for routine in module.routines])
    found = f"{counted(len(tables), 'table')} and {counted(len(module.routines), 'routine')}"
    return " ".join([f"Read {counted(len(module.files), 'script')}, with {found}.", *notes])


def _restate_tables(run: Run) -> list[str]:
    before = run.bench.module
    scripts, failures = restated_scripts(run.assistant, before)
    if scripts != before.files:
        with writing(run.lease):
            replace_scripts(run.task, scripts)
        run.bench.module = read_module(scripts, before.dialect, before.loose)
    stays = "The table stays unread."
    return [run.fall_back(f"restating {at.file}:{at.line}", failure, stays) for at, failure in failures.items()]


@tool(may_generate, PLANNED)
def generate_code(run: Run, arguments: OfTask) -> str:
    """Write the Maven project, without the units that were refused or did not compile. Voids every later result.

    Use it after generate_plan, and when a check says that units must be left out. To mend code, use repair_code.
    """
    stages, request = run.stages, run.request
    if stages.changes:
        return "The code is written already. To change it, call repair_code."
    if request.takes_unproved and stages.unproved_changes:
        adopt(run, stages.unproved_changes)
        stages.unproved_changes = None
        return "Took the model's version, as a person chose."
    is_first = not (stages.manifest or stages.retreats or stages.excluded or request.takes_unproved)
    base = _sound_project(run) if is_first and all(map(run.may_ask, WRITING)) else None
    if run.runs_java and (request.budget or request.cases):
        # The JVM compiles the proof's probed copy on the other core meanwhile.
        run.bench.probed(stages.excluded or {}).warm_up()
    said = len(stages.remarks or ())
    changes = write_changes(run, base) if base else []
    if base and not run.runs_original:
        _keep_beside(run, base, changes)
    adopt(run, changes if run.runs_original else [])
    assert stages.manifest and stages.files is not None
    told = f"Generated {counted(len(stages.files), 'file')}"
    told += f", {len(own)} by the model" if (own := stages.manifest.model_files) else ""
    told += f", leaving out {counted(len(stages.excluded), 'unit')}" if stages.excluded else ""
    told += f", and kept {counted(len(request.edits), 'edited file')}" if request.edits else ""
    return " ".join([f"{told}.", *(each.message for each in (stages.remarks or [])[said:])])


def _keep_beside(run: Run, base: Translation, changes: list[Change]) -> None:
    """Whole, and with its manifest, so that it can be copied over the project."""
    theirs = with_changes(run, base, changes)
    if theirs.manifest.model_files:
        # `procport verify` does not run the gates for a model's code, so their refusals go with it.
        gates = model_gates(run, base, theirs)
        refusals = list(dict.fromkeys(chain(*gates.units.values(), gates.module)))
        theirs.manifest.findings += refusals
        files = {path: text for path, text in theirs.files.items() if path.startswith("src/main/")}
        files[MANIFEST] = theirs.manifest.model_dump_json(indent=2) + "\n"
        run.stages.unproved_files = {UNPROVED + path: text for path, text in files.items()}
        run.stages.unproved_changes = changes
        beside = f"Nothing was run, so the model's version is in {UNPROVED}, unchecked, for a person to choose."
        if refusals:
            beside += f" The gates refuse it: {refusals[0].file}: {refusals[0].message}"
        run.stages.remark("model-unproved", "warning", beside)


def _sound_project(run: Run) -> Translation:
    """The rule-made project is the model's reference and its fallback, so it must first pass by itself."""
    stages, bench = run.stages, run.bench
    while True:
        project, excluded = rule_made(run), stages.excluded or {}
        if not run.request.may_leave_out_units:
            return project
        reasons = review(bench.module, project.manifest, project.files).reasons
        if not reasons and not (compilation := bench.jvm.compile(project.files)).ok:
            reasons = culprits(bench, project.manifest, project.files, compilation, excluded)
        if reasons.keys() <= excluded.keys():
            return project
        stages.exclude(reasons)
