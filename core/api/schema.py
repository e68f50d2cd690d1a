"""Adds to the OpenAPI document what holds for every route."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from core.api import idempotency
from core.api.errors import ErrorSerializer


class Schema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        about = "A repeat with the same key gets the first answer, and changes nothing."
        key = OpenApiParameter(idempotency.HEADER, str, OpenApiParameter.HEADER, description=about)
        return [key] if self.method == "POST" else []

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer, "response").ref}}
            operation["responses"]["4XX"] = {"description": "Refused.", "content": content}
        return operation
