"""The tools that judge the Java: gates, compiler and proof."""

from agent.loop import Arguments, Refusal
from agent.proving import prove_task
from agent.run import Run
from agent.tools.culprits import culprits
from agent.tools.define import COMPILED, GENERATED, PARSED, REVIEWED, tool
from engine.gates.review import review
from engine.proof.calls import resolve_cases
from engine.report.verdicts import counted, listed


def builds(run: Run) -> None:
    if not (run.stages.compilation and run.stages.compilation.ok):
        raise Refusal("the project does not compile, so it cannot run.")


def may_verify(run: Run) -> None:
    if not run.request.verify:
        raise Refusal("this task was asked not to run anything against the original.")


@tool(PARSED, GENERATED)
def review_code(run: Run, arguments: Arguments) -> str:
    """Run the static gates. Generated units that they refuse are set aside, and the code must be generated again."""
    stages = run.stages
    assert stages.manifest and stages.files is not None
    resolve_cases(run.request.cases, run.bench.module, stages.manifest)
    if run.request.verify:
        # The input is now known to be sound, and the servers can start while the Java compiles.
        run.bench.sandboxes()
    stages.gates = gates = review(run.bench.module, stages.manifest, stages.files)
    stages.void_report()
    if gates.passed:
        return "The code passed the gates."
    _set_aside(run, gates.reasons)
    return f"The gates refused {listed([*gates.units, *(finding.file or 'the project' for finding in gates.module)])}."


@tool(GENERATED)
def compile_java(run: Run, arguments: Arguments) -> str:
    """Compile the Java and load the mappers. Generated units with errors are set aside, as by review_code."""
    stages = run.stages
    assert stages.manifest and stages.files is not None
    compilation = run.bench.jvm.compile(stages.files)
    blamed = {}
    if run.request.may_leave_out_units and not compilation.ok:
        blamed = culprits(run.bench, stages.manifest, stages.files, compilation, stages.excluded or {})
    stages.compilation = compilation
    stages.void_report()
    if compilation.ok:
        return "The Java compiled and the mappers loaded."
    _set_aside(run, blamed)
    return f"The project has {counted(len(compilation.errors), 'compile error')}" + (
        f", from {listed(list(blamed))}." if blamed else "."
    )


@tool(may_verify, REVIEWED, COMPILED, builds)
def verify_behavior(run: Run, arguments: Arguments) -> str:
    """Find cases, run them and the supplied ones on the original and on the Java, compare, and measure coverage."""
    stages = run.stages
    proof, stages.generated = prove_task(run)
    stages.proof = proof
    stages.void_report()
    if not (results := [case for unit in proof.units.values() for case in unit.cases]):
        return "There are no cases to run."
    return f"{sum(case.agrees for case in results)} of {counted(len(results), 'case')} agreed on {proof.server}."


def _set_aside(run: Run, reasons: dict[str, str]) -> None:
    if run.request.may_leave_out_units and reasons.keys() - (run.stages.excluded or {}).keys():
        run.stages.exclude(reasons)
