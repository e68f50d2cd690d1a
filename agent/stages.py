"""What a run's stages have found. All of it can be stored."""

from pydantic import BaseModel

from engine.gates.review import GateResult
from engine.proof.results import Compilation, Proof
from engine.report.model import Report
from engine.translation import Manifest, UnitKind


class Parsed(BaseModel):
    tables: list[str]
    routines: list[str]


class UnitPlan(BaseModel):
    id: str
    kind: UnitKind
    method: str | None
    inputs: list[str]
    outputs: list[str]
    features: list[str]
    risks: list[str]


class Stages(BaseModel):
    """None stands for a result that is not there yet, or no longer holds. Replace a value; never change one."""

    parsed: Parsed | None = None
    plan: list[UnitPlan] | None = None
    # Units whose Java was refused or did not compile, with the reason.
    excluded: dict[str, str] | None = None
    manifest: Manifest | None = None
    files: dict[str, str] | None = None
    # The project's JUnit tests.
    test_files: dict[str, str] | None = None
    gates: GateResult | None = None
    compilation: Compilation | None = None
    proof: Proof | None = None
    # That of the run before, from which a retry of some units takes the others'.
    earlier_proof: Proof | None = None
    # The cases that the proof found, as `Search.stored` takes them. They hold for any Java.
    generated: str | None = None
    report: Report | None = None
    report_files: dict[str, str] | None = None
    # Why a tool broke.
    fault: str | None = None

    def void_report(self) -> None:
        self.report = self.report_files = None

    def void_code(self) -> None:
        self.manifest = self.files = self.test_files = self.gates = self.compilation = self.proof = None
        self.void_report()

    def exclude(self, reasons: dict[str, str]) -> None:
        self.excluded = {**reasons, **(self.excluded or {})}
        self.void_code()
