"""Health, and the answers where no view gives one."""

from collections.abc import Callable

from django.contrib.auth.views import redirect_to_login
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.translation import gettext as _
from django.views import defaults
from django.views.decorators.http import require_safe
from redis import RedisError

from core.broker import redis
from core.errors import error_response
from core.tracing import trace_id

View = Callable[[HttpRequest], HttpResponseBase]


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    parts = {"database": "ok", "redis": "ok"}
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        parts["database"] = "down"
    try:
        redis().ping()
    except RedisError:
        parts["redis"] = "down"
    is_well = "down" not in parts.values()
    return JsonResponse({"status": "ok" if is_well else "down", **parts}, status=200 if is_well else 503)


def or_log_in(view: View) -> View:
    """For a page of the API: a browser that has no login is sent to get one."""

    def page(request: HttpRequest) -> HttpResponseBase:
        has_login = request.user.is_authenticated or "Authorization" in request.headers
        wants_a_page = "text/html" in request.headers.get("Accept", "")
        return redirect_to_login(request.path) if wants_a_page and not has_login else view(request)

    return page


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = _("The request cannot be read, or names a host that PROCPORT_URL does not.")
    return error_response(request, 400, "invalid", message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not request.path.startswith("/api/"):
        return defaults.page_not_found(request, exception)
    return error_response(request, 404, "not_found", _("There is no such route. Every route ends with a slash."))


def server_error(request: HttpRequest) -> HttpResponse:
    message = _("A fault in procport. The server's log has it under %(trace)s.") % {"trace": trace_id()}
    return error_response(request, 500, "server_error", message)
