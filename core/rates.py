"""Counts what a caller does in each minute, across all web servers."""

import time

from redis import RedisError

from core.broker import redis

_MINUTE = 60


def seconds_to_wait(caller: str, per_minute: int) -> int:
    """Counts one more. 0 within the limit, and while Redis is away: work matters more than the count."""
    minute, second = divmod(int(time.time()), _MINUTE)
    key = f"procport:rate:{minute}:{caller}"
    try:
        counting = redis().pipeline()
        counting.incr(key)
        counting.expire(key, 2 * _MINUTE)
        count, _ = counting.execute()
    except RedisError:
        return 0
    return _MINUTE - second if count > per_minute else 0
