"""What every request meets: its trace id, and the limits that need no login."""

import re
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _

from core.errors import error_response
from core.rates import seconds_to_wait
from core.tracing import traced
from core.views import health

Handler = Callable[[HttpRequest], HttpResponseBase]
TRACE_HEADER = "X-Trace-Id"
LOGINS_PER_MINUTE = 10


def tracing(handle: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        given = request.headers.get(TRACE_HEADER, "")
        with traced(given if re.fullmatch(r"[A-Za-z0-9_-]{8,64}", given) else None) as trace_id:
            response = handle(request)
        response[TRACE_HEADER] = trace_id
        return response

    return middleware


def limits(handle: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path.rstrip("/") == "/healthz":
            # Before the check of the host, since a load balancer asks each machine by its address.
            return health(request)
        length, most = request.META.get("CONTENT_LENGTH") or "0", settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if len(length) > 18 or (length.isdecimal() and int(length) > most):
            message = _("The request is larger than the limit of %(limit)d MiB.") % {"limit": most >> 20}
            return error_response(request, 413, "too_large", message)
        if "chunked" in request.headers.get("Transfer-Encoding", "").lower():
            # Django would read such a body as empty.
            return error_response(request, 411, "length_required", _("Send the body with a Content-Length."))
        if "\0" in request.path or any("\0" in value for _key, values in request.GET.lists() for value in values):
            return error_response(request, 400, "invalid", _("The address holds a NUL character."))
        if request.method == "POST" and request.path == reverse("admin:login"):
            name = request.POST.get("username", "").strip().casefold()[:150]
            if wait := seconds_to_wait(f"login:{name!a}", LOGINS_PER_MINUTE):
                response = error_response(request, 429, "throttled", _("Too many attempts. Try again in a minute."))
                response["Retry-After"] = wait
                return response
        return handle(request)

    return middleware
