"""Puts the trace id on each line of the service's log."""

import logging

from core.tracing import current_trace


class WithTrace(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.trace_id = current_trace.get() or "-"
        return True
