"""Gives every refusal the API's one error shape."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from core.errors import error_body
from core.refusals import Refused


class ErrorDetail(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        return {
            "code": serializers.CharField(),
            "message": serializers.CharField(),
            "fields": serializers.DictField(child=serializers.ListField(child=serializers.CharField())),
            "trace_id": serializers.CharField(),
        }


class ErrorSerializer(serializers.Serializer[Any]):
    error = ErrorDetail()


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        return Response(error_body(error.code, str(error)), error.status)
    if isinstance(error, SuspiciousOperation):
        error = exceptions.ParseError(_("The request has too many fields or files."))
    if isinstance(error, Http404):
        error = exceptions.NotFound()
    response = views.exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.ValidationError):
        fields: dict[str, list[str]] = {}
        for name, message in _flat(error.detail, ""):
            fields.setdefault(name, []).append(message)
        summary = " ".join(f"{name}: {messages[0]}" if name else messages[0] for name, messages in fields.items())
        response.data = error_body("invalid", summary, {name: each for name, each in fields.items() if name})
    elif response is not None and isinstance(error, exceptions.APIException):
        response.data = error_body(error.default_code, str(error.detail))
    return response


def _flat(detail: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _flat(inner, path if key == "non_field_errors" else f"{path}.{key}".lstrip("."))
    elif isinstance(detail, list):
        for place, inner in enumerate(detail):
            yield from _flat(inner, path if isinstance(inner, str) else f"{path}.{place}".lstrip("."))
    else:
        yield path, str(detail)
