"""A statement's arguments by name, and values for them that suit it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine.proof.data.draft import Draft
from engine.proof.data.layout import Row
from engine.proof.data.plans import Plan
from engine.proof.data.proposals import DRAWN
from engine.proof.data.scalars import Unfit, written
from engine.proof.data.scene import Chosen
from engine.proof.data.solver import Solver
from engine.proof.data.terms import Call, Cell, Constant, Goal, call, negated, substituted
from engine.proof.tracing.trace import QueryRun


def named_arguments(run: QueryRun) -> Row:
    return {name: value for name, _, _, value in _arguments(run)}


def by_place(run: QueryRun, values: Row) -> dict[int, Any]:
    """The arguments that `values` changes. A record is given whole."""
    changed: dict[int, Any] = {}
    for name, place, component, old in _arguments(run):
        if values[name] != old and component is None:
            changed[place] = values[name]
        elif values[name] != old:
            changed.setdefault(place, list(run.args[place]))[component] = values[name]
    return changed


def _arguments(run: QueryRun) -> Iterator[tuple[str, int, int | None, Any]]:
    assert run.site.run
    query = run.site.run.query
    for place, (name, argument, value) in enumerate(zip(query.parameters, run.site.run.args, run.args, strict=False)):
        if query.name and argument.type.fields and isinstance(value, list):
            # A loose statement takes its parameters in one record.
            yield from ((each.name, place, index, value[index]) for index, each in enumerate(argument.type.fields))
        else:
            yield name, place, None, value


def suit(plan: Plan, arguments: Row, draft: Draft) -> Row:
    """The arguments, changed until the writes are allowed and rows could meet the conditions."""
    suited, values, rng = dict(arguments), draft.rules.values, draft.rng
    demands = [*plan.paging, *_demands(replace(plan.goal, extras=[*plan.goal.extras, *plan.parents]), draft, suited)]
    for column, term in plan.stored:
        assert column.source
        if isinstance(term, Cell) and term.source is None:
            demands.append(call("fits", term, Constant(column.type)))
        if isinstance(term, Cell | Call) and not column.source.shape.columns[column.column].nullable:
            demands.append(negated(call("null", term)))

    def fitted(cell: Cell, value: Any) -> Any:
        if cell.column not in suited:
            raise Unfit(cell.column)
        return values.draw(cell.type, rng, cell.column) if value is DRAWN else written(value, cell.type)

    scene = draft.scene.with_rows({None: suited})
    tests = [[test for test in own if any(not cell.source for cell in test.cells)] for own in (demands, plan.guards)]
    Solver(scene, suited, tests[0], tests[1], (), fitted, values, rng).solve()
    return suited


def _demands(goal: Goal, draft: Draft, arguments: Row) -> Iterator[Call]:
    """The conditions, each with a row that could exist in place of its sources."""
    samples: Chosen = {None: arguments}
    for condition in goal.conditions:
        for count in condition.counts:
            yield from _demands(count.goal, draft, arguments) if count.goal else ()
        if not condition.counts and not condition.sources:
            yield condition
    for source in goal.sources:
        own = [each for each in goal.conditions if each.sources == {source} and not each.counts]
        scene = draft.scene.with_rows(samples)
        if draft.could_add(source, own, scene):
            continue
        fixed = [each for each in own if all(cell.source for cell in each.cells)]
        if row := draft.could_add(source, fixed, scene):
            known = scene.with_rows({source: row})
            for each in own:
                yield substituted(each, lambda cell, known=known: Constant(known.value(cell)) if cell.source else cell)  # type: ignore[misc]
    for extra in goal.extras:
        yield from _demands(extra, draft, arguments)
