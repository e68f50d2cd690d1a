"""The first page: verdicts by module."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count
from django.http import HttpRequest

from modules.models import BusinessModule
from tasks.models import MigrationTask, TaskUnit
from tasks.screens.queue import waiting_units

# From the best to the worst, as the bars are drawn.
_CHARTED = [verdict for verdict in reversed(TaskUnit.Verdict) if verdict != TaskUnit.Verdict.KEPT]


def dashboard(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """A unit that several tasks hold counts once, with the verdict of the newest, if that still holds."""
    tasks = MigrationTask.objects.visible_to(request.user)
    units = TaskUnit.objects.filter(task__in=tasks, verdict__in=_CHARTED)
    newest = units.order_by("task__module", "key", "-task_id").distinct("task__module", "key")
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    judged = list(newest.values_list("task__module", "verdict", "judged_hash", "code_hash"))
    for module_id, verdict, judged_hash, code_hash in judged:
        if judged_hash and judged_hash == code_hash:
            counts[module_id][verdict] += 1
    modules = BusinessModule.objects.filter(pk__in=counts).order_by("code")
    by_status = dict(tasks.values_list("status").annotate(Count("pk")))
    total = sum(counts.values(), Counter[str]())
    return context | {
        "is_fullwidth": "1",
        "bars": [(module, counts[module.pk].total(), _parts(counts[module.pk])) for module in modules],
        "legend": _parts(total),
        "unit_count": len(judged),
        "verified_count": total[TaskUnit.Verdict.VERIFIED],
        "waiting_count": waiting_units(TaskUnit.objects.filter(task__in=tasks)).count(),
        "active_count": by_status.get("queued", 0) + by_status.get("running", 0),
        "accepted_count": by_status.get("completed", 0) + by_status.get("approved", 0),
        "tasks": tasks.select_related("module").defer("options", "risks").order_by("-pk")[:8],
    }


def _parts(counts: Counter[str]) -> list[tuple[TaskUnit.Verdict, int]]:
    return [(verdict, counts[verdict]) for verdict in _CHARTED if counts[verdict]]
