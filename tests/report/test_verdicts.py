from types import SimpleNamespace

import pytest

from engine.findings import Finding
from engine.proof.results import CaseResult, Compilation, CompileError, UnitProof
from engine.report.verdicts import judge, review_reasons

ERROR = {"error": {"sqlstate": "45000", "message": "no"}}
AGREES = CaseResult(name="a", status="agrees", source={}, java={})
BOTH_FAIL = CaseResult(name="b", status="agrees", source=ERROR, java=ERROR)
DIFFERS = CaseResult(name="c", status="differs", source={}, java=ERROR, differences=["Only the Java fails."])
NOT_RUN = CaseResult(name="d", status="not_run", differences=["It timed out."])
BROKEN = CaseResult(name="e", status="source_broken", differences=["No table t."])


@pytest.mark.parametrize(
    ("cases", "coverage", "verdict", "reason"),
    [
        ([], None, "compiled", None),
        ([], 1.0, "compiled", None),
        ([NOT_RUN], 1.0, "compiled", "1 of 1 case did not run."),
        ([AGREES, NOT_RUN], 1.0, "partial", "1 of 2 cases did not run."),
        ([AGREES], None, "partial", "Coverage was not measured."),
        ([AGREES], 0.899, "partial", "The cases reach 89% of the original."),
        ([BOTH_FAIL], 1.0, "partial", "Every case ends in an error."),
        ([AGREES, BOTH_FAIL], 0.9, "verified", None),
        ([AGREES, BROKEN], 1.0, "source_broken", "No table t."),
        ([AGREES, BROKEN, NOT_RUN, DIFFERS], 1.0, "mismatch", 'Case "c" differs. Only the Java fails.'),
    ],
)
def test_verdict_from_cases_and_coverage(cases, coverage, verdict, reason):
    assert judge("procedure", None, UnitProof(cases=cases), coverage) == (verdict, reason)


def test_an_original_that_cannot_be_created_shows_the_servers_error():
    assert judge("function", None, UnitProof(source_broken="1064"), None) == ("source_broken", "1064")


def test_a_mismatch_shows_its_smallest_case_from_both_sides():
    large = DIFFERS.model_copy(update={"source": {"result_sets": [[["row"]] * 50]}})
    small = DIFFERS.model_copy(update={"name": "small", "differences": ["Adds 1.", "Adds 2.", "More."]})
    assert judge("procedure", None, UnitProof(cases=[large, small]), None)[1] == 'Case "small" differs. Adds 1. Adds 2.'


def test_an_obstacle_outweighs_agreeing_cases():
    assert judge("statement", "refused", UnitProof(cases=[AGREES]), 1.0) == ("manual", "refused")


def test_a_trigger_is_always_kept():
    assert judge("trigger", "refused", UnitProof(source_broken="1064"), None) == ("kept", None)


def reasons(verdicts, severity="warning", errors=(), verify=True):
    units = [SimpleNamespace(id=f"u{number}", verdict=verdict) for number, verdict in enumerate(verdicts)]
    findings = [Finding(code="x", severity=severity, message="m")]
    return review_reasons(units, findings, Compilation(errors=list(errors)), verify=verify)


def test_what_is_accepted():
    assert reasons(["verified", "kept"]) == []
    assert reasons(["compiled", "kept"], verify=False) == []


@pytest.mark.parametrize("verify", [True, False])
@pytest.mark.parametrize("verdict", ["partial", "mismatch", "manual", "source_broken"])
def test_any_other_verdict_needs_review(verdict, verify):
    [reason] = reasons(["verified", verdict], verify=verify)
    assert reason.endswith(": u1.")


def test_each_other_cause_needs_review():
    assert reasons(["compiled"] * 7) == ["7 units not run against the original: u0, u1, u2, u3, u4 and 2 more."]
    assert reasons(["verified"], severity="review") == ["1 finding for a person to judge."]
    assert reasons(["verified"], errors=[CompileError(file="A.java", message="m")]) == [
        "The project has 1 compile error."
    ]
    assert reasons([]) == reasons(["kept"]) == ["There is no procedure, function or statement to migrate."]
