"""Gives tags one spelling, so that those of a query meet those of an entry."""

import re
from collections.abc import Iterable

from core.text import storable


def tidy_tags(tags: str | Iterable[str]) -> list[str]:
    """Commas part them, and `Dynamic SQL`, `dynamic_sql` and `dynamic-sql` are one."""
    parts = re.split("[,，、;；]", storable(tags if isinstance(tags, str) else ",".join(tags)))
    return list(dict.fromkeys(filter(None, (re.sub(r"[\s_]+", "-", part.strip().casefold()) for part in parts))))
