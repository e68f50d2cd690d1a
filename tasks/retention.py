"""Moves old logs to a file, and removes what was deleted long ago."""

import gzip
import json
import os
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.utils import timezone

from core.audit import Program, record
from core.models import Delivery, FirstAnswer, OutboxEvent
from modules.models import BusinessModule
from tasks.models import AgentLog, MigrationTask, TaskRun

KEYS_KEPT = timedelta(days=7)


def apply_retention(folder: Path, log_days: int, deleted_days: int) -> Mapping[str, int]:
    """Gives how many of each kind went. The audit trail is never touched."""
    now = timezone.now()
    logs_before, deleted_before = now - timedelta(days=log_days), now - timedelta(days=deleted_days)
    # Purged first, so that the log of what somebody deleted is not kept in a file instead.
    counts = {"tasks purged": 0}
    for task in MigrationTask.with_deleted.filter(deleted_at__lt=deleted_before).only("module", "title", "status"):
        with transaction.atomic():
            old = {"module": task.module.code, "title": task.title, "status": task.status}
            record("task.purged", str(task), acting_user=Program.COMMAND, old=old)
            task.delete()
        counts["tasks purged"] += 1
    with transaction.atomic():
        runs = TaskRun.objects.filter(finished_at__lt=logs_before, archive="")
        run_ids = list(runs.select_for_update(no_key=True).values_list("pk", flat=True))
        archive = folder / f"logs-{now:%Y%m%dT%H%M%S%f}.jsonl.gz"
        counts["log rows archived"] = _archive(run_ids, archive) if run_ids else 0
        in_use = MigrationTask.with_deleted.values("module")
        modules = BusinessModule.with_deleted.filter(deleted_at__lt=deleted_before).exclude(pk__in=in_use)
        events = OutboxEvent.objects.filter(created_at__lt=logs_before)
        events = events.exclude(deliveries__state__in=(Delivery.State.PENDING, Delivery.State.DEAD))
        keys = FirstAnswer.objects.filter(created_at__lt=now - KEYS_KEPT)
        for name, rows in (("modules purged", modules), ("events removed", events), ("idempotency keys removed", keys)):
            counts[name] = rows.delete()[1].get(rows.model._meta.label, 0)
        new = {
            **counts,
            "log_days": log_days,
            "deleted_days": deleted_days,
            "archive": str(archive) if run_ids else None,
        }
        record("retention.applied", "installation", acting_user=Program.COMMAND, new=new)
    return counts


def _archive(run_ids: list[int], archive: Path) -> int:
    """The rows go only once the file is safely on disk."""
    rows = AgentLog.objects.filter(run__in=run_ids)
    columns = ("task", "run__number", "run__trace_id", "round", "thought", "tool", "input", "observation", "success")
    archive.parent.mkdir(0o700, parents=True, exist_ok=True)
    with archive.open("xb") as file:
        with gzip.open(file, "wt", encoding="utf-8") as lines:
            for row in rows.values(*columns, "started_at", "duration").iterator():
                named = {name.replace("__number", "").removeprefix("run__"): value for name, value in row.items()}
                print(json.dumps(named, cls=DjangoJSONEncoder, ensure_ascii=False), file=lines)
        file.flush()
        os.fsync(file.fileno())
    TaskRun.objects.filter(pk__in=run_ids).update(archive=archive.name)
    return rows.delete()[0]
