"""Spares an endpoint that keeps failing, across all workers. While Redis is away, every endpoint is tried."""

from contextlib import suppress
from hashlib import sha256

from redis import RedisError

from core.broker import redis
from core.chat.models import Endpoint

FAILURES_TO_OPEN = 3
SECONDS_OPEN = 60


def is_open(endpoint: Endpoint) -> bool:
    with suppress(RedisError):
        return bool(redis().exists(f"{_key(endpoint)}:open"))
    return False


def note_failure(endpoint: Endpoint) -> None:
    """The count outlasts the pause, so that one more failure after it is enough."""
    key = _key(endpoint)
    with suppress(RedisError):
        counting = redis().pipeline()
        counting.incr(key)
        counting.expire(key, 30 * SECONDS_OPEN)
        if counting.execute()[0] >= FAILURES_TO_OPEN:
            redis().set(f"{key}:open", 1, ex=SECONDS_OPEN)


def note_success(endpoint: Endpoint) -> None:
    with suppress(RedisError):
        redis().delete(_key(endpoint))


def _key(endpoint: Endpoint) -> str:
    return "procport:breaker:" + sha256(f"{endpoint.url} {endpoint.model}".encode()).hexdigest()
