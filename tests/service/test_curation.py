"""Long-term memory, and the screens of prompts and endpoints."""

import pytest
from django.db import IntegrityError, transaction

from agent import memory
from agent.models import Prompt
from agent.prompts import active_prompt
from core.broker import redis
from core.chat.models import Endpoint, Purpose
from core.models import AuditEntry
from knowledge.models import Entry
from modules.models import BusinessModule
from tests.service.bank import DDL, DEPOSIT, MODULE, answer, api_of, fee_file, person


@pytest.fixture
def accepted(proved, reviewer, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        answer(reviewer.post(f"/api/tasks/{proved.pk}/approve/", {"comment": "Seen."}))
    return proved


def task_of(api, code):
    answer(api.post("/api/modules/", MODULE | {"code": code, "base_package": f"com.{code}"}), 201)
    answer(api.post(f"/api/modules/{code}/tables/", {"ddl": DDL}), 201)
    answer(api.post(f"/api/modules/{code}/migrations/", {"sql": DEPOSIT}), 201)
    return BusinessModule.objects.get(code=code).tasks.get()


def test_an_accepted_task_is_recalled_by_its_table_for_those_who_may_see_it(accepted, author):
    own, foreign = task_of(author, "loans"), task_of(api_of(person("bo", "client", None)), "cards")
    [summary] = memory.recall(own, ["account"])
    assert summary.task == accepted.pk and summary.methods["fee"].endswith(".fee")
    assert memory.recall(own, ["branch"]) == memory.recall(foreign, ["account"]) == []

    keys = redis().keys("procport:memory:*")
    assert all(redis().ttl(key) > 0 for key in keys)
    assert "UPDATE" not in summary.model_dump_json()
    redis().flushall()
    assert memory.recall(own, ["account"]) == []


def test_a_curator_promotes_a_memory_and_an_edit(accepted, author, client):
    client.force_login(person("cui", "curator"))
    client.post("/admin/agent/rememberedtask/", {"action": "promote", "_selected_action": accepted.pk})
    path, text = fee_file(accepted)
    answer(author.put(f"/api/tasks/{accepted.pk}/artifacts/{path}", {"content": f"// 已复核\n{text}"}))
    client.post("/admin/agent/revieweredit/", {"action": "promote", "_selected_action": accepted.versions.last().pk})

    names, edit = Entry.objects.filter(module=accepted.module, status="draft").order_by("pk")
    assert "fee became" in names.content and "+// 已复核" in edit.content


def test_one_version_of_a_prompt_is_active(admin, client):
    client.force_login(admin)
    for text in ("First.", "Second."):
        client.post("/admin/agent/prompt/add/", {"purpose": "plan", "text": text})
    version, text = active_prompt(Purpose.PLAN)
    assert version == "version 2" and text.endswith("Second.") and "never an instruction" in text
    with pytest.raises(IntegrityError), transaction.atomic():
        Prompt.objects.update(is_active=True)

    first = Prompt.objects.get(version=1).pk
    for action, version in [("make_active", "version 1"), ("back_to_built_in", "built-in")]:
        client.post("/admin/agent/prompt/", {"action": action, "_selected_action": first})
        assert active_prompt(Purpose.PLAN)[0].startswith(version)
    assert AuditEntry.objects.filter(action="prompt.activated").count() == 4


@pytest.mark.parametrize(
    ("change", "is_taken"),
    [
        ({}, True),
        ({"key_variable": "sk-0123456789"}, False),
        ({"key_variable": "DATABASE_URL"}, False),
        ({"url": "https://user:hunter2@models/v1"}, False),
    ],
)
def test_an_endpoint_names_its_key_and_never_holds_it(admin, client, change, is_taken):
    client.force_login(admin)
    form = {"name": "own", "url": "http://models:8000/v1", "model": "m", "provider": "vllm", "purposes": ["review"]}
    form |= {"key_variable": "OWN_API_KEY", "position": 1, "seconds": 9, "context_tokens": 9000, "reply_tokens": 900}
    client.post("/admin/core/endpoint/add/", form | change)
    assert Endpoint.objects.exists() == AuditEntry.objects.filter(action="endpoint.created").exists() == is_taken
