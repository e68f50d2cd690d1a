"""The changes to users that the command line makes."""

import secrets

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from rest_framework.authtoken.models import Token

from core.audit import Program, record
from core.models import Installation
from core.refusals import Refused
from core.roles import Role, assigned_roles, set_roles

FIRST_ADMIN = "admin"


@transaction.atomic
def install() -> str | None:
    """The first start makes the secret key and an admin, and gives the admin's password."""
    if not Installation.objects.get_or_create(pk=1)[1]:
        return None
    known = User.objects.filter(username=FIRST_ADMIN).first()
    if known and (known.has_usable_password() or not known.is_superuser):
        return None
    return new_password(grant(FIRST_ADMIN, Role.ADMIN))


@transaction.atomic
def grant(username: str, role: Role) -> User:
    """Create the user if need be. Their other roles stay."""
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError as error:
        raise Refused(f"{username!r}: {error.messages[0]}") from None
    user, is_new = User.objects.select_for_update().get_or_create(username=username, defaults={"password": "!"})
    if not user.is_active:
        raise Refused(f"{username} was deactivated. An admin can make the user active again.")
    if role not in (roles := assigned_roles(user)):
        set_roles(user, {*roles, role})
        old, new = {"roles": sorted(roles)}, {"roles": sorted({*roles, role})}
        record(
            "user.created" if is_new else "user.changed", f"user {user}", acting_user=Program.COMMAND, old=old, new=new
        )
    return user


@transaction.atomic
def new_password(user: User) -> str:
    password = secrets.token_urlsafe(15)
    user.set_password(password)
    user.save(update_fields=["password"])
    record("user.password_set", f"user {user}", acting_user=Program.COMMAND)
    return password


@transaction.atomic
def token_of(user: User, *, renew: bool = False) -> str:
    if renew:
        Token.objects.filter(user=user).delete()
    token, is_new = Token.objects.get_or_create(user=user)
    if is_new:
        record("user.token_issued", f"user {user}", acting_user=Program.COMMAND)
    return token.key
