"""Turns what the agent remembers, or what a person edited, into a draft of knowledge."""

from difflib import unified_diff

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from agent.memory import summaries
from core.refusals import Conflict
from core.roles import CURATORS
from knowledge.actions import create_entry
from modules.actions import require_access
from tasks.models import FileVersion, MigrationTask


def promote_memory(task: MigrationTask, *, acting_user: User) -> None:
    if not (found := summaries([task.pk])):
        raise Conflict(_("The task is no longer remembered."))
    _draft(task, f"Names chosen in task {task.pk}", str(found[0]), acting_user)


def promote_edit(version: FileVersion, *, acting_user: User) -> None:
    earlier = version.task.versions.filter(path=version.path, number=version.number - 1).first()
    before, after = (((each and each.content) or "").splitlines() for each in (earlier, version))
    difference = "\n".join(list(unified_diff(before, after, lineterm=""))[2:])
    name = version.path.rpartition("/")[2]
    content = f"A person made this change to {name}:\n\n````diff\n{difference}\n````"
    _draft(version.task, f"An edit to {name[:150]}", content, acting_user)


def _draft(task: MigrationTask, title: str, content: str, user: User) -> None:
    """Scoped to the task's module, whose members alone have seen it."""
    require_access(user, task.module, CURATORS)
    create_entry({"title": title, "content": content, "module": task.module, "status": "draft"}, acting_user=user)
