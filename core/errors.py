"""The one shape of every error that the API gives."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from core.text import storable
from core.tracing import trace_id


def error_body(code: str, message: str, fields: dict[str, list[str]] | None = None) -> dict[str, Any]:
    return {"error": storable({"code": code, "message": message, "fields": fields or {}, "trace_id": trace_id()})}


def error_response(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    """For what is refused before it reaches a view."""
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(code, message), status=status)
    return HttpResponse(message, "text/plain; charset=utf-8", status)
