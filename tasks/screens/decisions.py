"""Carries out what a reviewer chose, on a task's page or in the queue."""

from collections.abc import Collection, Mapping

from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from core.refusals import Refused
from tasks import actions, review
from tasks.models import MigrationTask
from tasks.review import LONGEST_COMMENT

DONE = {
    "claim": _("Claimed."),
    "release": _("Released."),
    "approve": _("Approved."),
    "reject": _("Rejected."),
    "retry": _("A new run is queued."),
}


def decide(choice: str, task: MigrationTask, keys: Collection[str] | None, form: Mapping[str, str], user: User) -> None:
    """The form has `comment`, and the hash that the page showed for each unit as `hash-ID`."""
    comment = form.get("comment", "").replace("\r\n", "\n")
    if len(comment) > LONGEST_COMMENT:
        raise Refused(_("A comment has at most %(most)d characters.") % {"most": LONGEST_COMMENT})
    seen = {key: form.get(f"hash-{pk}", "") for pk, key in task.units.values_list("pk", "key")}
    match choice:
        case "claim":
            review.claim(task, keys, acting_user=user)
        case "release":
            review.release(task, keys, acting_user=user)
        case "approve":
            review.approve(task, comment, keys, seen, acting_user=user)
        case "reject":
            review.reject(task, comment, keys, seen, acting_user=user)
        case "retry":
            keeps = "drop_edits" not in form
            actions.retry(task, keys, keep_edits=keeps, keep_overrides=keeps, acting_user=user)
