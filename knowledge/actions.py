"""The changes that can be made to an entry."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from core.audit import changed, record
from core.refusals import Conflict, Refused
from core.text import storable
from knowledge.models import Entry
from knowledge.scope import require_curator
from knowledge.tags import tidy_tags

LABELS = ("category", "sql_type", "scenario", "tags", "module", "status", "effective_from", "effective_until")
FIELDS = ("title", "content", *LABELS)
MOST_IN_A_BATCH = 500


@transaction.atomic
def create_entry(fields: Mapping[str, Any], *, acting_user: User) -> Entry:
    """`module` is a module or None. Without a `status`, the entry is published."""
    require_curator(acting_user, fields.get("module"))
    entry = filled(Entry(), fields)
    entry.save()
    record("entry.created", entry.audit_name, acting_user=acting_user, new=_state(entry))
    return entry


@transaction.atomic
def create_entries(batch: Sequence[Mapping[str, Any]], *, acting_user: User) -> list[Entry]:
    """All of them, or none."""
    if not 0 < len(batch) <= MOST_IN_A_BATCH:
        raise Refused(_("A batch holds 1 to %(most)d entries.") % {"most": MOST_IN_A_BATCH})
    entries = []
    for place, fields in enumerate(batch):
        try:
            entries.append(create_entry(fields, acting_user=acting_user))
        except Refused as refusal:
            raise type(refusal)(f"entries.{place}: {refusal}") from None
    return entries


@transaction.atomic
def change_entry(entry: Entry, fields: Mapping[str, Any], *, acting_user: User) -> Entry:
    entry = _locked(entry, acting_user)
    require_curator(acting_user, fields.get("module"))
    before, embedded = _state(entry), (entry.head, entry.content)
    old, new = changed(before, _state(filled(entry, fields)))
    if "module" in new and entry.document_id:
        raise Conflict(_("An imported entry stays in the module of its document."))
    if new:
        entry.save()
        if (entry.head, entry.content) != embedded:
            entry.passages.update(entry=None)
        record("entry.changed", entry.audit_name, acting_user=acting_user, old=old, new=new)
    return entry


@transaction.atomic
def delete_entry(entry: Entry, *, acting_user: User) -> None:
    entry = _locked(entry, acting_user)
    record("entry.deleted", entry.audit_name, acting_user=acting_user, old=_state(entry))
    entry.delete()


def filled(entry: Entry, fields: Mapping[str, Any]) -> Entry:
    """With these fields set, checked and indexed, but not saved."""
    for name in fields.keys() & FIELDS:
        value = storable(fields[name])
        setattr(entry, name, value.replace("\r\n", "\n").strip("\n") if isinstance(value, str) else value)
    entry.tags = tidy_tags(entry.tags or ())
    try:
        entry.clean_fields(exclude={field.name for field in Entry._meta.fields} - {*FIELDS} | {"module"})
    except ValidationError as error:
        raise Refused(" ".join(f"{name}: {messages[0]}" for name, messages in error.message_dict.items())) from None
    if not (entry.title.strip() and entry.content.strip()):
        raise Refused(_("An entry needs a title and content."))
    if entry.effective_from and entry.effective_until and entry.effective_from > entry.effective_until:
        raise Refused(_("The last effective day is before the first."))
    entry.index()
    return entry


def _locked(entry: Entry, user: User) -> Entry:
    if not (locked := Entry.objects.select_for_update(no_key=True).filter(pk=entry.pk).first()):
        raise Conflict(_("The entry was deleted."))
    require_curator(user, locked.module)
    return locked


def _state(entry: Entry) -> dict[str, Any]:
    values = {name: getattr(entry, name) for name in FIELDS}
    return {name: value if isinstance(value, list | None) else str(value) for name, value in values.items()}
