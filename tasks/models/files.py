"""The files of a task, and their history."""

from django.db import models

from tasks.models.task import MigrationTask


class Artifact(models.Model):
    """A file as it stands now."""

    class Kind(models.TextChoices):
        PROJECT = "project"
        TEST = "test"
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


class FileVersion(models.Model):
    """What a project file held from one change to the next."""

    task = models.ForeignKey(MigrationTask, models.CASCADE, related_name="versions")
    path = models.TextField()
    number = models.PositiveIntegerField()
    # None from the time when the project no longer had the file.
    content = models.TextField(null=True)
    author = models.CharField(max_length=150)
    by_person = models.BooleanField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)
        constraints = (models.UniqueConstraint(fields=("task", "path", "number"), name="one_version_per_number"),)

    def __str__(self) -> str:
        return f"{self.path} version {self.number}"
