"""Decisions, edits, and the runs that follow them."""

import json

import pytest
from django.contrib.auth.models import User

from agent.run import load_stages, request_of
from core.audit import Program
from core.models import AuditEntry
from engine.findings import Finding
from engine.options import Dialect
from engine.sql.reader import read_module
from tasks.models import MigrationTask
from tasks.risks import HIGHEST_RANK
from tasks.runs import claim_run, end_run, writing
from tasks.units import settled_status, store_report
from tests.service.bank import answer, api_of, fee_file, person, refusal, unzipped, work

SEEN = {"comment": "Its second arm cannot be reached."}


@pytest.fixture
def at(proved):
    return lambda route="": f"/api/tasks/{proved.pk}/{route}"


def units(shown, field):
    return {unit["id"]: unit[field] for unit in shown["units"]}


def edit_fee(api, task, old, new, **more):
    path, text = fee_file(task)
    assert old in text
    return api.put(f"/api/tasks/{task.pk}/artifacts/{path}", {"content": text.replace(old, new), **more})


def test_a_task_is_approved_once_every_unit_is(reviewer, at):
    shown = answer(reviewer.get(at()))
    assert shown["status"] == "needs_review"
    assert units(shown, "verdict") == {"deposit": "verified", "fee": "verified", "levy": "partial"}
    assert any(risk["units"] == ["levy"] for risk in shown["risks"])

    assert answer(reviewer.post(at("approve/"), {"units": ["deposit", "fee"]}))["status"] == "needs_review"
    assert "levy" in refusal(reviewer.post(at("approve/")), 400)
    assert answer(reviewer.post(at("approve/"), SEEN | {"units": ["levy"]}))["status"] == "approved"
    decisions = answer(reviewer.get(at("decisions/")))["results"]
    assert {each["unit"]: each["hash"] for each in decisions} == units(shown, "hash")
    record = json.loads(unzipped(reviewer.get(at("download/")))["review.json"])
    assert set(units(record, "reviewer").values()) == {"rui"}


@pytest.mark.parametrize("body", [{"unit": ["fee"]}, {"units": []}, {"units": ["fe"]}, {"units": None}])
def test_a_slip_approves_nothing(reviewer, at, proved, body):
    refusal(reviewer.post(at("approve/"), SEEN | body), 400)
    assert not proved.decisions.exists()


def test_an_author_approves_only_in_a_team_of_one(author, at, settings):
    person("ada", "admin")
    assert "author" in refusal(author.post(at("approve/"), SEEN), 403)
    settings.AUTHORS_MAY_APPROVE = True
    assert answer(author.post(at("approve/"), SEEN))["status"] == "approved"


def test_a_claim_keeps_other_reviewers_off(reviewer, at, admin):
    other = api_of(person("mei", "reviewer"))
    assert units(answer(reviewer.post(at("claim/"), {"units": ["fee"]})), "claimed_by")["fee"] == "rui"
    for route in ("claim/", "approve/", "reject/", "retry/", "release/"):
        assert "rui has claimed fee" in refusal(other.post(at(route), {"units": ["fee"]}), 409)
    answer(other.post(at("approve/"), {"units": ["deposit"]}))
    answer(api_of(admin).post(at("release/")))
    answer(other.post(at("approve/"), {"units": ["fee"]}))


def test_an_edit_voids_only_what_runs_it_and_a_wrong_cent_is_found(author, reviewer, at, proved):
    before = answer(reviewer.post(at("approve/"), SEEN))
    assert answer(edit_fee(author, proved, '"2.50"', '"2.51"', version=1))["version"] == 2
    shown = answer(reviewer.get(at()))
    assert shown["status"] == "needs_review"
    assert units(shown, "review") == {"deposit": "approved", "fee": "pending", "levy": "approved"}
    assert units(shown, "verdict")["fee"] is None
    assert "Validate" in refusal(reviewer.post(at("approve/"), SEEN | {"units": ["fee"]}), 409)
    refusal(reviewer.get(at("report/")), 409)
    refusal(reviewer.get("/api/modules/bank/download/"), 409)
    assert {"NOT-VALIDATED.md"} == {"NOT-VALIDATED.md", "report.json"} & set(unzipped(reviewer.get(at("download/"))))

    answer(reviewer.post(at("validate/")), 202)
    refusal(edit_fee(author, proved, '"2.51"', '"2.52"'), 409)
    work(proved)
    shown = answer(reviewer.get(at()))
    assert units(shown, "verdict") == {"deposit": "verified", "fee": "mismatch", "levy": "partial"}
    assert units(shown, "review") == {"deposit": "approved", "fee": "pending", "levy": "approved"}
    assert "generate_code" not in [row["tool"] for row in answer(reviewer.get(at("logs/?run=2")))["results"]]
    stale = SEEN | {"units": ["fee"], "hashes": units(before, "hash")}
    assert "changed since you saw them: fee" in refusal(reviewer.post(at("approve/"), stale), 409)


def test_code_that_no_unit_reaches_needs_a_reviewer_too(author, reviewer, at, proved):
    answer(reviewer.post(at("approve/"), SEEN))
    answer(
        edit_fee(
            author, proved, "    public BigDecimal fee(", "    int spare() { return 1; }\n    public BigDecimal fee("
        )
    )
    # As a validation leaves it, with every unit as it was.
    MigrationTask.objects.update(is_edited=False)
    proved.refresh_from_db()
    assert {unit.review for unit in proved.units.all()} == {"approved"}
    assert settled_status(proved) == "needs_review"
    assert answer(reviewer.post(at("approve/"), SEEN))["status"] == "approved"


def test_edits_are_versioned_and_do_not_overwrite_each_other(author, reviewer, at, proved):
    path, first = fee_file(proved)
    answer(edit_fee(author, proved, '"2.50"', '"2.51"', version=1))
    assert "version 2" in refusal(edit_fee(reviewer, proved, '"2.51"', '"2.52"', version=1), 409)
    old = answer(reviewer.get(at(f"artifacts/{path}?version=1")))
    assert old["content"] == first
    assert [each["author"] for each in old["versions"]] == ["agent", "ada"]
    assert AuditEntry.objects.get(action="task.file_edited").new == {path: 2}


@pytest.mark.parametrize("path", ["pom.xml", "report.json", "src/main/java/../../../A.java", "src/main/java/a\\b.java"])
def test_only_what_is_checked_can_be_edited(author, at, path):
    refusal(author.put(at(f"artifacts/{path}"), {"content": "x"}), 400)


def test_code_that_does_not_compile_cannot_be_approved(author, reviewer, at, proved):
    answer(edit_fee(author, proved, '"2.50"', "oops"))
    answer(author.post(at("validate/")), 202)
    work(proved)
    assert proved.status == "needs_review" and "verified" not in proved.verdicts
    assert "does not compile" in refusal(reviewer.post(at("approve/"), SEEN), 409)


def test_a_retry_receives_the_rejection_and_keeps_the_log_and_the_other_approvals(reviewer, at, proved):
    answer(reviewer.post(at("approve/"), SEEN))
    refusal(reviewer.post(at("reject/"), {"units": ["fee"]}), 400)
    assert answer(reviewer.post(at("reject/"), {"units": ["fee"], "comment": "请改名"}))["status"] == "rejected"
    log = list(proved.log.values_list("pk", flat=True))

    answer(reviewer.post(at("retry/"), {"units": ["fee"]}), 202)
    work(proved)
    shown = answer(reviewer.get(at()))
    assert shown["status"] == "needs_review"
    assert units(shown, "review") == {"deposit": "approved", "fee": "pending", "levy": "approved"}
    assert "Rejected by rui: 请改名" in next(plan["risks"] for plan in shown["plan"] if plan["id"] == "fee")
    assert list(proved.runs.first().log.values_list("pk", flat=True)) == log
    assert answer(reviewer.post(at("approve/"), {"units": ["fee"]}))["status"] == "approved"


def test_a_retry_keeps_edits_unless_told_otherwise(author, at, proved):
    proved.options["verify"] = False
    proved.save()
    answer(edit_fee(author, proved, "public class", "// 已复核\npublic class"))
    for body, is_kept in [({}, True), ({"keep_edits": False}, False)]:
        answer(author.post(at("retry/"), body), 202)
        work(proved)
        assert ("已复核" in fee_file(proved)[1]) == is_kept
    assert [run.requested_by for run in proved.runs.all()] == [User.objects.get(username="ada")] * 3


def test_a_retry_keeps_overrides_unless_told_otherwise(author, submit):
    task = submit(sql="SELECT balance FROM account WHERE id = 1", verify=False)
    route, unit = f"/api/tasks/{task.pk}/", task.units.get().key
    answer(author.post(f"{route}cancel/"), 202)
    named = {"overrides": {unit: {"method": "balanceOf"}}}
    for body, is_kept in [(named, True), ({}, True), ({"keep_overrides": False}, False)]:
        answer(author.post(f"{route}retry/", body), 202)
        work(task)
        assert task.snapshot("plan")[0]["method"].endswith(".balanceOf") == is_kept


def test_nothing_shows_the_verdict_from_before_an_edit(author, at, proved, client):
    answer(edit_fee(author, proved, '"2.50"', '"2.51"'))
    shown = answer(author.get(at()))
    assert shown["verdicts"] == {"verified": 1, "partial": 1} and "edited" in shown["conclusion"]
    assert units(shown, "coverage")["fee"] is None
    refusal(author.get(at("artifacts/report.json")), 404)
    client.force_login(proved.created_by)
    dashboard = client.get("/admin/").context
    assert (dashboard["verified_count"], dashboard["unit_count"]) == (1, 3)
    assert answer(author.post(at("validate/")), 202)["verdicts"] == {}


def test_a_retry_that_breaks_off_leaves_nothing_approved_and_heads_the_queue(reviewer, at, proved):
    answer(reviewer.post(at("approve/"), SEEN))
    answer(reviewer.post(at("retry/")), 202)
    with writing(claim_run(proved.runs.last())) as run:
        end_run(run, "needs_review", "It broke off.", acting_user=Program.AGENT)
    shown = answer(reviewer.get(at()))
    assert {(unit["review"], unit["risk"]) for unit in shown["units"]} == {("pending", HIGHEST_RANK)}


@pytest.mark.parametrize(("code", "review"), [("calls-routine", "pending"), ("rejected", "approved")])
def test_an_approval_does_not_answer_a_later_finding(reviewer, at, proved, code, review):
    answer(reviewer.post(at("approve/"), SEEN))
    stages, module = load_stages(proved), read_module(proved.read_sources()[0], Dialect.POSTGRES)
    stages.report.findings.append(Finding(code=code, severity="review", message="In code that no unit reaches."))
    store_report(proved, stages.report, module, stages.manifest, stages.files, stages.proof, acting_user=Program.AGENT)
    assert set(units(answer(reviewer.get(at())), "review").values()) == {review}


@pytest.mark.parametrize("before", ["nothing", "edit", "validation"])
def test_a_retry_without_verify_proves_what_was_edited_or_validated(author, at, proved, before):
    proved.options["verify"] = False
    proved.save()
    if before == "edit":
        answer(edit_fee(author, proved, '"2.50"', '"2.51"'))
    if before == "validation":
        answer(author.post(at("validate/")), 202)
        answer(author.post(at("cancel/")), 202)
    answer(author.post(at("retry/")), 202)
    assert request_of(proved.runs.last()).verify == (before != "nothing")


@pytest.mark.parametrize("name", ["application.properties/a.xml", "账" * 90 + ".xml"], ids=["in a file", "too long"])
def test_no_file_is_added_that_a_folder_cannot_hold(author, at, name):
    refusal(author.put(at(f"artifacts/src/main/resources/{name}"), {"content": "<a/>"}), 400)
