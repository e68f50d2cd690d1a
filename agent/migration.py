"""Creates a migration task, and takes one through the loop."""

from collections.abc import Callable
from contextlib import closing

from django.db import transaction

from agent.loop import Driver, Step, run_loop
from agent.policy import fixed_policy
from agent.run import Run
from agent.stages import Request
from agent.tools import MIGRATION_TOOLS
from engine.errors import ToolError
from engine.proof.prove import Progress
from engine.sql.module import Module
from engine.translation import Translation
from modules.actions import register_module
from tasks.actions import create_task, replace_artifacts, save_snapshot, start_task
from tasks.models import Artifact, MigrationTask


@transaction.atomic
def new_task(code: str, request: Request, module: Module, given: Translation | None = None) -> MigrationTask:
    """`code` is the business module's, and `given` the project of a task that generates none."""
    business_module = register_module(code, request.options)
    task = create_task(business_module, request.model_dump(mode="json"), module.files, module.loose)
    if given:
        save_snapshot(task, "manifest", given.manifest.model_dump(mode="json"))
        replace_artifacts(task, Artifact.Kind.PROJECT, given.files)
    return task


def run_task(
    task: MigrationTask,
    driver: Driver[Run] = fixed_policy,
    *,
    module: Module | None = None,
    on_step: Callable[[Step], None] | None = None,
    on_progress: Progress | None = None,
) -> Run:
    """Start the task, or resume it after its last stored step, and return once it has ended."""
    start_task(task)
    run = Run(task, module, on_step, on_progress)
    with closing(run.bench):
        try:
            run.bench.warm_up()
        except ToolError as error:
            run.give_up(str(error))
            raise
        run_loop(MIGRATION_TOOLS, run, driver)
    return run
