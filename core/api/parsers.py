"""Reads a JSON body."""

import json
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import IO, Any

from django.utils.translation import gettext as _
from rest_framework import exceptions, parsers

DEEPEST = 40


class ExactJsonParser(parsers.JSONParser):
    """A fraction stays a Decimal, so that no amount in a case loses a digit."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            data = json.loads(stream.read(), parse_float=Decimal, parse_constant=int)
            _require_depth(data, DEEPEST)
        except (ValueError, RecursionError, InvalidOperation) as error:
            raise exceptions.ParseError(_("The body is not valid JSON: %(cause)s") % {"cause": error}) from None
        return data


def _require_depth(value: Any, left: int) -> None:
    if isinstance(value, list | dict):
        if not left:
            raise ValueError(f"it is nested more than {DEEPEST} deep")
        for item in value.values() if isinstance(value, dict) else value:
            _require_depth(item, left - 1)
