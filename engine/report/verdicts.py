"""The two rules: which verdict a unit gets, and when a migration needs a person."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Protocol, get_args

from engine.findings import Finding
from engine.proof.results import Compilation, UnitProof
from engine.translation import UnitKind

# In the order in which they deserve a reviewer's time.
Verdict = Literal["mismatch", "manual", "source_broken", "compiled", "partial", "verified", "kept"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
REQUIRED_COVERAGE = 0.9
_NAMES_SHOWN = 5
# Why a model stopped is why the run ended.
_SAID_IN_FULL = ("model-fallback", "model-request")


class Judged(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def verdict(self) -> Verdict: ...


def judge(kind: UnitKind, obstacle: str | None, proof: UnitProof, coverage: float | None) -> tuple[Verdict, str | None]:
    """A unit's verdict and its reason. `obstacle` is why it was not translated, was refused or does not compile."""
    if kind == "trigger":
        return "kept", None
    if obstacle is not None:
        return "manual", obstacle
    if differing := [case for case in proof.cases if case.status == "differs"]:
        smallest = min(differing, key=lambda case: case.size)
        # Changed rows may take two sentences, one for each side.
        return "mismatch", " ".join([f'Case "{smallest.name}" differs.', *smallest.differences[:2]])
    broken = [" ".join(case.differences) for case in proof.cases if case.status == "source_broken"]
    if proof.source_broken is not None or broken:
        return "source_broken", proof.source_broken or next(iter(broken), None)
    agreeing = [case for case in proof.cases if case.agrees]
    if len(agreeing) < len(proof.cases):
        not_run = f"{len(proof.cases) - len(agreeing)} of {counted(len(proof.cases), 'case')} did not run."
        return "partial" if agreeing else "compiled", not_run
    if not agreeing:
        return "compiled", next((f"No case could be run. {cause}" for cause in proof.dropped), None)
    if all(case.source is None or "error" in case.source for case in agreeing):
        return "partial", "Every case ends in an error."
    if coverage is None:
        return "partial", "Coverage was not measured."
    if round(coverage, 9) < REQUIRED_COVERAGE:
        return "partial", f"The cases reach {int(round(coverage * 100, 6))}% of the original."
    return "verified", None


def doubts_from_callees(verdicts: Mapping[str, Verdict], calls: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Why a unit whose own cases agree is not verified: it runs code that is known to be wrong."""
    faults = {unit: unit for unit, verdict in verdicts.items() if verdict == "mismatch"}
    while callers := {
        unit: faults[callee] for unit in calls if unit not in faults for callee in calls[unit] if callee in faults
    }:
        faults |= callers
    return {
        unit: f"Its own cases agree, but it runs {fault}, which differs from its original."
        for unit, fault in faults.items()
        if verdicts[unit] == "verified"
    }


def review_reasons(
    units: Sequence[Judged], findings: Iterable[Finding], compilation: Compilation, *, verify: bool
) -> list[str]:
    """Why the migration cannot be accepted as it is. Empty when it can."""
    reasons = []
    if all(unit.verdict == "kept" for unit in units):
        reasons.append("There is no procedure, function or statement to migrate.")
    if compilation.errors:
        reasons.append(f"The project has {counted(len(compilation.errors), 'compile error')}.")
    accepted = ("verified", "kept") if verify else ("verified", "kept", "compiled")
    for verdict in VERDICTS:
        if verdict not in accepted and (names := [unit.id for unit in units if unit.verdict == verdict]):
            reasons.append(f"{counted(len(names), 'unit')} {_SHORTFALLS[verdict]}: {listed(names)}.")
    to_judge = [finding for finding in findings if finding.severity == "review"]
    reasons += sorted(finding.message for finding in to_judge if finding.code in _SAID_IN_FULL)[:_NAMES_SHOWN]
    if count := sum(finding.code not in _SAID_IN_FULL for finding in to_judge):
        reasons.append(f"{counted(count, 'finding')} for a person to judge.")
    return reasons


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Rounded down, so that only the whole reads as 100%."""
    return f"{int(round(share * 1000, 6)) / 10:g}%"


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


_SHORTFALLS = {
    "mismatch": "with a different answer in Java",
    "manual": "to finish by hand",
    "source_broken": "whose original does not run",
    "compiled": "not run against the original",
    "partial": "only partly proved",
}
