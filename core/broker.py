"""Redis, and the one way to hand work to a Celery worker. Nothing that must last is kept there."""

import logging
import os
from functools import cache

from celery import Celery
from django.db import transaction
from kombu.exceptions import KombuError
from redis import Redis, RedisError

from core.refusals import Refused

logger = logging.getLogger(__name__)

QUEUE = "procport"
_SECONDS = 2


def redis() -> Redis:
    return _redis(os.environ["REDIS_URL"])


def celery() -> Celery:
    return _celery(os.environ["REDIS_URL"])


def enqueue(name: str, row_id: int) -> None:
    """Sent once the transaction has committed. A message that is lost here is sent again by the scheduler."""

    def send() -> None:
        try:
            celery().send_task(name, [row_id], retry=False)
        except (KombuError, RedisError, OSError) as error:
            logger.warning("Could not queue %s %s: %s", name, row_id, error)

    transaction.on_commit(send)


def require_redis() -> None:
    try:
        redis().ping()
    except (RedisError, ValueError) as error:
        raise Refused(f"procport's Redis (REDIS_URL) failed: {error}") from None


def queue_is_empty() -> bool:
    """Also where Redis cannot be asked."""
    try:
        return not redis().exists(QUEUE)
    except RedisError:
        return True


@cache
def _redis(url: str) -> Redis:
    return Redis.from_url(url, socket_timeout=_SECONDS, socket_connect_timeout=_SECONDS)


@cache
def _celery(url: str) -> Celery:
    app = Celery("procport", broker=url.replace("unix://", "redis+socket://", 1), fixups=[])
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        # A message only wakes a worker: the run's row says whose it is, so a lost or repeated one does no harm.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": _SECONDS, "max_retries": 0},
    )
    return app
