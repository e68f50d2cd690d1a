"""What reviewers work on, and what they decided."""

from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _

from engine.proof.basis import digest
from tasks.models.task import MigrationTask


class Review(models.TextChoices):
    PENDING = "pending", _("pending")
    APPROVED = "approved", _("approved")
    REJECTED = "rejected", _("rejected")


class TaskUnit(models.Model):
    """A routine, trigger or statement, as the last report has it."""

    class Verdict(models.TextChoices):
        MISMATCH = "mismatch", _("mismatch")
        MANUAL = "manual", _("manual")
        SOURCE_BROKEN = "source_broken", _("source broken")
        COMPILED = "compiled", _("compiled")
        PARTIAL = "partial", _("partial")
        VERIFIED = "verified", _("verified")
        KEPT = "kept", _("kept")

    task = models.ForeignKey(MigrationTask, models.CASCADE, related_name="units", verbose_name=_("task"))
    # Its id in the manifest and the report.
    key = models.TextField(_("unit"))
    position = models.PositiveIntegerField()
    name = models.TextField()
    kind = models.CharField(_("kind"), max_length=20)
    # Empty before the first report.
    verdict = models.CharField(_("verdict"), max_length=20, choices=Verdict, blank=True)
    coverage = models.FloatField(_("coverage"), null=True)
    reason = models.TextField(blank=True)
    # Its rank in the review queue.
    risk = models.PositiveIntegerField(_("risk"), default=0)
    # Its `UnitReport` with the `columns` of the report, and the lines of the original that the cases reach.
    detail = models.JSONField(null=True)
    reached_lines = models.JSONField(default=list)
    # Hashes of its source with callees, schema and findings for a person, of the Java that it runs, and of that Java
    # when it was last judged.
    source_hash = models.CharField(max_length=64, blank=True)
    code_hash = models.CharField(max_length=64, blank=True)
    judged_hash = models.CharField(max_length=64, blank=True)
    review = models.CharField(_("review"), max_length=20, choices=Review, default=Review.PENDING)
    claimed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", verbose_name=_("claimed by"))

    class Meta:
        verbose_name = _("unit")
        verbose_name_plural = _("review queue")
        ordering = ("position",)
        constraints = (models.UniqueConstraint(fields=("task", "key"), name="one_unit_per_key"),)

    def __str__(self) -> str:
        return self.key

    @property
    def content_hash(self) -> str:
        """What an approval names."""
        return digest(self.source_hash, self.code_hash, self.verdict)

    @property
    def is_current(self) -> bool:
        """Whether its verdict is of the Java as it stands."""
        return bool(self.judged_hash) and self.judged_hash == self.code_hash

    @property
    def standing(self) -> tuple[str, object]:
        """Its verdict and that verdict's label, or what is shown while it has none."""
        if self.is_current:
            return self.verdict, self.get_verdict_display()
        return "stale", _("not validated") if self.verdict else _("not run")


class Decision(models.Model):
    task = models.ForeignKey(MigrationTask, models.CASCADE, related_name="decisions")
    # The unit's key. Empty for a task that has no units.
    unit = models.TextField(blank=True)
    review = models.CharField(max_length=20, choices=Review)
    content_hash = models.CharField(max_length=64)
    comment = models.TextField(blank=True)
    reviewer = models.CharField(max_length=150)
    # Of a rejection: whether its unit has been retried since.
    is_answered = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"{self.unit} {self.review}"
