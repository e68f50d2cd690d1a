"""Runs each case on the original and on the Java, and compares."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from engine.errors import ToolError
from engine.findings import Finding
from engine.loose.sources import without_loose_sql
from engine.proof.calls import Call, resolve_cases
from engine.proof.cases import Case
from engine.proof.compare import differences
from engine.proof.database import NotRun, ServerError
from engine.proof.java_side import JavaSide, java_arguments
from engine.proof.original_side import Original, OriginalSide
from engine.proof.results import CaseResult, CaseStatus, Outcome, Proof, UnitProof
from engine.proof.sandbox import Sandbox
from engine.sql.module import Module
from engine.toolchain.jvm import Jvm
from engine.toolchain.servers import Server, sandbox_server
from engine.translation import Manifest

CASE_SECONDS = 20.0


@dataclass
class _Trial:
    """One case on its way through both sides."""

    call: Call
    arguments: list[Any] | None = None
    original: Original | None = None
    java: Outcome | None = None
    broken: str | None = None
    not_run: str | None = None


def replay(
    module: Module,
    manifest: Manifest,
    files: Mapping[str, str],
    cases: Sequence[Case],
    jvm: Jvm,
    *,
    server: Server | None = None,
    seconds: float = CASE_SECONDS,
) -> Proof:
    """Starts a sandbox server unless one is given. `seconds` limits each case on each side."""
    trials = [_Trial(call) for call in resolve_cases(cases, module, manifest)]
    try:
        with (
            nullcontext(server) if server else sandbox_server(module.dialect) as running,
            Sandbox(running, without_loose_sql(module)) as sandbox,
        ):
            broken = sandbox.loader.broken_routines()
            proof = Proof(findings=sandbox.loader.findings(), server=sandbox.database.version())
            original = OriginalSide(sandbox, seconds)
            for trial in trials:
                trial.broken = broken.get(trial.call.unit.id)
                if not trial.broken:
                    _run_original(trial, sandbox, original)
            if ready := [trial for trial in trials if trial.arguments is not None and trial.original]:
                proof.findings += _undroppable(sandbox.keep_only(manifest.kept))
                compiles = jvm.compile(files).ok
                java = JavaSide(jvm, files, sandbox.database, seconds)
                for trial in ready:
                    if compiles:
                        _run_java(trial, sandbox, java)
                    else:
                        trial.not_run = "The project does not compile."
    except ServerError as error:
        raise ToolError(f"The sandbox database could not be set up: {error}") from None
    proof.units = {unit.id: UnitProof(source_broken=broken[unit.id]) for unit in manifest.units if unit.id in broken}
    for trial in trials:
        unit = proof.units.setdefault(trial.call.unit.id, UnitProof())
        unit.cases.append(_judge(trial))
        unit.source_broken = unit.source_broken or trial.broken
    return proof


def _run_original(trial: _Trial, sandbox: Sandbox, side: OriginalSide) -> None:
    call, binding = trial.call, trial.call.unit.binding
    try:
        if call.routine and call.routine.problem:
            raise NotRun(f"Its parameters could not be read: {call.routine.problem.reason}")
        trial.original = side.run(call)
        trial.broken = trial.original.broken
        if not binding:
            raise NotRun("It has no Java.")
        try:
            trial.arguments = java_arguments(sandbox.database, call, binding)
        finally:
            if len(call.args) < len(binding.parameters):
                # A default may have drawn on a sequence.
                sandbox.observe(dict)
    except NotRun as error:
        trial.not_run = str(error)


def _run_java(trial: _Trial, sandbox: Sandbox, side: JavaSide) -> None:
    binding, arguments = trial.call.unit.binding, trial.arguments
    assert binding and arguments is not None
    try:
        trial.java = sandbox.observe(lambda: side.run(trial.call, binding, arguments))
    except NotRun as error:
        trial.not_run = str(error)


def _judge(trial: _Trial) -> CaseResult:
    java, original = trial.java, trial.original
    # On the same rows the server words a broken constraint the same, and only its words tell which one broke.
    names_constraint = bool(java and java.pop("from_server", False) and java["error"]["sqlstate"].startswith("23"))
    status: CaseStatus
    if trial.broken:
        status, found = "source_broken", [trial.broken]
    elif java is None or original is None:
        status, found = "not_run", [trial.not_run or ""]
    else:
        found = differences(original.outcome, java, exact_wording=original.own_wording or names_constraint)
        status = "differs" if found else "agrees"
    case, source = trial.call.case, original.outcome if original else None
    return CaseResult(name=case.name, args=case.args, status=status, source=source, java=java, differences=found)


def _undroppable(routines: Mapping[str, str]) -> list[Finding]:
    message = "The schema needs {}, so it stayed in the database while the Java ran, and must stay in yours."
    return [Finding(code="routine-kept", severity="warning", message=message.format(name)) for name in routines]
