"""Makes a tool of a function: its name, docstring and argument model are the tool's."""

from collections.abc import Callable, Mapping
from inspect import getdoc
from typing import Any, get_type_hints

from pydantic import Field

from agent.loop import Arguments, Refusal, Tool
from agent.run import Run

Action = Callable[[Run, Any], str]
Precondition = Callable[[Run], None]


class OfTask(Arguments):
    task_id: int | None = Field(None, ge=1, description="The id of the task that you were given.")


def tool(*preconditions: Precondition, example: Mapping[str, Any] | None = None) -> Callable[[Action], Tool[Run]]:
    def check(run: Run, arguments: OfTask) -> None:
        if arguments.task_id not in (None, run.task.pk):
            raise Refusal(f"this run works on task {run.task.pk} alone. Give that as task_id.")
        for precondition in preconditions:
            precondition(run)

    def define(action: Action) -> Tool[Run]:
        arguments = get_type_hints(action)["arguments"]
        shown = arguments(task_id=7, **(example or {})).model_dump_json(exclude_defaults=True)
        description = f"{' '.join((getdoc(action) or '').split())} Example: {shown}"
        return Tool(action.__name__, description, arguments, check, action)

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
