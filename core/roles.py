"""What kind of work a user may do. Which modules they may do it in is a matter of membership."""

from collections.abc import Collection

from django.contrib.auth.models import AbstractBaseUser, AnonymousUser, Group, User
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.refusals import Forbidden


class Role(models.TextChoices):
    CLIENT = "client", _("client")
    REVIEWER = "reviewer", _("reviewer")
    CURATOR = "curator", _("curator")
    ADMIN = "admin", _("admin")


Visitor = AbstractBaseUser | AnonymousUser
READERS = tuple(Role)
WRITERS = (Role.CLIENT, Role.REVIEWER, Role.ADMIN)
REVIEWERS = (Role.REVIEWER, Role.ADMIN)
CURATORS = (Role.CURATOR, Role.ADMIN)
ADMINS = (Role.ADMIN,)
_KNOWN = "_procport_roles"


def assigned_roles(user: Visitor) -> set[Role]:
    """An admin is Django's superuser, and each other role is a group."""
    if not isinstance(user, User):
        return set()
    if _KNOWN not in vars(user):
        names = {group.name for group in user.groups.all()} - {Role.ADMIN}
        vars(user)[_KNOWN] = {role for role in Role if role in names or (role == Role.ADMIN and user.is_superuser)}
    return set(vars(user)[_KNOWN])


def has_role(user: Visitor, roles: Collection[Role]) -> bool:
    return user.is_active and not assigned_roles(user).isdisjoint(roles)


def require_role(user: User, roles: Collection[Role]) -> None:
    if not has_role(user, roles):
        raise Forbidden(_("This needs one of these roles: %(roles)s.") % {"roles": ", ".join(roles)})


def set_roles(user: User, roles: Collection[str]) -> None:
    user.is_superuser, user.is_staff = Role.ADMIN in roles, bool(roles)
    user.save(update_fields=["is_superuser", "is_staff"])
    user.groups.set(Group.objects.get_or_create(name=role)[0] for role in roles if role != Role.ADMIN)
    vars(user).pop(_KNOWN, None)
