"""The paging, rights and limits that the settings give every view."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from django.conf import settings
from django.contrib.auth.models import User
from rest_framework import negotiation, pagination, permissions, throttling
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from core.rates import seconds_to_wait
from core.roles import READERS, WRITERS, require_role

if TYPE_CHECKING:
    # It loads this module.
    from rest_framework.views import APIView


class Pages(pagination.PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500


class ByRole(permissions.IsAuthenticated):
    """Any role reads, and the view's `writers` change. The action that makes a change may ask for more than this."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if not super().has_permission(request, view):
            return False
        writers = getattr(view, "writers", WRITERS)
        require_role(cast(User, request.user), READERS if request.method in permissions.SAFE_METHODS else writers)
        return True


class PerUser(throttling.BaseThrottle):
    def allow_request(self, request: Request, view: "APIView") -> bool:
        self._wait = seconds_to_wait(f"user:{request.user.pk}", settings.REQUESTS_PER_MINUTE)
        return not self._wait

    def wait(self) -> float:
        return self._wait


class AnyAccept(negotiation.DefaultContentNegotiation):
    """A route that gives a zip or events is not refused for being asked for one, and its errors are still JSON."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        first = next(iter(renderers))
        return first, first.media_type
