"""The loop's guards and endings, through the real tools and a scripted driver."""

from contextlib import closing
from decimal import Decimal

import pytest
from django.core.management import call_command

from agent import workbench
from agent.loop import Call, run_loop
from agent.migration import own_run
from agent.policy import fixed_policy
from agent.run import Run
from agent.tools import MIGRATION_TOOLS
from engine.errors import ToolError
from engine.proof.cases import Case
from tasks.leases import Lease
from tasks.models import MigrationTask

GIVE_UP = Call("request_human_review", {"reason": "Enough."})


def drive(task, driver, **limits):
    run = Run(own_run(task))
    with closing(run.bench):
        run_loop(MIGRATION_TOOLS, run, driver, **limits)
    return MigrationTask.objects.get(pk=task.pk)


def scripted(*calls):
    remaining = iter([*calls, GIVE_UP])
    return lambda run: next(remaining)


def raising(error):
    def fail(*arguments):
        raise error

    return fail


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (Call("run_shell"), "there is no tool 'run_shell'. The tools are sql_parse, "),
        (Call("sql_parse", {"task": 7}), "task: Extra inputs are not permitted"),
        (Call("request_human_review"), "reason: Field required"),
        (Call("generate_plan"), "no current result of sql_parse"),
        (Call("generate_code"), "no current result of generate_plan"),
        (Call("compile_java"), "no current result of generate_code"),
        (Call("verify_behavior"), "asked not to run anything"),
        (Call("generate_report"), "no current result of review_code"),
        (Call("finish_migration"), "no current result of review_code"),
    ],
)
def test_a_refusal_is_an_observation_and_changes_nothing(make_task, call, advice):
    task = drive(make_task(), scripted(call))
    refused, ended = task.log.all()
    assert (refused.round, refused.tool, refused.input, refused.success) == (1, call.tool, call.arguments, False)
    assert advice in refused.observation
    assert (ended.round, ended.success) == (2, True)
    assert (task.status, task.conclusion) == ("needs_review", "Enough.")
    assert not task.snapshots.exists()


def test_a_task_that_checks_given_files_generates_nothing(make_task):
    task = drive(make_task(generate=False), scripted(Call("sql_parse"), Call("generate_plan"), Call("generate_code")))
    assert ["generates nothing" in row.observation for row in task.log.all()] == [False, True, True, False]


def test_the_round_limit_ends_in_review(make_task):
    task = drive(make_task(), lambda run: Call("sql_parse"), max_rounds=3)
    assert (task.status, task.log.count()) == ("needs_review", 3)
    assert "limit of 3 rounds" in task.conclusion


def test_a_broken_tool_ends_in_review_with_the_cause(make_task, monkeypatch):
    monkeypatch.setattr(workbench, "translate", raising(KeyError("balance")))
    task = drive(make_task(), fixed_policy)
    assert task.status == "needs_review"
    assert task.conclusion == "rule_match failed through a fault in procport: KeyError: 'balance'"
    assert [(row.tool, row.success) for row in task.log.all()] == [
        ("sql_parse", True),
        ("rule_match", False),
        ("request_human_review", True),
    ]


def test_a_broken_driver_ends_in_review_with_the_cause(make_task):
    task = drive(make_task(), raising(RuntimeError("no idea")))
    assert task.status == "needs_review"
    assert "RuntimeError: no idea" in task.conclusion


def test_a_missing_program_ends_the_task_and_reaches_the_caller(make_task, monkeypatch):
    monkeypatch.setattr(workbench, "translate", raising(ToolError("No JDK.")))
    task = make_task()
    with pytest.raises(ToolError):
        drive(task, fixed_policy)
    task.refresh_from_db()
    assert (task.status, task.conclusion) == ("needs_review", "No JDK.")


def test_parsing_stores_the_module_and_its_tables(make_task):
    task = drive(make_task(), scripted(Call("sql_parse"), Call("sql_parse")))
    assert (task.module.code, task.module.source_db, task.module.target_stack) == ("bank", "postgres", "mybatis")
    table = task.module.tables.get()
    assert table.raw_ddl.startswith("CREATE TABLE account (")
    assert table.parsed_schema["primary_key"] == ["id"]
    balance = table.parsed_schema["columns"][1]
    assert (balance["type"], balance["nullable"], balance["comment"]) == ("numeric(12,2)", False, "余额")


def test_a_nul_is_cleaned_from_the_log_and_kept_in_cases(make_task):
    case = Case(name="odd", routine="twice", args={"text": "a\0b", "amount": Decimal("0.10000000000000000001")})
    task = drive(make_task(cases=[case]), scripted(Call("x\0", {"k\0": ["v\0"]}, "t\0")))
    row = task.log.first()
    assert (row.tool, row.input, row.thought) == ("x\ufffd", {"k\ufffd": ["v\ufffd"]}, "t\ufffd")
    run = Run(Lease(task.runs.get()))
    run.bench.close()
    assert run.request.cases == [case]


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert capsys.readouterr().out == "No changes detected\n"
