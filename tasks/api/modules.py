"""The routes of a module that make a task, or gather what its tasks made."""

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Routes
from core.downloads import zip_response
from modules.api import module_in_path
from tasks.api import inputs, outputs
from tasks.api.tasks import ZIP, task_response
from tasks.bundles import module_project
from tasks.models import MigrationTask
from tasks.submissions import submit


class MigrationRoutes(Routes[MigrationTask]):
    queryset = MigrationTask.objects.none()

    @extend_schema(request=inputs.MigrationSerializer, responses={201: outputs.TaskSerializer})
    def create(self, request: Request, code: str) -> Response:
        """Make a task, with its own copy of the module's tables. It waits until it is started."""
        module = module_in_path(self)
        task = submit(module, inputs.submission_of(self.given(inputs.MigrationSerializer)), acting_user=self.user)
        return task_response(task, status.HTTP_201_CREATED)

    @extend_schema(responses=ZIP)
    def download(self, request: Request, code: str) -> HttpResponseBase:
        """One Maven project of all the module's completed and approved tasks."""
        module = module_in_path(self)
        return zip_response(module.code, module_project(module))
