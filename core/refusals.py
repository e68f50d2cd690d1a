"""Why a change was not made. The API and the admin each show these in their own way."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class Refused(Exception):
    status = 400
    code = "invalid"


class Forbidden(Refused):
    status = 403
    code = "permission_denied"


class Conflict(Refused):
    """The request is sound, but not in the target's present state."""

    status = 409
    code = "conflict"


def describe_invalid(field: str, error: "ValidationError") -> Refused:
    first = error.errors()[0]
    return Refused(f"{'.'.join(map(str, (field, *first['loc'])))}: {first['msg']}")
