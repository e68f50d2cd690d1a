"""Whole runs, with the real translator, compiler and sandbox."""

import re

import pytest

from agent import proving, workbench
from agent.loop import Call
from agent.migration import run_task
from agent.policy import fixed_policy
from engine.proof.cases import Case
from engine.translate import translate
from tasks.models import MigrationTask

TO_THE_REPORT = [
    "sql_parse",
    "rule_match",
    "generate_plan",
    "generate_code",
    "review_code",
    "compile_java",
    "generate_report",
]


def verdicts(run):
    return {unit.id: unit.verdict for unit in run.stages.report.units}


def spoil(monkeypatch, unit_id, change):
    """Make the translator get one unit's class wrong for as long as that unit is in it."""

    def faulty_translate(module, options, excluded):
        translation = translate(module, options, excluded)
        if binding := next(unit.binding for unit in translation.manifest.units if unit.id == unit_id):
            path = f"src/main/java/{binding.java_class.replace('.', '/')}.java"
            translation.files[path] = change(translation.files[path])
        return translation

    monkeypatch.setattr(workbench, "translate", faulty_translate)


def test_a_stopped_command_is_cancelled_and_its_rows_are_enough_to_go_on(make_task):
    def stop_before_compiling(run):
        if run.stages.gates:
            raise KeyboardInterrupt
        return fixed_policy(run)

    task = make_task()
    with pytest.raises(KeyboardInterrupt):
        run_task(task, stop_before_compiling)
    task = MigrationTask.objects.get(pk=task.pk)
    assert (task.status, task.stage) == ("cancelled", "review_code")

    run = run_task(task)
    assert task.status == run.stages.report.status == "completed"
    assert list(task.log.values_list("tool", flat=True)) == [*TO_THE_REPORT, "finish_migration"]
    snapshots = dict(task.snapshots.values_list("stage", "data"))
    assert set(snapshots) == {"parsed", "rules", "plan", "manifest", "gates", "compilation", "report"}
    plan = next(unit for unit in snapshots["plan"] if unit["id"] == "twice")
    assert (plan["method"].rpartition(".")[2], plan["outputs"]) == ("twice", ["return value"])
    assert {"pom.xml", "report.json", "report.html"} <= set(task.artifacts.values_list("path", flat=True))


def test_finishing_is_refused_on_unproved_or_stale_results(make_task):
    tools = [*TO_THE_REPORT, "finish_migration", "generate_code", "finish_migration"]
    calls = iter([*map(Call, tools), Call("request_human_review", {"reason": "Stuck."})])
    run = run_task(make_task(verify=True), lambda run: next(calls))
    unproved, stale = (step.observation for step in run.steps if not step.success)
    assert "not run against the original" in unproved
    assert "no current result of review_code" in stale
    assert run.task.status == "needs_review"
    assert not run.task.artifacts.filter(kind="report").exists()


def test_a_report_does_not_say_completed_of_a_task_sent_to_review(make_task):
    calls = iter([*map(Call, TO_THE_REPORT), Call("request_human_review", {"reason": "Looks odd."})])
    run = run_task(make_task(), lambda run: next(calls))
    assert '"status": "needs_review"' in run.task.artifacts.get(path="report.json").content


@pytest.mark.parametrize(
    "change",
    [
        lambda java: re.sub(r"(Integer twice\([^)]*\)\s*\{)", r"\1 nowhere();", java),
        lambda java: re.sub(r"(public class [^{]*\{)", r"\1 nowhere.Thing field;", java),
    ],
    ids=["in its method", "in no method"],
)
def test_a_unit_that_does_not_compile_is_left_out_with_its_callers(make_task, monkeypatch, change):
    spoil(monkeypatch, "twice", change)
    run = run_task(make_task())
    assert verdicts(run) == {"quadruple": "manual", "twice": "manual", "successor": "compiled"}
    assert list(run.stages.excluded) == ["twice"]
    assert re.search(r"\.java:\d+: .*nowhere", next(u.reason for u in run.stages.report.units if u.id == "twice"))
    assert run.stages.compilation.ok
    assert run.task.status == "needs_review"


def test_a_broken_proof_still_leaves_a_report_that_names_it(make_task, monkeypatch):
    monkeypatch.setattr(proving, "Prover", lambda *arguments, **options: 1 / 0)
    run = run_task(make_task(verify=True, cases=[Case(name="one", routine="twice", args={"n": 1})]))
    assert run.task.status == run.stages.report.status == "needs_review"
    assert set(verdicts(run).values()) == {"compiled"}
    assert "ZeroDivisionError" in run.stages.report_files["report.md"]
