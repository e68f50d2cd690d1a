"""A task's log as server-sent events. They are read from the database, so none is sent before it is stored."""

import json
import threading
import time
from collections.abc import Iterator
from typing import Any

from django.http import StreamingHttpResponse

from tasks.api.outputs import RoundSerializer
from tasks.models import AgentLog, MigrationTask

LONGEST_SECONDS = 120
_SECONDS_BETWEEN_LOOKS = 0.4
_LOOKS_BETWEEN_PINGS = 12
# Each open stream holds a thread of the web server. Past these, a client gets what is stored and comes back.
_STREAMS = threading.BoundedSemaphore(6)


def event_stream(task: MigrationTask, after: int) -> StreamingHttpResponse:
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_events(task.pk, after), content_type="text/event-stream", headers=headers)


def _events(task_id: int, after: int) -> Iterator[str]:
    may_wait = _STREAMS.acquire(blocking=False)
    try:
        yield "retry: 1000\n\n"
        told = None
        for look in range(int(LONGEST_SECONDS / _SECONDS_BETWEEN_LOOKS) if may_wait else 1):
            # The status first: once it says ended, every round is there to be read.
            task = MigrationTask.objects.filter(pk=task_id).only("status", "stage", "progress").first()
            if task is None:
                return
            for row in AgentLog.objects.filter(task=task_id, pk__gt=after).select_related("run").defer("run__changes"):
                after = row.pk
                yield f"id: {row.pk}\n" + _event("round", RoundSerializer(row).data)
            state = {"status": task.status, "stage": task.stage, "progress": task.progress}
            if not task.is_active:
                yield _event("end", state)
                return
            if state != told or not look % _LOOKS_BETWEEN_PINGS:
                yield _event("status", told := state)
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    finally:
        if may_wait:
            _STREAMS.release()


def _event(name: str, data: Any) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
