"""Real workers, and what can happen to them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
from django.contrib.auth.models import User

from core.broker import QUEUE, celery, redis
from core.models import AuditEntry, OutboxEvent
from tasks.models import MigrationTask, ProofShare
from tasks.runs import RUN
from tests.service.bank import DEPOSIT, FEE, MIGRATION, answer
from tests.service.live import at_rest, until

COMPILING = ["sql_parse", "rule_match", "generate_plan", "generate_code", "review_code", "compile_java"]
UNPROVED = [*COMPILING, "generate_report", "finish_migration"]
PROVED = [*COMPILING, "verify_behavior", "generate_report", "finish_migration"]
CLIENTS = 20


def assert_ended_once(task, tools):
    assert at_rest(task).status == "completed", task.conclusion
    assert list(task.log.values_list("round", "tool", "success")) == [(*each, True) for each in enumerate(tools, 1)]
    assert task.runs.count() == 1
    assert AuditEntry.objects.filter(target=str(task), action="task.completed").count() == 1
    assert OutboxEvent.objects.filter(data__task=task.pk, type="task.completed").count() == 1
    assert {"report.json", "pom.xml"} <= set(task.artifacts.values_list("path", flat=True))
    assert set(task.versions.values_list("number", flat=True)) == {1}


def kill_with_all_it_started(command):
    """As a power cut would."""
    process = psutil.Process(command.process.pid)
    # A sandbox's keeper is left to clear up, as it does after any kill.
    service = [each for each in process.children(recursive=True) if "config.service" in command_line(each)]
    for each in (process, *service):
        with suppress(psutil.NoSuchProcess):
            each.kill()


def command_line(process):
    with suppress(psutil.NoSuchProcess):
        return process.cmdline()
    return []


def test_another_worker_goes_on_from_the_last_finished_tool_of_a_killed_one(launch, submit, author):
    task = submit(sql=DEPOSIT + FEE, budget=40)
    first = launch("worker", "--concurrency", "1")
    answer(author.post(f"/api/tasks/{task.pk}/start/"), 202)
    until(MigrationTask.objects.filter(stage="verify_behavior").exists)
    kill_with_all_it_started(first)
    finished = list(task.log.values_list("pk", flat=True))
    assert len(finished) == len(COMPILING)

    launch("worker", "--concurrency", "1")
    assert_ended_once(task, PROVED)
    assert list(task.log.values_list("pk", flat=True)[: len(finished)]) == finished
    assert task.runs.get().attempts == 2
    assert task.verdicts == {"verified": 2}


def test_a_flushed_redis_loses_neither_a_waiting_run_nor_a_running_one(launch, submit, author):
    running, waiting = submit(sql=FEE, verify=False), submit(sql=DEPOSIT, verify=False)
    launch("worker", "--concurrency", "1")
    answer(author.post(f"/api/tasks/{running.pk}/start/"), 202)
    until(MigrationTask.objects.filter(status="running").exists)
    answer(author.post(f"/api/tasks/{waiting.pk}/start/"), 202)
    assert redis().llen(QUEUE) >= 1
    redis().flushall()

    for task in (running, waiting):
        assert_ended_once(task, UNPROVED)
        assert task.runs.get().attempts == 1


def test_a_message_that_comes_again_starts_nothing(launch, submit, author):
    task = submit(sql=FEE, verify=False)
    answer(author.post(f"/api/tasks/{task.pk}/start/"), 202)
    celery().send_task(RUN, [task.runs.get().pk])
    assert redis().llen(QUEUE) == 2
    launch("worker", "--concurrency", "2")
    at_rest(task)
    celery().send_task(RUN, [task.runs.get().pk])
    until(lambda: not redis().llen(QUEUE) and not redis().exists("unacked"))

    assert_ended_once(task, UNPROVED)
    assert task.runs.get().attempts == 1


def test_twenty_clients_start_one_task_and_create_one_with_a_key(launch, submit):
    task = submit(sql=FEE, verify=False)
    with launch("serve", "--port", "0").client(User.objects.get(username="ada")) as http:
        answer(http.get("/healthz"))
        starts = all_at_once(lambda: http.post(f"/api/tasks/{task.pk}/start/"))
        assert sorted(each.status_code for each in starts) == [202] + [409] * (CLIENTS - 1)

        key = {"Idempotency-Key": "once"}
        made = all_at_once(lambda: http.post("/api/modules/bank/migrations/", json=MIGRATION, headers=key))
        assert len({answer(each, 201)["id"] for each in made}) == 1
    assert MigrationTask.objects.count() == 2
    assert_ended_once(task, UNPROVED)


def all_at_once(request):
    gate = threading.Barrier(CLIENTS)

    def client(_number):
        gate.wait()
        return request()

    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(pool.map(client, range(CLIENTS)))


def test_a_large_modules_proof_is_shared_and_outlives_a_helper(launch, submit, author):
    task = submit(sql="".join(FEE.replace("fee", f"fee_{name}") for name in "abcdef"), budget=40)
    worker = launch("worker", "--concurrency", "2", PROCPORT_UNITS_PER_SHARE="2")
    answer(author.post(f"/api/tasks/{task.pk}/start/"), 202)
    until(MigrationTask.objects.filter(status="running").exists)

    helped = until(ProofShare.objects.filter(state="running").exclude(worker=task.runs.get().worker).first)
    helper = int(helped.worker.rpartition(":")[2])
    next(each for each in psutil.Process(worker.process.pid).children(recursive=True) if each.pid == helper).kill()
    worker.may_log_faults = True

    assert_ended_once(task, PROVED)
    assert task.verdicts == {"verified": 6}
    assert task.runs.get().attempts == 1
