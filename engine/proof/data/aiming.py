"""Adds, changes and removes rows so that a goal finds as many as are wanted."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from engine.proof.data.draft import Draft
from engine.proof.data.layout import Row
from engine.proof.data.scalars import Unfit
from engine.proof.data.scene import UNSURE, Chosen, Scene
from engine.proof.data.terms import (
    Call,
    Cell,
    Constant,
    Count,
    Goal,
    Pick,
    Source,
    as_condition,
    call,
    conjuncts,
    negated,
    substituted,
    with_counts,
)

_ATTEMPTS = 4
_MOST_COUNTED = 8
_DEEPEST = 3


class Aimer:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.rng = draft.rng
        # Tests of CASE and the like. Each new row takes a side of those that it can.
        self.choices: list[Call] = []
        self._mending = 0

    def reach(self, goal: Goal, scene: Scene, *, anew: bool = False, wishes: Sequence[Call] = ()) -> Scene | None:
        """One combination of rows that the goal finds; with `anew`, one more. `wishes` hold too if they can."""
        before = {_ids(goal, match) for match in scene.matches(goal)} if anew else set()
        reached: list[Scene] = []

        def place(attempt: int) -> bool:
            extra = [*wishes] * (attempt < _ATTEMPTS - 1) + self._sides(goal, scene) * (attempt == 0)
            placed = self._place(goal, extra, scene, anew=anew, shuffles=attempt > 1)
            if placed is None or _ids(goal, placed.chosen) in before:
                return False
            reached.append(placed)
            return True

        for attempt in range(_ATTEMPTS):
            if self.draft.attempt(partial(place, attempt)):
                return reached[-1]
        return None

    def furnish(self, goal: Goal, scene: Scene, chance: float, *, anew: bool = False) -> Scene:
        """Rows for the goal's outer joins and subqueries, each by this chance."""
        for extra in goal.extras:
            needs = (source for condition in extra.conditions for source in condition.sources)
            is_ready = all(source in scene.chosen or source in extra.sources for source in needs)
            if is_ready and self.rng.random() < chance:
                reached = (anew and self.reach(extra, scene, anew=True)) or self.reach(extra, scene)
                scene = self.furnish(extra, reached, chance, anew=anew) if reached else scene
        return scene

    def spoil(self, goal: Goal, scene: Scene, kept: Chosen | None = None, leave: int = 0) -> bool:
        """Until the goal finds only `leave` combinations. The rows of `kept` stay as they are."""
        safe = list((kept or scene.chosen).values())
        for _ in range(4 * _MOST_COUNTED):
            matches = scene.matches(goal)
            if len(matches) <= leave:
                return True
            if not any(self._spoil_match(goal, scene.with_rows(match), safe) for match in reversed(matches)):
                return False
        return False

    def mend(self, condition: Call, scene: Scene) -> bool:
        """Makes a condition hold through the rows that its subqueries find."""
        if scene.holds(condition):
            return True
        parts = list(map(as_condition, condition.args))
        if condition.name == "and":
            return all(self.mend(part, scene) for part in parts)
        if condition.name == "or":
            ways = [partial(self.mend, arm, scene) for arm in parts if arm.counts]
        else:
            ways = [partial(self._mend_through, count, condition, scene) for count in dict.fromkeys(condition.counts)]
        if self._mending >= _DEEPEST:
            return False
        self._mending += 1
        mended = any(map(self.draft.attempt, self.rng.sample(ways, min(len(ways), 4))))
        self._mending -= 1
        return mended

    def _mend_through(self, count: Count, condition: Call, scene: Scene) -> bool:
        if (goal := count.goal) is None:
            return False
        number: int | None = 0
        if isinstance(count, Pick):
            wanted = with_counts(condition, lambda each: count.value if each is count else Constant(scene.value(each)))
            self.reach(Goal(goal.sources, [*goal.conditions, wanted]), scene)
            if scene.holds(condition):
                return True
        elif (number := scene.count_for(condition, count, _MOST_COUNTED)) is None:
            # One more row may change several counts at once.
            return self.reach(goal, scene, anew=True) is not None and scene.holds(condition)
        for _ in range((number or 0) - len(scene.matches(goal))):
            self.reach(goal, scene, anew=True)
        return self.spoil(goal, scene, leave=number or 0) and scene.holds(condition)

    def _spoil_match(self, goal: Goal, scene: Scene, safe: list[Row]) -> bool:
        draft = self.draft
        loose = [source for source in goal.sources if not any(scene.chosen[source] is row for row in safe)]
        loose.sort(key=lambda source: sum(1 for _ in draft.dependants(source.shape, scene.chosen[source])))
        is_needed = bool(loose) and any(draft.dependants(loose[0].shape, scene.chosen[loose[0]]))
        tests = [test for test in goal.conditions if not test.counts and scene.value(test) is not UNSURE]
        for test in self.rng.sample(tests, len(tests)) if is_needed or self.rng.random() < 0.5 else ():
            for source in loose:
                shape = source.shape
                keys = {name for key in shape.keys for name in key}
                keys.update(draft.rules.of(shape).assigned, *(link.columns for link in shape.links))
                own = [cell.column for cell in test.cells if cell.source is source]
                # A changed key takes other rows along or needs new ones, and a trigger would undo its own column.
                if (
                    own
                    and keys.isdisjoint(own)
                    and draft.adjust(source, scene.chosen[source], {}, [negated(test)], scene)
                ):
                    return True
        return any(draft.attempt(partial(self._removes_only_others, source, scene, safe)) for source in loose)

    def _removes_only_others(self, source: Source, scene: Scene, safe: list[Row]) -> bool:
        def present() -> int:
            return sum(any(row is each for each in safe) for rows in self.draft.tables.values() for row in rows)

        before = present()
        self.draft.remove(source.shape, scene.chosen[source])
        return present() == before

    def _sides(self, goal: Goal, scene: Scene) -> list[Call]:
        known = {*goal.sources, *scene.chosen}
        tests = [each for each in self.choices if each.sources <= known and not each.sources.isdisjoint(goal.sources)]
        taken = self.rng.sample(tests, min(len(tests), 2))
        return [test for test in taken if self.rng.random() < (0.15 if test.name == "null" else 0.6)]

    def _place(self, goal: Goal, wishes: list[Call], scene: Scene, *, anew: bool, shuffles: bool) -> Scene | None:
        flat = Goal(list(goal.sources))
        if not all(self._flatten(condition, flat, scene) for condition in goal.conditions):
            return None
        for wish in wishes:
            self._flatten(wish, flat, scene)
        plain = [condition for condition in flat.conditions if not condition.counts]
        conditions = plain + _implied(plain)
        waiting = list(flat.sources)
        outer = scene
        while waiting:
            source = self._next(waiting, conditions, scene, shuffles)
            waiting.remove(source)
            due = [each for each in conditions if source in each.sources and each.sources.isdisjoint(waiting)]
            is_last = source in goal.sources and all(each.is_single for each in waiting if each in goal.sources)
            is_new = anew and not source.is_single and (is_last or shuffles or self.rng.random() >= self.draft.sharing)
            row = self._row(source, due, scene, is_new=is_new)
            row = row or self._row_then_others(source, due, conditions, scene, is_new=is_new)
            if row is None:
                return None
            self.draft.note_asked(row, (c.column for each in plain for c in each.cells if c.source is source))
            scene = scene.with_rows({source: row})
        counted = [condition for condition in flat.conditions if condition.counts]
        if not all(self._count(condition, Goal(flat.sources, plain), scene, outer) for condition in counted):
            return None
        return scene if all(map(scene.holds, plain)) else None

    def _flatten(self, condition: Call, flat: Goal, scene: Scene) -> bool:
        """Takes one arm of each OR, and the tables of each EXISTS. False if the arguments rule the condition out."""
        if condition.name == "and":
            return all(self._flatten(part, flat, scene) for part in conjuncts(condition))
        if condition.name == "exists" and (inner := condition.counts[0].goal):
            flat.sources += [source for source in inner.sources if source not in flat.sources]
            return all(self._flatten(part, flat, scene) for part in inner.conditions)
        if not condition.counts and not scene.holds(condition):
            return False
        if condition.name == "or":
            arms = [arm for arm in map(as_condition, condition.args) if arm.counts or scene.holds(arm)]
            if any(not arm.counts and scene.value(arm) is not UNSURE for arm in arms):
                return True
            return bool(arms) and self._flatten(self.rng.choice(arms), flat, scene)
        flat.conditions.append(condition)
        return True

    def _next(self, waiting: list[Source], conditions: list[Call], scene: Scene, shuffles: bool) -> Source:
        """First a row whose key is settled, then parents before their children."""

        def rank(source: Source) -> tuple[bool, float]:
            pinned = self._pinned(source, conditions, scene)
            others = {other.shape for other in waiting if other is not source}
            parents = sum(link.parent in others for link in source.shape.links)
            is_settled = any(pinned.keys() >= {*key} for key in source.shape.keys)
            return not is_settled, self.rng.random() if shuffles else parents

        return min(waiting, key=rank) if len(waiting) > 1 else waiting[0]

    def _pinned(self, source: Source, conditions: list[Call], scene: Scene) -> dict[str, Any]:
        pinned: dict[str, Any] = {}
        for condition in conditions:
            if condition.name != "=" or source not in condition.sources:
                continue
            for cell, other in (condition.args, condition.args[::-1]):
                if isinstance(cell, Cell) and cell.source is source and (value := scene.value(other)) is not UNSURE:
                    with suppress(Unfit):
                        pinned[cell.column] = self.draft.fitted(source.shape, cell.column, value)
        return pinned

    def _row(self, source: Source, conditions: list[Call], scene: Scene, *, is_new: bool) -> Row | None:
        draft, pinned = self.draft, self._pinned(source, conditions, scene)
        if row := draft.holder(source.shape, pinned):
            return row if draft.adjust(source, row, {}, conditions, scene) else None
        rows = draft.tables.get(source.shape, [])
        suiting = [row for row in rows if all(map(scene.with_rows({source: row}).holds, conditions))]
        if suiting and not is_new:
            return self.rng.choice(suiting)
        if row := draft.add(source, pinned, conditions, scene):
            return row
        # Such as a key with few values, all of which are taken.
        others = suiting or self.rng.sample(rows, min(len(rows), 2)) * (not is_new)
        return next((row for row in others if draft.adjust(source, row, {}, conditions, scene)), None)

    def _row_then_others(
        self, source: Source, due: list[Call], conditions: list[Call], scene: Scene, *, is_new: bool
    ) -> Row | None:
        """For a comparison between two rows that the later one cannot meet by itself."""
        shared = [each for each in due if len(each.sources) > 1 and each.name != "="]
        row = self._row(source, [each for each in due if each not in shared], scene, is_new=is_new) if shared else None
        if row is None:
            return None
        scene = scene.with_rows({source: row})
        for condition in shared:
            others = dict.fromkeys(cell.source for cell in condition.cells if cell.source in scene.chosen)
            adjusts = (self.draft.adjust(each, scene.chosen[each], {}, conditions, scene) for each in others if each)
            if not scene.holds(condition) and not any(adjusts):
                return None
        return row

    def _count(self, condition: Call, own: Goal, scene: Scene, outer: Scene) -> bool:
        """Meets a condition on how many rows a subquery finds, or a group has."""
        count = condition.counts[0]
        if count.goal:
            # What a function was read to give may be wrong, so the server is left to judge.
            return self.mend(condition, scene) or _calls_function(condition)
        goal, around = self._group(own, scene, outer)
        for _ in range((scene.count_for(condition, count, _MOST_COUNTED) or 0) - len(around.matches(goal))):
            self.reach(goal, around, anew=True)
        return True

    def _group(self, own: Goal, scene: Scene, outer: Scene) -> tuple[Goal, Scene]:
        """More rows like the last one chosen: with the same parents, and the same plain values where keys allow."""
        source = next((each for each in reversed(scene.chosen) if each in own.sources), None)
        if source is None:
            return Goal(), outer
        shape, row = source.shape, scene.chosen[source]
        unique = {key[-1] for key in shape.keys}
        alike = [column for column in shape.stored if column.name not in unique and row.get(column.name) is not None]
        tests = [call("=", Cell(source, column.name, column.type), Constant(row[column.name])) for column in alike]
        others = {each: chosen for each, chosen in scene.chosen.items() if each is not source}
        return Goal([source], own.conditions + tests), outer.with_rows(others)


def _calls_function(condition: Call) -> bool:
    return condition.name == "same" or any(isinstance(arg, Call) and _calls_function(arg) for arg in condition.args)


def _ids(goal: Goal, chosen: Chosen) -> tuple[int, ...]:
    return tuple(id(chosen[source]) for source in goal.sources)


def _implied(conditions: list[Call]) -> list[Call]:
    """What follows from equal columns, so that the first row chosen already suits the later ones."""
    classes: dict[Cell, list[Cell]] = {}
    for condition in conditions:
        left, right = condition.args if condition.name == "=" else (None, None)
        if isinstance(left, Cell) and isinstance(right, Cell) and left.source and right.source:
            merged = list(dict.fromkeys((*classes.get(left, [left]), *classes.get(right, [right]))))
            classes.update(dict.fromkeys(merged, merged))
    implied = []
    for cell, equals in classes.items():
        implied += [call("=", cell, other) for other in equals[: equals.index(cell)] if len(equals) > 2]
        implied += [call("fits", cell, Constant(other.type)) for other in equals if other.type != cell.type]
        implied.append(negated(call("null", cell)))
    for condition in conditions:
        own = [cell for cell in condition.cells if cell.source]
        for other in classes.get(own[0], ()) if len(own) == 1 else ():
            if other != own[0]:
                implied.append(substituted(condition, lambda cell, other=other: other if cell.source else cell))  # type: ignore[misc]
    return implied
