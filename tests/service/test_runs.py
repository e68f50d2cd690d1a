"""Leases, cancellations and faults, at moments that a real worker cannot be made to hit."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agent import migration
from agent.loop import Call
from agent.migration import work_on
from agent.policy import fixed_policy
from engine.errors import ToolError
from tasks.leases import LeaseLost
from tasks.runs import claim_run, take_back_lost_runs, writing
from tests.service.bank import FEE, answer, refusal, work


@pytest.fixture
def task(submit, author):
    task = submit(sql=FEE, verify=False)
    answer(author.post(f"/api/tasks/{task.pk}/start/"), 202)
    return task


def lose_the_worker(task):
    task.runs.update(lease_until=timezone.now() - timedelta(hours=1))
    take_back_lost_runs()
    task.refresh_from_db()


def tools(task):
    return list(task.log.values_list("tool", flat=True))


def test_a_worker_that_lost_its_lease_cannot_write(task):
    first = claim_run(task.runs.get())
    assert claim_run(task.runs.get()) is None
    take_back_lost_runs()
    first.check()

    lose_the_worker(task)
    second = claim_run(task.runs.get())
    with pytest.raises(LeaseLost), writing(first):
        pass
    with writing(second) as run:
        assert run.attempts == 2


def test_a_worker_that_wakes_up_late_leaves_no_trace(task):
    def freezing(run):
        if run.steps:
            lose_the_worker(task)
        return fixed_policy(run)

    work_on(task.runs.get().pk, freezing)
    assert (task.status, tools(task)) == ("queued", ["sql_parse"])
    work(task)
    assert task.status == "completed" and tools(task).count("sql_parse") == 1


def test_the_third_lost_worker_sends_the_task_to_review(task):
    for status in ("queued", "queued", "needs_review"):
        claim_run(task.runs.get())
        lose_the_worker(task)
        assert task.status == status
    assert "lost its worker 3 times" in task.risks[0]["text"]
    assert claim_run(task.runs.get()) is None


def test_an_unexpected_exception_is_among_the_risks_without_its_secret(task, monkeypatch):
    def broken(*arguments):
        raise RuntimeError("no route to postgresql://app:hunter2@db/x")

    monkeypatch.setattr(migration, "run_loop", broken)
    work(task)
    assert task.status == "needs_review"
    assert "RuntimeError: no route to postgresql://app:[redacted]@db/x" in task.risks[0]["text"]


def test_a_missing_program_outside_any_tool_is_named_at_once(task, monkeypatch):
    def broken(*arguments):
        raise ToolError("No JDK.")

    monkeypatch.setattr(migration, "Run", broken)
    work(task)
    assert (task.status, task.risks[0]["text"]) == ("needs_review", "No JDK.")


def test_logged_arguments_are_redacted(task):
    calls = iter(
        [
            Call("sql_parse", {"api_key": "k", "nested": [{"url": "mysql://u:hunter2@h", "sql": "密码='hunter2'"}]}),
            Call("request_human_review", {"reason": "password=hunter2"}),
        ]
    )
    work_on(task.runs.get().pk, lambda run: next(calls))
    task.refresh_from_db()
    assert task.log.first().input["api_key"] == "[redacted]"
    assert "hunter2" not in str([list(task.log.values()), task.conclusion, task.risks])


def test_cancel_stops_a_run_between_tools(task, author):
    def cancelling(run):
        if len(run.steps) == 2:
            assert answer(author.post(f"/api/tasks/{task.pk}/cancel/"), 202)["status"] == "running"
        return fixed_policy(run)

    work_on(task.runs.get().pk, cancelling)
    task.refresh_from_db()
    assert (task.status, task.conclusion) == ("cancelled", "Cancelled by ada.")
    assert tools(task) == ["sql_parse", "rule_match"]
    refusal(author.post(f"/api/tasks/{task.pk}/cancel/"), 409)


def test_a_cancelled_run_is_never_begun(task, author):
    assert answer(author.post(f"/api/tasks/{task.pk}/cancel/"), 202)["status"] == "cancelled"
    work(task)
    assert (task.status, tools(task)) == ("cancelled", [])


def test_a_case_for_a_missing_routine_ends_in_review_with_the_cause(submit, author):
    task = submit(sql=FEE, cases=[{"name": "a", "routine": "feee", "args": {}}])
    answer(author.post(f"/api/tasks/{task.pk}/start/"), 202)
    work(task)
    assert task.status == "needs_review" and "feee" in task.risks[0]["text"]
