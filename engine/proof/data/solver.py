"""Changes cells of one row, as few as it can, until its conditions hold."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from engine.proof.data.layout import Row
from engine.proof.data.proposals import DRAWN, Proposer
from engine.proof.data.scalars import Unfit
from engine.proof.data.scene import Scene
from engine.proof.data.terms import Call, Cell, as_condition
from engine.proof.data.values import Values

_ROUNDS = 6


@dataclass
class Solver:
    """A local search: it mends one failing condition at a time, with the value that breaks the fewest others."""

    scene: Scene
    row: Row
    # Must be true.
    conditions: Sequence[Call]
    # Must not be false.
    checks: Sequence[Call]
    frozen: Collection[str]
    # Gives a value as the cell would hold it, or a new one for DRAWN. Raises Unfit.
    fitted: Callable[[Cell, Any], Any]
    values: Values
    rng: Random

    def solve(self) -> bool:
        seen: list[list[Call]] = []
        for _ in range(_ROUNDS):
            failing = [each for each in self.conditions if not self.scene.holds(each)]
            failing += [each for each in self.checks if not self.scene.passes(each)]
            if not failing:
                return True
            if not all(any(map(self._is_free, each.cells)) for each in failing):
                return False
            # The same failures again: the conditions contradict each other.
            if seen.count(failing) > any(each.name == "or" for each in failing):
                return False
            seen.append(failing)
            for condition in failing:
                self._mend(condition)
        return False

    def _is_free(self, cell: Cell) -> bool:
        return self.scene.chosen.get(cell.source) is self.row and cell.column not in self.frozen

    def _mend(self, condition: Call) -> None:
        if self.scene.holds(condition):
            return
        if condition.name == "and":
            for part in condition.args:
                self._mend(as_condition(part))
        elif condition.name == "or":
            arms = [arm for arm in map(as_condition, condition.args) if any(map(self._is_free, arm.cells))]
            for arm in self.rng.sample(arms, len(arms)):
                before, broken = dict(self.row), self._broken()
                self._mend(arm)
                if self.scene.holds(arm) and (self._broken() < broken or self.rng.random() < 1 / len(arms)):
                    return
                self.row.update(before)
        else:
            self._change_one_cell(condition)

    def _broken(self, column: str | None = None) -> int:
        tests = [(self.scene.holds, self.conditions), (self.scene.passes, self.checks)]
        return sum(
            not passes(test)
            for passes, own in tests
            for test in own
            if column is None or any(cell.column == column for cell in test.cells)
        )

    def _change_one_cell(self, condition: Call) -> None:
        best: tuple[float, str, Any] | None = None
        broken: dict[str, int] = {}
        tried: list[tuple[str, Any]] = []
        for cell, wanted in Proposer(self.scene, self.values, self.rng).proposals(condition):
            if not self._is_free(cell):
                continue
            column, old = cell.column, self.row.get(cell.column)
            try:
                value = self.fitted(cell, wanted)
            except Unfit:
                continue
            if value == old or (column, value) in tried:
                continue
            tried.append((column, value))
            if column not in broken:
                broken[column] = self._broken(column)
            self.row[column] = value
            mends = self.scene.holds(condition)
            # A value in place of NULL is progress even where it does not mend the condition yet.
            left = self._broken(column) if mends or (old is None and wanted is DRAWN) else None
            self.row[column] = old
            if left == 0 and mends:
                best = 0, column, value
                break
            if left is not None:
                cost = left - broken[column] + 2 * (not mends) + self.rng.random() / 2
                best = min(best or (cost, column, value), (cost, column, value), key=lambda each: each[0])
        if best:
            self.row[best[1]] = best[2]
