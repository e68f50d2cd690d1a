"""The tools that report on a task and end it."""

from pydantic import Field

from agent.loop import Arguments, Refusal
from agent.run import Run, Status
from agent.tools.define import COMPILED, PROVED, REPORTED, REVIEWED, tool
from engine.findings import Finding
from engine.java import junit
from engine.report.build import build_report
from engine.report.render import render
from engine.report.verdicts import counted


class ReviewRequest(Arguments):
    reason: str = Field(min_length=1, description="What a person needs to look at, and why.")


def acceptable(run: Run) -> None:
    stages = run.stages
    assert stages.report
    if reasons := [stages.fault] if stages.fault else stages.report.review_reasons:
        raise Refusal(f"the task cannot be accepted. {' '.join(reasons)} Call request_human_review.")
    if run.request.verify:
        PROVED(run)


@tool(REVIEWED, COMPILED)
def generate_report(run: Run, arguments: Arguments) -> str:
    """Give each unit its verdict, and write the reports. Any later check voids them."""
    stages, request = run.stages, run.request
    assert stages.manifest and stages.files is not None and stages.gates and stages.compilation
    manifest = stages.manifest.model_copy(deep=bool(request.rejections))
    if stages.fault:
        manifest.findings = [
            *manifest.findings,
            Finding(code="internal-fault", severity="review", message=stages.fault),
        ]
    units = {unit.id: unit for unit in manifest.units}
    for rejection in request.rejections:
        units.get(rejection.unit, manifest).findings.append(
            Finding(code="rejected", severity="review", message=str(rejection))
        )
    report = build_report(
        run.bench.module,
        request.options,
        manifest,
        stages.files,
        stages.gates,
        stages.compilation,
        stages.proof,
        verify=request.verify,
        cases=request.cases,
        edited=request.edited,
    )
    if request.generate and stages.proof:
        proved = run.bench.module, request.options, stages.manifest, stages.files, stages.proof
        stages.test_files = junit.test_files(*proved, with_user_values=request.export_user_values)
    stages.report, stages.report_files = report, render(report)
    return f"Reported on {counted(len(report.units), 'unit')}."


@tool(REVIEWED, COMPILED, REPORTED, acceptable)
def finish_migration(run: Run, arguments: Arguments) -> str:
    """End the task as completed. Refused unless every result is current and nothing calls for a person."""
    run.end(Status.COMPLETED, f"Every unit is {'verified' if run.request.verify else 'compiled'}.")
    return "The task is completed."


@tool()
def request_human_review(run: Run, arguments: ReviewRequest) -> str:
    """End the task by handing it to a person. Generate the report first where that is possible."""
    run.end(Status.NEEDS_REVIEW, arguments.reason)
    return "The task needs review."
