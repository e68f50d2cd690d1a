import pytest
from django.db import transaction
from django.urls import reverse

from core.models import AuditEntry
from core.refusals import Forbidden
from knowledge.actions import change_entry, create_entry
from knowledge.documents import import_document
from tests.knowledge.routes import CURATORS, ENTRY, api_routes, screens
from tests.service.bank import answer, api_of, person, refusal


@pytest.mark.parametrize("who", ["client", "curator", "outsider"])
def test_every_route_and_screen(who, bank, client):
    user = person(who, "reviewer", None) if who == "outsider" else person(who, who)
    api = api_of(user)
    for (name, method), (arguments, body, allowed, status) in api_routes().items():
        with transaction.atomic():
            response = getattr(api, method)(reverse(name, args=arguments), body, format="json")
            refused = 404 if method == "get" else 403
            assert response.status_code == (status if who in allowed else refused), (name, method)
            assert AuditEntry.objects.filter(actor=who).exists() == (who in allowed and method != "get")
            transaction.set_rollback(True)
    client.force_login(user)
    for name, (arguments, query, allowed) in screens().items():
        path = reverse(f"admin:{name}", args=arguments)
        assert (client.get(path, query).status_code == 200) == (who in allowed), name
        if who not in CURATORS:
            assert client.post(path, ENTRY | {"status": "draft", "publish": ""}).status_code < 500
            assert not AuditEntry.objects.filter(actor=who).exists(), name


def test_a_curator_of_no_module_neither_sees_nor_changes_its_knowledge(add, bank, curator, client):
    secret = add("费率", "保密费率", module=bank, category="private-category")
    import_document("private.md", b"Rates.", {"module": bank}, acting_user=curator)
    stranger = person("sam", "curator", None)
    api, shared = api_of(stranger), add("Shared", "For all.")

    assert [each["title"] for each in answer(api.get("/api/knowledge/entries/"))["results"]] == ["Shared"]
    assert answer(api.get("/api/knowledge/documents/"))["count"] == 0
    assert answer(api.get("/api/knowledge/search/", {"q": "费率"}))["hits"] == []
    assert "module" in refusal(api.get("/api/knowledge/search/", {"q": "费率", "module": "bank"}), 400)
    assert "module" in refusal(api.post("/api/knowledge/entries/", ENTRY | {"module": "bank"}), 400)
    for change in (
        lambda: create_entry(ENTRY | {"module": bank}, acting_user=stranger),
        lambda: change_entry(secret, {"module": None}, acting_user=stranger),
        lambda: change_entry(shared, {"module": bank}, acting_user=stranger),
    ):
        with pytest.raises(Forbidden):
            change()
    client.force_login(stranger)
    for page in ("entry/", "document/", f"entry/search/?q=费&module={bank.pk}"):
        text = client.get(f"/admin/knowledge/{page}").text
        assert not any(word in text for word in ("费率", "private", ">bank<"))
