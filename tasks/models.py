from django.db import models

from engine.sql.source import SourceFile
from modules.models import BusinessModule


class MigrationTask(models.Model):
    class Status(models.TextChoices):
        CREATED = "created"
        QUEUED = "queued"
        RUNNING = "running"
        COMPLETED = "completed"
        NEEDS_REVIEW = "needs_review"
        APPROVED = "approved"
        REJECTED = "rejected"
        CANCELLED = "cancelled"

    module = models.ForeignKey(BusinessModule, models.PROTECT, related_name="tasks")
    status = models.CharField(max_length=20, choices=Status, default=Status.CREATED)
    # The last tool that succeeded.
    stage = models.CharField(max_length=64, blank=True)
    # What was asked for: the engine's options, the cases, and how far to go.
    options = models.JSONField()
    # Why the task ended as it did.
    conclusion = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"task {self.pk}"


class TaskSource(models.Model):
    """The task's own copy of one input file."""

    class Role(models.TextChoices):
        SCRIPT = "script"
        STATEMENTS = "statements"

    task = models.ForeignKey(MigrationTask, models.CASCADE, related_name="sources")
    role = models.CharField(max_length=20, choices=Role)
    name = models.TextField()
    # That of the user's file. `content` is always UTF-8.
    encoding = models.CharField(max_length=64)
    # Not a text column: a NUL in a string literal is part of what the SQL means.
    content = models.BinaryField()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.name

    def as_source_file(self) -> SourceFile:
        return SourceFile(self.name, bytes(self.content).decode(errors="surrogatepass"), self.encoding)


class StageSnapshot(models.Model):
    """The latest result of one stage."""

    task = models.ForeignKey(MigrationTask, models.CASCADE, related_name="snapshots")
    stage = models.CharField(max_length=64)
    data = models.JSONField()
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("task", "stage"), name="one_snapshot_per_stage"),)

    def __str__(self) -> str:
        return self.stage


class Artifact(models.Model):
    """A file that the task produced."""

    class Kind(models.TextChoices):
        PROJECT = "project"
        REPORT = "report"

    task = models.ForeignKey(MigrationTask, models.CASCADE, related_name="artifacts")
    kind = models.CharField(max_length=20, choices=Kind)
    path = models.TextField()
    content = models.TextField()

    class Meta:
        ordering = ("path",)
        constraints = (models.UniqueConstraint(fields=("task", "kind", "path"), name="one_artifact_per_path"),)

    def __str__(self) -> str:
        return self.path


class AgentLog(models.Model):
    """One tool call."""

    task = models.ForeignKey(MigrationTask, models.CASCADE, related_name="log")
    round = models.PositiveIntegerField()
    thought = models.TextField(blank=True)
    tool = models.TextField()
    input = models.JSONField()
    observation = models.TextField()
    success = models.BooleanField()
    started_at = models.DateTimeField()
    duration = models.DurationField()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"{self.round}. {self.tool}"
