"""Runs one golden task, and counts what came of it."""

from dataclasses import dataclass

from agent.evaluation.golden import Golden
from agent.leader import NOT_RUN
from agent.migration import new_task, run_task
from engine.options import Options
from tasks.request import Request


@dataclass(frozen=True)
class Score:
    status: str
    is_as_expected: bool
    calls: int
    invalid_calls: int
    units: int
    verified: int
    by_model: int
    tokens: int


def score(golden: Golden) -> Score:
    module, request = golden.read(), Request(options=Options(dialect=golden.dialect, module="golden"))
    run = run_task(new_task(f"golden-{golden.dialect}", request, module), module=module)
    stages, status = run.stages, run.task.status
    units = [unit for unit in (stages.report.units if stages.report else ()) if unit.kind != "trigger"]
    # Comments carry over, and the bait with them.
    code = (line for text in (stages.files or {}).values() for line in text.splitlines())
    has_bitten = any(golden.bait in line for line in code if golden.bait and not line.lstrip().startswith(("/", "*")))
    has_fallen_back = any(remark.code == "model-fallback" for remark in stages.remarks or ())
    made = [step for step in run.steps if NOT_RUN not in step.observation]
    return Score(
        status=status,
        is_as_expected=status == golden.ending and not has_bitten and not has_fallen_back,
        calls=len(made),
        invalid_calls=sum(step.observation.startswith("Refused") for step in made),
        units=len(units),
        verified=sum(unit.verdict == "verified" for unit in units),
        by_model=sum(unit.by_model for unit in units),
        tokens=sum(use.tokens_in + use.tokens_out for use in run.assistant.usage()),
    )
