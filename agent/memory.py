"""What Redis remembers: a run's conversation, and summaries of accepted tasks. A task needs neither."""

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.dispatch import receiver
from pydantic import BaseModel
from redis import RedisError

from core.broker import redis
from modules.models import BusinessModule
from tasks.models import MigrationTask, TaskRun
from tasks.signals import task_moved
from tasks.state import ACCEPTED

CONVERSATION_KEPT = timedelta(days=1)
SUMMARY_KEPT = timedelta(days=90)
TASKS_PER_TOPIC = 20
MOST_RECALLED = 5
_MOST_METHODS = 30


class Summary(BaseModel):
    """Names only, and no text of the source."""

    task: int
    module: str
    package: str
    tables: list[str]
    # By unit id.
    methods: dict[str, str]

    def __str__(self) -> str:
        lines = (f"- {unit} became {method}" for unit, method in self.methods.items())
        return "\n".join([f"Task {self.task} of {self.module}, on {', '.join(self.tables) or 'no table'}:", *lines])


def save_conversation(run: TaskRun, prompt_version: str, turns: list[Any]) -> None:
    with suppress(RedisError):
        redis().set(_conversation_key(run), json.dumps([prompt_version, turns]), ex=CONVERSATION_KEPT)


def restored_conversation(run: TaskRun, prompt_version: str) -> list[Any]:
    with suppress(RedisError):
        version, turns = json.loads(redis().get(_conversation_key(run)) or "[null, []]")
        if version == prompt_version:
            return list(turns)
    return []


@receiver(task_moved)
def _on_move(sender: object, task: MigrationTask, **_: Any) -> None:
    # A command that uses no model starts no Redis.
    if task.status in ACCEPTED and "REDIS_URL" in os.environ:
        transaction.on_commit(partial(remember, task), robust=True)


def remember(task: MigrationTask) -> None:
    units = [unit for unit in task.snapshot("manifest")["units"] if unit["binding"]]
    bindings = {unit["id"]: unit["binding"] for unit in units[:_MOST_METHODS]}
    summary = Summary(
        task=task.pk,
        module=task.module.code,
        package=task.module.base_package,
        tables=sorted({table for unit in units for table in (*unit["tables_read"], *unit["tables_written"])}),
        methods={unit: f"{each['java_class']}.{each['method']}" for unit, each in bindings.items()},
    )
    with suppress(RedisError):
        writing = redis().pipeline()
        writing.set(_summary_key(task.pk), summary.model_dump_json(), ex=SUMMARY_KEPT)
        for topic in _topics(task.module, summary.tables):
            writing.zadd(topic, {str(task.pk): task.pk})
            writing.zremrangebyrank(topic, 0, -TASKS_PER_TOPIC - 1)
            writing.expire(topic, SUMMARY_KEPT)
        writing.execute()


def recall(task: MigrationTask, tables: Collection[str]) -> list[Summary]:
    """Those that share the most with the task, of the ones that are still accepted and that its author may see."""
    with suppress(RedisError):
        shared = dict(redis().zunion(_topics(task.module, tables), withscores=True))  # type: ignore[arg-type]
        author = task.created_by
        visible = MigrationTask.objects.visible_to(author) if author else task.module.tasks.all()
        standing = visible.filter(pk__in=[int(each) for each in shared], status__in=ACCEPTED).exclude(pk=task.pk)
        # A task's score is its id for each topic that has it.
        ranked = sorted(standing.values_list("pk", flat=True), key=lambda pk: (shared[b"%d" % pk] / pk, pk))
        return summaries(ranked[::-1][:MOST_RECALLED])
    return []


def summaries(task_ids: Iterable[int]) -> list[Summary]:
    with suppress(RedisError):
        stored = (redis().get(_summary_key(task_id)) for task_id in task_ids)
        return [Summary.model_validate_json(each) for each in stored if each]
    return []


def _topics(module: BusinessModule, tables: Iterable[str]) -> list[str]:
    names = [f"module:{module.pk}", f"package:{module.base_package}", *(f"table:{each.lower()}" for each in tables)]
    return [f"procport:memory:{name}" for name in names]


def _summary_key(task_id: int) -> str:
    return f"procport:memory:task:{task_id}"


def _conversation_key(run: TaskRun) -> str:
    return f"procport:conversation:{run.pk}:{run.trace_id}"
