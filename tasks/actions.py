"""The changes that can be made to a migration task."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.text import storable
from engine.sql.source import SourceFile
from modules.models import BusinessModule
from tasks.models import Artifact, MigrationTask, TaskSource

Status = MigrationTask.Status


@transaction.atomic
def create_task(
    module: BusinessModule, options: dict[str, Any], scripts: Sequence[SourceFile], loose: SourceFile | None
) -> MigrationTask:
    task = MigrationTask.objects.create(module=module, options=storable(options))
    files = [(TaskSource.Role.SCRIPT, script) for script in scripts]
    files += [(TaskSource.Role.STATEMENTS, loose)] if loose else []
    for role, file in files:
        content = file.text.encode(errors="surrogatepass")
        task.sources.create(role=role, name=storable(file.name), encoding=file.encoding, content=content)
    return task


def start_task(task: MigrationTask) -> None:
    _move(task, Status.CREATED, status=Status.RUNNING)


def end_task(task: MigrationTask, status: Status, conclusion: str) -> None:
    _move(task, Status.RUNNING, status=status, conclusion=storable(conclusion), finished_at=timezone.now())


def save_snapshot(task: MigrationTask, stage: str, data: Any) -> None:
    """Keep a stage's result. None drops one that no longer holds."""
    if data is None:
        task.snapshots.filter(stage=stage).delete()
    else:
        task.snapshots.update_or_create(stage=stage, defaults={"data": storable(data)})


@transaction.atomic
def replace_artifacts(task: MigrationTask, kind: Artifact.Kind, files: Mapping[str, str]) -> None:
    task.artifacts.filter(kind=kind).delete()
    Artifact.objects.bulk_create(
        Artifact(task=task, kind=kind, path=storable(path), content=storable(text)) for path, text in files.items()
    )


def _move(task: MigrationTask, expected: Status, **changes: Any) -> None:
    """Change the task only if it still has the expected status, so that the first to end it decides."""
    MigrationTask.objects.filter(pk=task.pk, status=expected).update(**changes)
    task.refresh_from_db()
