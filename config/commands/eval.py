from argparse import Namespace

from agent.evaluation.golden import golden_tasks
from config.database import migrated
from config.in_process import memory_for_models
from core.tracing import traced
from engine.errors import InputError
from engine.report.verdicts import percent


def run(arguments: Namespace) -> int:
    tasks = [each for each in golden_tasks() if not arguments.only or {each.name, each.group} & set(arguments.only)]
    if not tasks:
        raise InputError("No golden task has that name. The groups are ordinary, boundary, multi-step and hostile.")
    scores = []
    with migrated(), memory_for_models() as has_model:
        # Models can be imported only once Django is set up.
        from agent.evaluation.scoring import score

        for task in tasks:
            with traced():
                scores.append(result := score(task))
            verdict = "as expected" if result.is_as_expected else "NOT as expected"
            print(f"{task.name:24} {task.group:11} {result.status:13} {verdict}", flush=True)

    def share(part: str, whole: str | None = None) -> str:
        count = sum(getattr(each, part) for each in scores)
        total = sum(getattr(each, whole) for each in scores) if whole else len(scores)
        return f"{percent(count / (total or 1))} ({count} of {total})"

    print(f"\ndriver             {'the configured model' if has_model else 'the fixed policy'}")
    print(f"completion rate    {share('is_as_expected')}")
    print(f"invalid-call rate  {share('invalid_calls', 'calls')}")
    print(f"verified share     {share('verified', 'units')}")
    print(f"written by model   {share('by_model', 'units')}")
    print(f"tokens             {sum(each.tokens for each in scores):,}")
    return 0 if all(each.is_as_expected for each in scores) else 1
