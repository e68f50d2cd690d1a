"""What a run was asked for, and what its stages have found. All of it can be stored."""

import json
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, field_serializer, field_validator

from engine.gates.review import GateResult
from engine.options import Options
from engine.proof.cases import Case, json_text
from engine.proof.results import Compilation, Proof
from engine.proof.search.finder import DEFAULT_BUDGET
from engine.report.model import Report
from engine.translation import Manifest, UnitKind


class Request(BaseModel):
    options: Options
    cases: list[Case] = []
    # False under --no-verify.
    verify: bool = True
    # False where the project is given, and is only to be checked.
    generate: bool = True
    # The given files that a person changed.
    edited: list[str] = []
    # Cases to try for each unit, and the seed of that search.
    budget: int = DEFAULT_BUDGET
    seed: int = 0
    # Of a given project: the units that were left out when it was generated, and the cases found for it then.
    excluded: dict[str, str] = {}
    generated: str | None = None

    # Stored as text, since JSON columns keep neither a Decimal's digits nor a NUL.
    @field_serializer("cases")
    def _cases_as_text(self, cases: list[Case]) -> str:
        return json_text([case.model_dump() for case in cases])

    @field_validator("cases", mode="before")
    @classmethod
    def _cases_from_text(cls, cases: Any) -> Any:
        return json.loads(cases, parse_float=Decimal) if isinstance(cases, str) else cases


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
    gates: GateResult | None = None
    compilation: Compilation | None = None
    proof: Proof | None = None
    # The cases that the proof found, as `Search.stored` takes them. They hold for any Java.
    generated: str | None = None
    report: Report | None = None
    report_files: dict[str, str] | None = None
    # Why a tool broke.
    fault: str | None = None

    def void_report(self) -> None:
        self.report = self.report_files = None

    def void_code(self) -> None:
        self.manifest = self.files = self.gates = self.compilation = self.proof = None
        self.void_report()

    def exclude(self, reasons: dict[str, str]) -> None:
        self.excluded = {**reasons, **(self.excluded or {})}
        self.void_code()
