"""Gives each earlier task the run that its log belongs to, and its files their first version."""

import uuid
from typing import Any

from django.db import migrations


def make_runs(apps: Any, schema_editor: Any) -> None:
    for task in apps.get_model("tasks", "MigrationTask").objects.exclude(status="created").iterator():
        if task.status == "running":
            task.status, task.conclusion = "cancelled", "The command was stopped."
            task.save()
        version = apps.get_model("tasks", "FileVersion")
        versions = version.objects.bulk_create(
            version(task=task, path=file.path, number=1, content=file.content, author="agent", by_person=False)
            for file in task.artifacts.filter(kind="project")
        )
        run = task.runs.create(
            number=1,
            kind="command",
            state="ended",
            attempts=1,
            trace_id=uuid.uuid4().hex,
            outcome=task.status,
            conclusion=task.conclusion,
            finished_at=task.finished_at or task.created_at,
            last_version=versions[-1].pk if versions else None,
        )
        task.log.update(run=run)


class Migration(migrations.Migration):
    dependencies = [("tasks", "0002_service")]
    operations = [migrations.RunPython(make_runs, migrations.RunPython.noop)]
