"""The routes of entries."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import filters, mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Routes
from core.api.fields import Input, Text
from core.roles import CURATORS
from knowledge import actions
from knowledge.api.fields import Labels, ModuleField, StatusField
from knowledge.models import LONGEST_CONTENT, LONGEST_TITLE, Entry
from knowledge.scope import seen_by
from knowledge.tags import tidy_tags


class EntrySerializer(serializers.ModelSerializer[Entry]):
    module = ModuleField()
    status = StatusField()

    class Meta:
        model = Entry
        fields = ("id", *actions.FIELDS, "source", "document", "heading_path", "start", "end", "updated_at")


class EntryInput(Labels):
    title = serializers.CharField(max_length=LONGEST_TITLE)
    content = Text(max_length=LONGEST_CONTENT)
    status = StatusField(help_text="A new entry is published, unless this says otherwise.")

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and "id" in data:
            # An entry that was read can be sent back.
            data = {key: data[key] for key in data if key in self.fields or key not in EntrySerializer.Meta.fields}
        return super().to_internal_value(data)


class BatchInput(Input):
    entries = serializers.ListField(child=EntryInput(), allow_empty=False, max_length=actions.MOST_IN_A_BATCH)


class BatchSerializer(serializers.Serializer[Any]):
    entries = EntrySerializer(many=True)


class EntryFilter(django_filters.FilterSet):
    module = django_filters.CharFilter("module__code")
    document = django_filters.NumberFilter("document", max_value=2**63 - 1, min_value=0)
    tag = django_filters.CharFilter(method="with_tags")

    class Meta:
        model = Entry
        fields = ("status", "category", "sql_type")

    def with_tags(self, entries: QuerySet[Entry], _name: str, tags: str) -> QuerySet[Entry]:
        return entries.filter(tags__contains=tidy_tags(tags))


class EntryRoutes(mixins.ListModelMixin, mixins.RetrieveModelMixin, Routes[Entry]):
    """Knowledge entries. Those of a module are seen by its members and by admins."""

    writers = CURATORS
    serializer_class = EntrySerializer
    queryset = Entry.objects.none()
    filter_backends = (django_filters.DjangoFilterBackend, filters.SearchFilter)
    filterset_class = EntryFilter
    search_fields = ("title", "content")

    def get_queryset(self) -> QuerySet[Entry]:
        entries = Entry.objects.filter(seen_by(self.user)).select_related("module", "document")
        return entries.defer("terms", "document__text").order_by("pk")

    @extend_schema(request=EntryInput, responses={201: EntrySerializer})
    def create(self, request: Request) -> Response:
        entry = actions.create_entry(self.given(EntryInput), acting_user=self.user)
        return Response(EntrySerializer(entry).data, status.HTTP_201_CREATED)

    @extend_schema(request=BatchInput, responses={201: BatchSerializer})
    @action(["post"], detail=False)
    def batch(self, request: Request) -> Response:
        """Create all of these entries, or none."""
        entries = actions.create_entries(self.given(BatchInput)["entries"], acting_user=self.user)
        return Response(BatchSerializer({"entries": entries}).data, status.HTTP_201_CREATED)

    @extend_schema(request=EntryInput)
    def update(self, request: Request, pk: str, *, partial: bool = False) -> Response:
        entry = self.get_object()
        entry = actions.change_entry(entry, self.given(EntryInput, partial=partial), acting_user=self.user)
        return Response(EntrySerializer(entry).data)

    @extend_schema(request=EntryInput)
    def partial_update(self, request: Request, pk: str) -> Response:
        return self.update(request, pk, partial=True)

    def destroy(self, request: Request, pk: str) -> Response:
        actions.delete_entry(self.get_object(), acting_user=self.user)
        return Response(status=status.HTTP_204_NO_CONTENT)
