"""A module with tools on, from its task to a write on its data source."""

import json

import pytest
from django.test import Client

from ask.models import DataSource, WriteRequest
from ask.tools.approved import approved_tools, carry_out, propose
from core.refusals import Refused
from modules.dictionary import curate_table
from modules.models import BusinessModule
from tasks.models import MigrationTask
from tasks.review import approve
from tests.service.bank import DDL, DEPOSIT, FEE, LEVY, MODULE, answer, api_of, person, refusal, unzipped, work
from tests.tools.conftest import live_database
from tests.tools.routes import waiting
from tests.warm import warm_jvm

TOLL = "CREATE FUNCTION toll(p_sum integer) RETURNS integer LANGUAGE plpgsql AS $$ BEGIN RETURN levy(p_sum); END $$;"


@pytest.fixture(autouse=True)
def _quick_clients(settings):
    settings.WHITENOISE_AUTOREFRESH = True


def test_from_a_task_to_a_write(platform, postgres_server, monkeypatch):
    ada = person("ada", "client", None)
    author = api_of(ada)
    assert answer(author.post("/api/modules/", MODULE | {"has_tools": True}), 201)["has_tools"]
    answer(author.post("/api/modules/bank/tables/", {"ddl": DDL}), 201)
    module, rui = BusinessModule.objects.get(), person("rui", "reviewer")
    reviewer = api_of(rui)

    def migrated(sql):
        made = answer(author.post("/api/modules/bank/migrations/", {"sql": sql, "budget": 30}), 201)
        answer(author.post(f"/api/tasks/{made['id']}/start/"), 202)
        work(task := MigrationTask.objects.get(pk=made["id"]))
        return task

    def names():
        return [tool.name for tool in approved_tools(module)]

    first, second = migrated(DEPOSIT), migrated(FEE + LEVY + TOLL)
    assert (first.status, second.status, names()) == ("completed", "needs_review", ["run_deposit"])
    approve(second, "Seen.", ["fee", "toll"], acting_user=rui)
    assert names() == ["run_deposit", "calculate_fee"]
    answer(reviewer.post(f"/api/tasks/{second.pk}/approve/", {"comment": "Seen."}))
    assert names() == ["run_deposit", "calculate_fee", "calculate_levy", "calculate_toll"]

    assert ".procport/tools.json" in unzipped(author.get(f"/api/tasks/{first.pk}/download/"))
    merged = unzipped(author.get("/api/modules/bank/download/"))
    assert {each["function"]["name"] for each in json.loads(merged["tools.json"])} == set(names())
    with warm_jvm() as jvm:
        assert "src/main/java/com/acme/bank/tools/RunDepositTool.java" in merged and not jvm.compile(merged).errors

    source = DataSource.objects.create(module=module, name="live", url_variable="BANK_DATA_URL")

    def depositing():
        return propose(source, "run_deposit", {"id": 1, "amount": "0.10"}, acting_user=ada, key="k")

    with live_database(postgres_server, "approved", [DDL, "INSERT INTO account VALUES (1, 0.20)"]) as live:
        monkeypatch.setenv("BANK_DATA_URL", live.url())
        for cause, change in [("read-only", {"is_writable": True}), ("not among", {"writes": ["run_deposit"]})]:
            with pytest.raises(Refused, match=cause):
                depositing()
            DataSource.objects.update(**change)
        marked = {"columns": [{"name": "balance", "is_secret": True}]}
        curate_table(module.tables.get(), marked, acting_user=person("cui", "curator"))
        request = depositing()
        assert request.changes[0]["hidden"] == ["balance"] and "0.20" not in str(request.changes)
        with pytest.raises(Refused, match="not ready"):
            carry_out(request)
        assert "who asked" in refusal(reviewer.post(f"/api/writes/{request.pk}/confirm/"), 403)
        answer(author.post(f"/api/writes/{request.pk}/confirm/"))
        assert [carry_out(request).status, carry_out(request).status] == ["done", "done"]
        assert live.value("SELECT balance FROM account") == "0.30"

    path, text = next(each for each in first.files("project").items() if " deposit(" in each[1])
    answer(author.put(f"/api/tasks/{first.pk}/artifacts/{path}", {"content": text + "\n// Changed.\n"}))
    assert "run_deposit" not in names()


def test_an_assistants_token_cannot_confirm_its_own_write(platform):
    module = BusinessModule.objects.create(**MODULE)
    ada, rui = person("ada", "reviewer"), person("rui", "reviewer")
    write = waiting(module, caller="ada", user=ada)
    assert "assistant holds" in refusal(api_of(ada).post(f"/api/writes/{write.pk}/confirm/"), 403)

    browser, page = Client(), f"/admin/ask/writerequest/{write.pk}/change/"
    for user, decision, status in [
        (ada, "confirm", "unapproved"),
        (ada, "approve", "unapproved"),
        (rui, "approve", "ready"),
    ]:
        browser.force_login(user)
        shown = browser.post(page, {"do": decision}, follow=True).text
        assert WriteRequest.objects.get().status == status and "&lt;script&gt;" in shown
