"""What the checks of the present code have found wrong."""

from dataclasses import dataclass, field
from typing import Any

from agent.run import Run
from engine.proof.blame import errors_by_unit


@dataclass(frozen=True)
class Fault:
    # Holds no value of the user's.
    message: str
    units: list[str] = field(default_factory=list)
    file: str | None = None
    line: int | None = None
    case: dict[str, Any] | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message


def proven_faults(run: Run) -> list[Fault]:
    """Those of the gates, the compiler and the proof."""
    stages, faults = run.stages, []
    if gates := stages.gates:
        for finding in dict.fromkeys([*(each for found in gates.units.values() for each in found), *gates.module]):
            units = [unit for unit, found in gates.units.items() if finding in found]
            faults.append(Fault(finding.message, units, finding.file, finding.line))
    if stages.compilation and stages.manifest and stages.files:
        blamed = errors_by_unit(stages.compilation, stages.manifest, stages.files)
        for error in stages.compilation.errors:
            units = [unit for unit, errors in blamed.items() if error in errors]
            faults.append(Fault(" ".join(error.message.split()), units, error.file, error.line))
    for unit, proof in stages.proof.units.items() if stages.proof else ():
        if differing := [case for case in proof.cases if case.status == "differs"]:
            # Supplied and sampled cases may hold real rows.
            fit = [case for case in differing if case.origin == "generated" or run.request.export_user_values]
            shown = {"args", "rows", "before", "source", "java", "differences"}
            case = min(fit, key=lambda each: each.size).model_dump(mode="json", include=shown) if fit else None
            faults.append(Fault(f"{unit} answers unlike its original", [unit], case=case))
    return faults


def reviewed_faults(run: Run) -> list[Fault]:
    issues = run.stages.review.issues if run.stages.review else []
    return [Fault(f"{each.message} {each.suggestion}", file=each.file, line=each.line) for each in issues]
