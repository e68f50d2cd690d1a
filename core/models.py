import secrets
import uuid

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _


def new_secret() -> str:
    return secrets.token_urlsafe(48)


class Installation(models.Model):
    """One row, made by the service's first start. Machines that share a database share it, and need no common disk."""

    secret_key = models.TextField(default=new_secret)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return "installation"


class AuditEntry(models.Model):
    """One change. It holds names and no keys, so that it outlives whoever made it and whatever it was made to."""

    at = models.DateTimeField(_("when"), db_default=Now(), db_index=True)
    actor = models.CharField(_("who"), max_length=150)
    by_person = models.BooleanField(_("by a person"))
    action = models.CharField(_("action"), max_length=64)
    target = models.TextField(_("target"), db_index=True)
    old = models.JSONField(_("old"), default=dict)
    new = models.JSONField(_("new"), default=dict)
    trace_id = models.CharField(_("trace id"), max_length=64, db_index=True)

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit trail")

    def __str__(self) -> str:
        return f"{self.action} {self.target}"


class OutboxEvent(models.Model):
    """Something to tell other systems, stored together with the change that it tells of."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    type = models.CharField(max_length=64)
    data = models.JSONField()
    trace_id = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.type


class Webhook(models.Model):
    url = models.URLField(_("address"), max_length=2000)
    secret = models.CharField(
        _("secret"), max_length=200, default=new_secret, help_text=_("The receiver checks signatures with it.")
    )
    is_active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("webhook")
        verbose_name_plural = _("webhooks")

    def __str__(self) -> str:
        return f"webhook {self.pk}"


class Delivery(models.Model):
    """One event on its way to one webhook."""

    class State(models.TextChoices):
        PENDING = "pending", _("pending")
        DELIVERED = "delivered", _("delivered")
        DEAD = "dead", _("dead")

    event = models.ForeignKey(OutboxEvent, models.CASCADE, related_name="deliveries", verbose_name=_("event"))
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", verbose_name=_("webhook"))
    state = models.CharField(_("state"), max_length=20, choices=State, default=State.PENDING)
    attempts = models.PositiveIntegerField(_("attempts"), default=0)
    due_at = models.DateTimeField(_("next attempt"), db_default=Now())
    last_error = models.TextField(_("last error"), blank=True)

    class Meta:
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")
        indexes = (models.Index(fields=("due_at",), condition=models.Q(state="pending"), name="pending_deliveries"),)

    def __str__(self) -> str:
        return f"delivery {self.pk}"


class FirstAnswer(models.Model):
    """What a POST with an Idempotency-Key was answered."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    key = models.CharField(max_length=255)
    request_hash = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    # As text, since a JSON column would reorder its keys.
    body = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("user", "key"), name="one_answer_per_key"),)

    def __str__(self) -> str:
        return self.key
