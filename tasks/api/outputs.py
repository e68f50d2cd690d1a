"""What clients are shown."""

from typing import Any

from rest_framework import serializers

from tasks.models import AgentLog, Decision, FileVersion, MigrationTask, TaskRun, TaskUnit


def _username(field: str) -> serializers.CharField:
    return serializers.CharField(source=f"{field}.username", read_only=True, allow_null=True)


class UnitSerializer(serializers.ModelSerializer[TaskUnit]):
    id = serializers.CharField(source="key")
    verdict = serializers.CharField(allow_null=True, help_text="Null until a report holds for the unit's present code.")
    hash = serializers.CharField(source="content_hash", help_text="Of its source, its Java and its verdict.")
    claimed_by = _username("claimed_by")

    class Meta:
        model = TaskUnit
        fields = ("id", "name", "kind", "verdict", "coverage", "reason", "risk", "hash", "review", "claimed_by")

    def to_representation(self, instance: TaskUnit) -> dict[str, Any]:
        lapsed = {} if instance.is_current else {"verdict": None, "coverage": None, "reason": ""}
        return super().to_representation(instance) | lapsed


class RunSerializer(serializers.ModelSerializer[TaskRun]):
    requested_by = _username("requested_by")

    class Meta:
        model = TaskRun
        fields = (
            *("number", "kind", "state", "attempts", "outcome", "conclusion", "requested_by", "trace_id"),
            *("created_at", "finished_at", "archive"),
        )


class DecisionRecordSerializer(serializers.ModelSerializer[Decision]):
    hash = serializers.CharField(source="content_hash")

    class Meta:
        model = Decision
        fields = ("unit", "review", "hash", "comment", "reviewer", "created_at")


class TaskSummarySerializer(serializers.ModelSerializer[MigrationTask]):
    module = serializers.CharField(source="module.code", read_only=True)
    created_by = _username("created_by")

    class Meta:
        model = MigrationTask
        fields: tuple[str, ...] = (
            *("id", "module", "title", "status", "stage", "progress", "verdicts", "risk", "is_edited"),
            *("created_by", "created_at", "finished_at"),
        )


class TaskSerializer(TaskSummarySerializer):
    units = UnitSerializer(many=True)
    plan = serializers.SerializerMethodField()
    runs = RunSerializer(many=True)

    class Meta(TaskSummarySerializer.Meta):
        fields = (*TaskSummarySerializer.Meta.fields, "conclusion", "units", "plan", "risks", "runs")

    def get_plan(self, task: MigrationTask) -> list[dict[str, Any]]:
        return task.snapshot("plan") or []


class RoundSerializer(serializers.ModelSerializer[AgentLog]):
    run = serializers.IntegerField(source="run.number")
    duration_ms = serializers.SerializerMethodField()

    class Meta:
        model = AgentLog
        fields = (
            "id",
            "run",
            "round",
            "thought",
            "tool",
            "input",
            "observation",
            "success",
            "started_at",
            "duration_ms",
        )

    def get_duration_ms(self, row: AgentLog) -> int:
        return round(row.duration.total_seconds() * 1000)


class VersionSerializer(serializers.ModelSerializer[FileVersion]):
    class Meta:
        model = FileVersion
        fields = ("number", "author", "by_person", "created_at")


class ArtifactSummarySerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    kind = serializers.CharField()
    size = serializers.IntegerField(help_text="In characters.")
    version = serializers.IntegerField(allow_null=True, help_text="Null for a report or a test.")


class ArtifactSerializer(ArtifactSummarySerializer):
    content = serializers.CharField()
    versions = VersionSerializer(many=True)
