from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.chat.models import Purpose
from tasks.models import FileVersion, MigrationTask, TaskRun


class Prompt(models.Model):
    """Takes the place of the built-in prompt while it is active. A change is a new version."""

    purpose = models.CharField(_("purpose"), max_length=20, choices=Purpose)
    version = models.PositiveIntegerField(_("version"))
    text = models.TextField(_("text"), max_length=20_000)
    is_active = models.BooleanField(_("active"), default=False)
    author = models.CharField(_("who"), max_length=150)
    created_at = models.DateTimeField(_("created at"), auto_now_add=True)

    class Meta:
        verbose_name = _("prompt")
        verbose_name_plural = _("prompts")
        constraints = (
            models.UniqueConstraint(fields=("purpose", "version"), name="one_prompt_per_version"),
            models.UniqueConstraint(fields=("purpose",), condition=models.Q(is_active=True), name="one_active_prompt"),
        )

    def __str__(self) -> str:
        return f"{self.purpose} {self.version}"


class Narrowing(models.Model):
    """At most one row. A value above the code's own has no effect."""

    rounds = models.PositiveIntegerField(_("rounds"), null=True, blank=True)
    calls_per_round = models.PositiveIntegerField(_("calls in a round"), null=True, blank=True)
    repairs = models.PositiveIntegerField(_("repairs"), null=True, blank=True)
    tokens = models.PositiveIntegerField(_("tokens"), null=True, blank=True)
    seconds = models.PositiveIntegerField(_("seconds"), null=True, blank=True)
    withheld_tools = ArrayField(
        models.CharField(max_length=64), default=list, blank=True, verbose_name=_("tools to withhold")
    )

    class Meta:
        verbose_name = verbose_name_plural = _("limits")

    def __str__(self) -> str:
        return "limits"


class ModelCall(models.Model):
    """One answered question, without its text."""

    run = models.ForeignKey(TaskRun, models.CASCADE, related_name="model_calls")
    purpose = models.CharField(max_length=20, choices=Purpose)
    prompt = models.CharField(max_length=64)
    endpoint = models.CharField(max_length=100)
    model = models.CharField(max_length=200)
    tokens_in = models.PositiveIntegerField()
    tokens_out = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.purpose} by {self.model}"


class RememberedTask(MigrationTask):
    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("memory")


class ReviewerEdit(FileVersion):
    class Meta:
        proxy = True
        verbose_name = _("edit")
        verbose_name_plural = _("edits")
