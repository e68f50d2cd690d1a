"""What the bodies of entries, imports and searches share."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.api.fields import Input
from knowledge.models import LONGEST_LABEL, LONGEST_TITLE, MOST_TAGS, Status
from knowledge.scope import modules_of


@extend_schema_field(str)
class ModuleField(serializers.SlugRelatedField[Any]):
    """By its code. Another's module is answered as one that does not exist."""

    def __init__(self, **options: Any) -> None:
        about = "A module's code. Without one, every module is served."
        super().__init__(slug_field="code", required=False, allow_null=True, help_text=about, **options)

    def get_queryset(self) -> QuerySet[Any]:
        return modules_of(self.context["request"].user)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(serializers.CharField().run_validation(data))


# Named, or the OpenAPI document would confuse it with a task's status.
@extend_schema_field({"type": "string", "enum": Status.values}, component_name="KnowledgeStatus")
class StatusField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(Status.choices, required=False, **options)


class Labels(Input):
    category = serializers.CharField(max_length=LONGEST_LABEL, required=False, allow_blank=True)
    sql_type = serializers.CharField(max_length=LONGEST_LABEL, required=False, allow_blank=True)
    scenario = serializers.CharField(max_length=LONGEST_TITLE, required=False, allow_blank=True)
    tags = serializers.ListField(child=serializers.CharField(allow_blank=True), max_length=MOST_TAGS, required=False)
    module = ModuleField()
    effective_from = serializers.DateField(required=False, allow_null=True, help_text="The first day, in UTC.")
    effective_until = serializers.DateField(required=False, allow_null=True, help_text="The last day, in UTC.")
