"""The id that links a request to the audit rows, events and run that it causes."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

current_trace: ContextVar[str] = ContextVar("trace_id", default="")


def trace_id() -> str:
    return current_trace.get() or uuid.uuid4().hex


@contextmanager
def traced(given: str | None = None) -> Iterator[str]:
    token = current_trace.set(given or uuid.uuid4().hex)
    try:
        yield current_trace.get()
    finally:
        current_trace.reset(token)
