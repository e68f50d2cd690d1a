"""Which modules' knowledge a user may see. `modules` stands beside this app, so its model is found by name."""

from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from core.refusals import Forbidden
from core.roles import CURATORS, Visitor, require_role


def modules_of(user: Visitor) -> QuerySet[Any]:
    modules: QuerySet[Any] = apps.get_model("modules", "BusinessModule").objects.visible_to(user)
    return modules.order_by("code")


def seen_by(user: Visitor) -> Q:
    """Of entries and of documents."""
    return Q(module=None) | Q(module__in=modules_of(user))


def require_curator(user: User, module: Any) -> None:
    require_role(user, CURATORS)
    if module is not None and not modules_of(user).filter(pk=module.pk).exists():
        raise Forbidden(_("You are not a member of the module %(code)s.") % {"code": module.code})
