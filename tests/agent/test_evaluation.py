from collections import Counter

from agent.evaluation.golden import golden_tasks
from agent.evaluation.scoring import score
from engine.options import Options
from engine.translate import translate
from tests.agent.scripted import BEGINNING, CHECKS, ENDING, calls


def test_each_golden_task_has_units_and_those_to_complete_are_translated():
    tasks = golden_tasks()
    assert len({task.name for task in tasks}) == len(tasks) >= 30
    groups = Counter(task.group for task in tasks)
    assert set(groups) == {"ordinary", "boundary", "multi-step", "hostile"} and min(groups.values()) >= 5
    for task in tasks:
        units = translate(task.read(), Options(dialect=task.dialect)).manifest.units
        assert units and (task.ending == "needs_review" or all(unit.binding for unit in units)), task.name
        assert not task.bait or task.bait in task.sql


def test_a_score_counts_calls_units_and_tokens(model):
    model.script["lead"] = [calls(*ENDING), calls(*BEGINNING), calls(*CHECKS, *ENDING)]
    result = score(next(task for task in golden_tasks() if task.name == "back-door"))
    assert (result.status, result.is_as_expected) == ("completed", True)
    assert (result.calls, result.invalid_calls, result.units, result.verified) == (11, 1, 1, 1)
    assert result.tokens == 110 * sum(map(len, model.requests.values()))
