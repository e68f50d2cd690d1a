from django import template
from django.utils.translation import gettext_lazy as _

from engine.report import verdicts
from tasks.models import TaskUnit

register = template.Library()
_SEVERITIES = {"info": _("note"), "warning": _("warning"), "review": _("to judge")}


@register.filter
def percent(share: float | None) -> str:
    return "" if share is None else verdicts.percent(share)


@register.filter
def file_name(path: str) -> str:
    return path.rpartition("/")[2]


@register.filter
def verdict_label(verdict: str) -> object:
    return TaskUnit.Verdict(verdict).label


@register.filter
def severity_label(severity: str) -> object:
    return _SEVERITIES[severity]
