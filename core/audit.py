"""Records a change, in the transaction that makes it."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from core.models import AuditEntry, Delivery, OutboxEvent, Webhook
from core.text import storable
from core.tracing import trace_id


class Program(StrEnum):
    """Who acts when no person does."""

    AGENT = "agent"
    SCHEDULER = "scheduler"
    COMMAND = "command line"


Actor = User | Program


def record(
    action: str,
    target: str,
    *,
    acting_user: Actor,
    old: Mapping[str, Any] | None = None,
    new: Mapping[str, Any] | None = None,
) -> AuditEntry:
    assert connection.in_atomic_block, "an audit row must commit with its change"
    return AuditEntry.objects.create(
        actor=str(acting_user),
        by_person=isinstance(acting_user, User),
        action=action,
        target=storable(target),
        old=storable(dict(old or {})),
        new=storable(dict(new or {})),
        trace_id=trace_id(),
    )


def publish(entry: AuditEntry, **data: Any) -> None:
    """Put a recorded change in the outbox, for each webhook that is active now."""
    told = {**storable(data), "actor": entry.actor, "old": entry.old, "new": entry.new}
    event = OutboxEvent.objects.create(type=entry.action, data=told, trace_id=entry.trace_id)
    webhooks = Webhook.objects.filter(is_active=True)
    Delivery.objects.bulk_create(Delivery(event=event, webhook=webhook) for webhook in webhooks)


def changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The old and new values of the keys that differ."""
    keys = [key for key in {**old, **new} if old.get(key) != new.get(key)]
    return {key: old.get(key) for key in keys}, {key: new.get(key) for key in keys}
