"""Lets one process at a time hold a run or a share of a proof."""

import logging
import os
import socket
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db import Error, connection
from django.db.models import F, Q, QuerySet
from django.db.models.expressions import Combinable
from django.db.models.functions import Now

from tasks.models import Leased

logger = logging.getLogger(__name__)

Work = TypeVar("Work", bound=Leased)
State = Leased.State
MOST_ATTEMPTS = 3
WAITING = Q(state=State.QUEUED)
EXPIRED = Q(state=State.RUNNING, lease_until__lt=Now())
_BEATS_PER_LEASE = 4


class LeaseLost(BaseException):
    """The work is another's now. Not an Exception, so that nothing takes it for a tool's failure and carries on."""


class Lease(Generic[Work]):
    def __init__(self, work: Work) -> None:
        self.work = work
        self._own: QuerySet[Work] = type(work)._default_manager.filter(
            pk=work.pk, lease=work.lease, state=State.RUNNING
        )

    def check(self, *, lock: bool = False) -> Work:
        """The row as it is now. With `lock` it cannot be taken away until the transaction ends."""
        if not (work := (self._own.select_for_update(no_key=True) if lock else self._own).first()):
            raise LeaseLost
        return work

    def let_go(self, **changes: Any) -> None:
        """The last write, in one update. It does nothing if the work is another's by now."""
        self._own.update(lease=None, **changes)

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        over = threading.Event()

        def beat() -> None:
            while not over.wait(settings.LEASE_SECONDS / _BEATS_PER_LEASE):
                try:
                    self._own.update(lease_until=_lease_end())
                except Error as error:
                    logger.warning("A heartbeat failed: %s", error)
                finally:
                    connection.close()

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            over.set()


def claim(work: Work, *conditions: Q) -> Lease[Work] | None:
    """The update's conditions decide: of any number who try, one changes the row."""
    token, own = uuid.uuid4(), type(work)._default_manager.filter(pk=work.pk)
    is_won = own.filter(*conditions).update(
        state=State.RUNNING,
        lease=token,
        lease_until=_lease_end(),
        attempts=F("attempts") + 1,
        worker=f"{socket.gethostname()}:{os.getpid()}",
    )
    held = own.filter(lease=token).first() if is_won else None
    return Lease(held) if held else None


def _lease_end() -> Combinable:
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)
