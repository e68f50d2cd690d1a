"""What a curator can promote to knowledge."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from agent.memory import SUMMARY_KEPT, summaries
from agent.models import RememberedTask, ReviewerEdit
from agent.promotion import promote_edit, promote_memory
from core.roles import CURATORS
from core.screens.base import Screen, attempt, user_of
from tasks.models import MigrationTask
from tasks.screens.queue import task_url
from tasks.state import ACCEPTED


class Promoting(Screen):
    readers = CURATORS
    ordering = ("-pk",)
    actions = ("promote",)
    promotion: Callable[..., None]

    @admin.action(description=_("Promote to knowledge, as a draft"))
    def promote(self, request: HttpRequest, chosen: QuerySet[Any]) -> None:
        for row in chosen:
            change = partial(type(self).promotion, row, acting_user=user_of(request))
            attempt(request, change, str(_("It is now a draft in the knowledge base.")))


class MemoryScreen(Promoting):
    promotion = staticmethod(promote_memory)
    list_display = ("name", "module", "remembered", "created_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        tasks = RememberedTask.objects.visible_to(request.user).select_related("module").defer("options", "risks")
        return tasks.filter(status__in=ACCEPTED, finished_at__gt=timezone.now() - SUMMARY_KEPT)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(task_url(self.row(request, object_id).pk))

    @admin.display(description=_("task"))
    def name(self, task: MigrationTask) -> str:
        return f"#{task.pk} {task.title}"

    @admin.display(description=_("memory"))
    def remembered(self, task: MigrationTask) -> str:
        text = "".join(map(str, summaries([task.pk])))
        return format_html('<pre class="pp-plain">{}</pre>', Truncator(text).chars(400)) if text else "–"


class EditScreen(Promoting):
    promotion = staticmethod(promote_edit)
    list_display = ("path", "number", "task", "author", "created_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet[ReviewerEdit]:
        edits = ReviewerEdit.objects.filter(by_person=True, task__in=MigrationTask.objects.visible_to(request.user))
        return edits.select_related("task").defer("content", "task__options", "task__risks")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        edit = self.row(request, object_id)
        query = urlencode({"path": edit.path, "version": edit.number})
        return redirect(f"{reverse('admin:migrationtask_diff', args=[edit.task_id])}?{query}")
