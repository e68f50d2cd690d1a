"""The routes of a task's files."""

from typing import Any

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Length
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Routes
from tasks.api import inputs, outputs
from tasks.files import edit_file
from tasks.models import Artifact, MigrationTask


class ArtifactRoutes(Routes[Artifact]):
    queryset = Artifact.objects.none()

    @extend_schema(operation_id="tasks_artifacts_list", responses=outputs.ArtifactSummarySerializer(many=True))
    def list(self, request: Request, id: int) -> Response:
        """The project, its tests and its reports."""
        task = self._task(id)
        last = task.versions.filter(path=OuterRef("path")).order_by("-number").values("number")[:1]
        files = task.artifacts.values("path", "kind", size=Length("content"), version=Subquery(last))
        return self.page_of(files, outputs.ArtifactSummarySerializer)

    @extend_schema(parameters=[inputs.VersionQuery], responses=outputs.ArtifactSerializer)
    def retrieve(self, request: Request, id: int, path: str) -> Response:
        """One file, with a list of its versions."""
        task = self._task(id)
        if number := self.asked(inputs.VersionQuery).get("version"):
            version = get_object_or_404(task.versions.exclude(content=None), path=path, number=number)
            return _shown(task, path, Artifact.Kind.PROJECT, version.content or "", number)
        file = get_object_or_404(task.artifacts, path=path)
        return _shown(task, path, file.kind, file.content)

    @extend_schema(request=inputs.EditSerializer, responses=outputs.ArtifactSerializer)
    def update(self, request: Request, id: int, path: str) -> Response:
        """Edit or add Java or XML under src/main. The verdicts and approvals of the units that run it lapse."""
        task, given = self._task(id), self.given(inputs.EditSerializer)
        version = edit_file(task, path, given["content"], given.get("version"), acting_user=self.user)
        return _shown(task, path, Artifact.Kind.PROJECT, version.content or "", version.number)

    def _task(self, task_id: int) -> MigrationTask:
        return get_object_or_404(MigrationTask.objects.visible_to(self.user).defer("options"), pk=task_id)


def _shown(task: MigrationTask, path: str, kind: str, content: str, number: int | None = None) -> Response:
    versions = list(task.versions.filter(path=path).defer("content"))
    file: dict[str, Any] = {"path": path, "kind": kind, "size": len(content), "content": content, "versions": versions}
    return Response(
        outputs.ArtifactSerializer(file | {"version": number or (versions[-1].number if versions else None)}).data
    )
