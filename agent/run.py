"""One run of a migration task: the state that the tools share, kept in step with the task's rows."""

from collections.abc import Callable

from django.db import transaction

from agent.loop import Call, Step
from agent.stages import Request, Stages
from agent.workbench import Workbench
from core.text import storable
from engine.proof.prove import Progress
from engine.report.render import render
from engine.sql.module import Module
from tasks.actions import end_task, replace_artifacts, save_snapshot
from tasks.models import Artifact, MigrationTask

Status = MigrationTask.Status
# The fields of Stages that are stored file by file. Each of the others is a snapshot.
ARTIFACTS = {"files": Artifact.Kind.PROJECT, "report_files": Artifact.Kind.REPORT}


class Run:
    """Starts from whatever the task's earlier steps stored."""

    def __init__(
        self,
        task: MigrationTask,
        module: Module | None = None,
        on_step: Callable[[Step], None] | None = None,
        on_progress: Progress | None = None,
    ) -> None:
        self.task = task
        self.request = Request.model_validate(task.options)
        self.bench = Workbench(task, self.request.options, module)
        self.stages = _load_stages(task)
        self.steps = [
            Step(
                row.round,
                Call(row.tool, row.input, row.thought),
                row.observation,
                row.success,
                row.started_at,
                row.duration,
            )
            for row in task.log.all()
        ]
        self._on_step = on_step
        self.on_progress = on_progress
        self._stored = dict(self.stages)
        self._ending: tuple[Status, str] | None = None

    @property
    def ended(self) -> bool:
        return self.task.status != Status.RUNNING

    def end(self, status: Status, conclusion: str) -> None:
        """Takes effect when the step is stored."""
        self._ending = status, conclusion
        report = self.stages.report
        if status != Status.COMPLETED and report and report.status == "completed":
            self.stages.report = report.model_copy(update={"status": "needs_review", "review_reasons": [conclusion]})
            self.stages.report_files = render(self.stages.report)

    def note_fault(self, cause: str) -> None:
        self.stages.fault = self.stages.fault or cause
        self.stages.void_report()

    def give_up(self, cause: str) -> None:
        self.end(Status.NEEDS_REVIEW, cause)
        self.save()

    def record(self, step: Step) -> None:
        with transaction.atomic():
            self.task.log.create(
                round=step.round,
                thought=storable(step.call.thought),
                tool=storable(step.call.tool),
                input=storable(step.call.arguments),
                observation=storable(step.observation),
                success=step.success,
                started_at=step.started_at,
                duration=step.duration,
            )
            if step.success:
                self.task.stage = step.call.tool
                self.task.save(update_fields=["stage"])
            self.save()
        self.steps.append(step)
        if self._on_step:
            self._on_step(step)

    @transaction.atomic
    def save(self) -> None:
        for name, value in self.stages:
            if value is self._stored[name]:
                continue
            if name in ARTIFACTS:
                replace_artifacts(self.task, ARTIFACTS[name], value or {})
            else:
                save_snapshot(self.task, name, self.stages.model_dump(mode="json", include={name})[name])
        self._stored = dict(self.stages)
        if self._ending:
            end_task(self.task, *self._ending)


def _load_stages(task: MigrationTask) -> Stages:
    values = dict(task.snapshots.values_list("stage", "data"))
    for name, kind in ARTIFACTS.items():
        values[name] = dict(task.artifacts.filter(kind=kind).values_list("path", "content")) or None
    return Stages.model_validate(values)
