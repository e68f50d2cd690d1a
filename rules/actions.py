"""The changes that can be made to a rule. Their audit rows are its history."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from core.audit import changed, record
from core.refusals import Conflict, Refused
from core.roles import CURATORS, require_role
from core.text import storable
from rules.models import FIELDS, Rule


@transaction.atomic
def create_rule(fields: Mapping[str, Any], *, acting_user: User) -> Rule:
    require_role(acting_user, CURATORS)
    rule = Rule()
    _save(rule, fields)
    record("rule.created", rule.audit_name, acting_user=acting_user, new=_state(rule))
    return rule


@transaction.atomic
def change_rule(rule: Rule, fields: Mapping[str, Any], *, acting_user: User) -> Rule:
    require_role(acting_user, CURATORS)
    rule = _locked(rule)
    before = _state(rule)
    _save(rule, fields)
    old, new = changed(before, _state(rule))
    if new:
        record("rule.changed", rule.audit_name, acting_user=acting_user, old=old, new=new)
    return rule


@transaction.atomic
def delete_rule(rule: Rule, *, acting_user: User) -> None:
    require_role(acting_user, CURATORS)
    rule = _locked(rule)
    record("rule.deleted", rule.audit_name, acting_user=acting_user, old=_state(rule))
    rule.delete()


def _locked(rule: Rule) -> Rule:
    if not (locked := Rule.objects.select_for_update().filter(pk=rule.pk).first()):
        raise Conflict(_("The rule was deleted."))
    return locked


def _save(rule: Rule, fields: Mapping[str, Any]) -> None:
    for name in fields.keys() & FIELDS:
        value = storable(fields[name])
        # A browser sends CR LF, which would count as a change to every text of several lines.
        setattr(rule, name, value.replace("\r\n", "\n") if isinstance(value, str) else value)
    try:
        rule.clean_fields()
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        raise Refused(f"{name}: {messages[0]}") from None
    # NaN passes the field's own limits.
    if not 0 <= rule.confidence <= 1:
        raise Refused(_("The confidence is a number from 0 to 1."))
    try:
        with transaction.atomic():
            rule.save()
    except IntegrityError:
        raise Conflict(_("There is a rule named %(name)s already.") % {"name": rule.name}) from None


def _state(rule: Rule) -> dict[str, Any]:
    return {name: getattr(rule, name) for name in FIELDS}
