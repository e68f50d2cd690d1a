import json

import pytest

from core.models import AuditEntry
from core.refusals import Refused
from knowledge.models import Entry
from tests.knowledge.routes import ENTRY
from tests.service.bank import answer, refusal

ENTRIES = "/api/knowledge/entries/"


def test_an_entry_is_created_changed_and_deleted_with_its_audit_rows(api):
    labels = {"tags": ["Dynamic SQL", "dynamic_sql，命名"], "module": "bank", "effective_from": "2020-01-01"}
    made = answer(api.post(ENTRIES, ENTRY | labels), 201)
    assert (made["tags"], made["status"], made["module"]) == (["dynamic-sql", "命名"], "published", "bank")
    assert answer(api.get(ENTRIES, {"tag": "DYNAMIC_SQL", "module": "bank"}))["results"] == [made]
    assert (
        answer(api.get(ENTRIES, {"tag": "other"}))["count"] == answer(api.get(ENTRIES, {"document": 1}))["count"] == 0
    )

    route = f"{ENTRIES}{made['id']}/"
    assert answer(api.put(route, made | {"title": "Prefixes"}))["title"] == "Prefixes"
    answer(api.patch(route, {"title": "Prefixes"}))
    assert api.delete(route).status_code == 204
    created, changed, deleted = AuditEntry.objects.filter(action__startswith="entry.").order_by("pk")
    assert (created.actor, created.new["effective_from"], deleted.old["module"]) == ("cui", "2020-01-01", "bank")
    assert (changed.old, changed.new) == ({"title": "Names"}, {"title": "Prefixes"})


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"content": " \n "}, "needs a title and content"),
        ({"content": "x" * 20_001}, "content: Ensure this field has no more than 20000"),
        ({"tags": ["x" * 51]}, "at most 50 characters"),
        ({"tags": [",".join("abcdefghijklmnopqrstu")]}, "no more than 20"),
        ({"effective_from": "2026-02-01", "effective_until": "2026-01-31"}, "before the first"),
        ({"tag": ["x"]}, "no such field"),
    ],
)
def test_one_bad_entry_refuses_its_batch(api, fields, cause):
    message = refusal(api.post(f"{ENTRIES}batch/", {"entries": [ENTRY, ENTRY | fields]}), 400)
    assert message.startswith("entries.1") and cause in message
    assert not Entry.objects.exists()


def test_the_action_checks_what_no_form_has_checked(add):
    with pytest.raises(Refused, match=r"title: .*200.* status: "):
        add("x" * 201, "text", status="live")
    assert add("NUL", "a\0b", status="draft").content == "a\ufffdb"


def test_the_forms_create_edit_and_keep_text_as_text(client, curator, bank):
    client.force_login(curator)
    markup = "<script>alert(1)</script>"
    form = {"title": markup, "content": f"命名\r\n{markup}", "tags": f"a, {markup}", "status": "published"}
    page = client.post("/admin/knowledge/entry/add/", form, follow=True)
    entry = Entry.objects.get()
    assert (entry.content, entry.tags) == (f"命名\n{markup}", ["a", markup])
    assert "reads English only" in page.text
    edit = f"/admin/knowledge/entry/{entry.pk}/edit/"
    found = client.post("/admin/knowledge/entry/search/", {"q": "命名"})
    for shown in (page, found, client.get("/admin/knowledge/entry/"), client.get(edit)):
        assert markup not in shown.text and "&lt;script&gt;alert" in shown.text

    page = client.post(edit, form | {"module": bank.pk, "effective_until": "2020-01-01"}, follow=True)
    assert "not in effect today" in page.text and Entry.objects.get().module == bank

    batch = "/admin/knowledge/entry/batch/"
    assert "entries.1.content" in client.post(batch, {"entries": json.dumps([ENTRY, {"title": "x"}])}).text
    assert "Entries created: 2." in client.post(batch, {"entries": json.dumps([ENTRY] * 2)}, follow=True).text
    client.post(f"/admin/knowledge/entry/{entry.pk}/delete/")
    assert [*Entry.objects.values_list("title", flat=True)] == ["Names", "Names"]
