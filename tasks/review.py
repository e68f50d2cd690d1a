"""What reviewers do: claim, approve and reject, for a whole task or for chosen units."""

from collections.abc import Collection, Mapping

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from core.refusals import Conflict, Forbidden, Refused
from core.roles import ADMINS, REVIEWERS, has_role
from core.text import storable
from modules.actions import require_access
from tasks.models import Decision, MigrationTask, TaskUnit
from tasks.models.review import Review
from tasks.state import announce, lock_task
from tasks.units import settle, to_review

Keys = Collection[str] | None
LONGEST_COMMENT = 10_000
_NAMES_SHOWN = 5


@transaction.atomic
def approve(
    task: MigrationTask, comment: str, keys: Keys = None, seen: Mapping[str, str] | None = None, *, acting_user: User
) -> None:
    """`seen` has the hashes of the units as the reviewer saw them."""
    units = _open_units(task, keys, acting_user)
    if task.created_by_id == acting_user.pk and not settings.AUTHORS_MAY_APPROVE:
        raise Forbidden(_("The author of a task cannot approve it."))
    if not units:
        raise Conflict(_("The task has no unit to approve."))
    stale = [unit for unit in units if not unit.is_current]
    if stale or (keys is None and task.is_edited):
        cause = _("Validate or retry the task first. No verdict holds for the present code of: %(units)s.")
        raise Conflict(cause % {"units": _named(stale or units)})
    if (task.snapshot("compilation") or {}).get("errors") != []:
        raise Conflict(_("The project does not compile."))
    if not comment.strip() and (unproved := [unit for unit in units if unit.verdict != TaskUnit.Verdict.VERIFIED]):
        raise Refused(
            _("Say in a comment why you approve what is not verified: %(units)s.") % {"units": _named(unproved)}
        )
    _decide(task, units, Review.APPROVED, comment, seen, acting_user)


@transaction.atomic
def reject(
    task: MigrationTask, comment: str, keys: Keys = None, seen: Mapping[str, str] | None = None, *, acting_user: User
) -> None:
    units = _open_units(task, keys, acting_user)
    if not comment.strip():
        raise Refused(_("A rejection needs a comment, which the next run receives."))
    if not units:
        task.decisions.create(review=Review.REJECTED, comment=storable(comment), reviewer=acting_user.username)
    _decide(task, units, Review.REJECTED, comment, seen, acting_user)


@transaction.atomic
def claim(task: MigrationTask, keys: Keys = None, *, acting_user: User) -> None:
    """Keeps other reviewers off these units, until they are decided or released."""
    _hand_over(task, _open_units(task, keys, acting_user), acting_user, acting_user)


@transaction.atomic
def release(task: MigrationTask, keys: Keys = None, *, acting_user: User) -> None:
    """An admin can release anybody's claim."""
    require_access(acting_user, task.module, REVIEWERS)
    lock_task(task)
    units = chosen_units(task, keys)
    if not has_role(acting_user, ADMINS):
        units = units if keys else [unit for unit in units if unit.claimed_by_id == acting_user.pk]
        require_unclaimed(units, acting_user)
    _hand_over(task, units, None, acting_user)


def chosen_units(task: MigrationTask, keys: Keys) -> list[TaskUnit]:
    units = {unit.key: unit for unit in to_review(task).select_related("claimed_by")}
    if unknown := [key for key in keys or () if key not in units]:
        raise Refused(_("The task has no unit %(unit)s to review.") % {"unit": unknown[0]})
    if keys is not None and not keys:
        raise Refused(_("Choose at least one unit."))
    return [unit for unit in units.values() if keys is None or unit.key in keys]


def require_unclaimed(units: list[TaskUnit], user: User) -> None:
    if taken := [unit for unit in units if unit.claimed_by and unit.claimed_by != user]:
        claimed = {"units": _named(taken), "reviewer": taken[0].claimed_by}
        raise Conflict(_("%(reviewer)s has claimed %(units)s.") % claimed)


def _open_units(task: MigrationTask, keys: Keys, user: User) -> list[TaskUnit]:
    require_access(user, task.module, REVIEWERS)
    lock_task(task)
    if not task.is_reviewable:
        raise Conflict(_("A task that is %(status)s cannot be reviewed.") % {"status": task.get_status_display()})
    units = chosen_units(task, keys)
    require_unclaimed(units, user)
    return units


def _decide(
    task: MigrationTask, units: list[TaskUnit], review: Review, comment: str, seen: Mapping[str, str] | None, user: User
) -> None:
    if seen is not None and (moved := [unit for unit in units if seen.get(unit.key) != unit.content_hash]):
        raise Conflict(_("Look again first. These changed since you saw them: %(units)s.") % {"units": _named(moved)})
    hashes = {unit.key: unit.content_hash for unit in units}
    Decision.objects.bulk_create(
        Decision(
            task=task, unit=key, review=review, content_hash=each, comment=storable(comment), reviewer=user.username
        )
        for key, each in hashes.items()
    )
    task.units.filter(key__in=hashes).update(review=review, claimed_by=None)
    old = {unit.key: unit.review for unit in units}
    announce(task, f"units.{review}", acting_user=user, old=old, new={"hashes": hashes, "comment": comment})
    settle(task, acting_user=user)


def _hand_over(task: MigrationTask, units: list[TaskUnit], to: User | None, user: User) -> None:
    if old := {unit.key: unit.claimed_by and unit.claimed_by.username for unit in units if unit.claimed_by != to}:
        task.units.filter(key__in=old).update(claimed_by=to)
        new = dict.fromkeys(old, to and to.username)
        announce(task, "units.claimed" if to else "units.released", acting_user=user, old=old, new=new)


def _named(units: list[TaskUnit]) -> str:
    return ", ".join(unit.key for unit in units[:_NAMES_SHOWN]) + ", …" * (len(units) > _NAMES_SHOWN)
