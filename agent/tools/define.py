"""Makes a tool of a function: its name, docstring and argument model are the tool's."""

from collections.abc import Callable
from inspect import getdoc
from typing import Any, get_type_hints

from agent.loop import Refusal, Tool
from agent.run import Run

Action = Callable[[Run, Any], str]
Precondition = Callable[[Run], None]


def tool(*preconditions: Precondition) -> Callable[[Action], Tool[Run]]:
    def check(run: Run) -> None:
        for precondition in preconditions:
            precondition(run)

    def define(action: Action) -> Tool[Run]:
        return Tool(action.__name__, getdoc(action) or "", get_type_hints(action)["arguments"], check, action)

    return define


def needs(stage: str, producer: str) -> Precondition:
    def check(run: Run) -> None:
        if getattr(run.stages, stage) is None:
            raise Refusal(f"there is no current result of {producer}. Call it first.")

    return check


def may_generate(run: Run) -> None:
    if not run.request.generate:
        raise Refusal("this task checks the files as they stand, and generates nothing.")


PARSED = needs("parsed", "sql_parse")
PLANNED = needs("plan", "generate_plan")
GENERATED = needs("manifest", "generate_code")
REVIEWED = needs("gates", "review_code")
COMPILED = needs("compilation", "compile_java")
PROVED = needs("proof", "verify_behavior")
REPORTED = needs("report", "generate_report")
