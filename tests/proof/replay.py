"""Runs given cases on the original and on the Java, in one sandbox. It finds no cases and measures no coverage."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext

from engine.loose.sources import without_loose_sql
from engine.proof.basis import Basis
from engine.proof.calls import resolve_cases
from engine.proof.cases import Case
from engine.proof.database import as_tool_error
from engine.proof.java_side import Answer, JavaSide
from engine.proof.prove import UNBUILT, undroppable
from engine.proof.results import Proof, UnitProof
from engine.proof.sandbox import Sandbox
from engine.proof.trials import CASE_SECONDS, Referee, run_java
from engine.sql.module import Module
from engine.toolchain.jvm import Jvm
from engine.toolchain.servers import Server
from engine.translation import Manifest
from tests.warm import warm_server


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
    calls = resolve_cases(cases, module, manifest)
    with (
        as_tool_error(),
        nullcontext(server) if server else warm_server(module.dialect) as running,
        Sandbox(running, without_loose_sql(module)) as sandbox,
    ):
        proof = Proof(findings=sandbox.loader.findings(), server=sandbox.database.version())
        referee = Referee(sandbox, Basis(module, manifest), seconds)
        trials = [referee.record(call) for call in calls]
        answers: list[Answer | str | None] = [UNBUILT if trial.is_ready else None for trial in trials]
        if any(answers) and jvm.compile(files).ok:
            proof.findings += undroppable(sandbox.keep_only(manifest.kept))
            java = JavaSide(jvm, files, sandbox.database, seconds)
            answers = [run_java(trial, sandbox, java) if trial.is_ready else None for trial in trials]
        results = list(map(referee.judge, trials, answers))
    broken = referee.broken
    proof.units = {unit.id: UnitProof(source_broken=broken[unit.id]) for unit in manifest.units if unit.id in broken}
    for trial, result in zip(trials, results, strict=True):
        unit = proof.units.setdefault(trial.call.unit.id, UnitProof())
        unit.cases.append(result)
        unit.source_broken = unit.source_broken or trial.broken
    return proof
