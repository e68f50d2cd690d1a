"""A task's status. Whoever changes a task, its runs, files or units first locks the task's row."""

from typing import Any

from django.utils.translation import gettext as _

from core.audit import Actor, publish, record
from core.refusals import Conflict
from tasks.models import MigrationTask
from tasks.signals import task_moved

Status = MigrationTask.Status
ACCEPTED = (Status.COMPLETED, Status.APPROVED)


def lock_task(task: MigrationTask) -> None:
    """Also brings `task` up to date."""
    task.refresh_from_db(from_queryset=MigrationTask.with_deleted.select_for_update(no_key=True))
    if task.deleted_at:
        raise Conflict(_("The task was deleted."))


def require_at_rest(task: MigrationTask) -> None:
    if task.is_active:
        raise Conflict(_("The task is already queued or running."))


def move(task: MigrationTask, status: Status, *, acting_user: Actor, **about: Any) -> None:
    """The status, its audit row and its event commit together."""
    old, task.status = task.status, status
    task.save(update_fields=["status"])
    announce(task, f"task.{status}", acting_user=acting_user, old={"status": old}, new={"status": status, **about})
    task_moved.send(None, task=task)


def announce(task: MigrationTask, action: str, *, acting_user: Actor, old: dict[str, Any], new: dict[str, Any]) -> None:
    entry = record(action, str(task), acting_user=acting_user, old=old, new=new)
    publish(entry, task=task.pk, module=task.module.code, status=task.status)
