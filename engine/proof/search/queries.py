"""Rows and arguments that make each query find no row, one and many, and rows that it only just leaves out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, Literal

from engine.proof.cases import Rows
from engine.proof.search.candidates import Candidate
from engine.proof.search.features import Feature, amount, leaves, writes
from engine.proof.search.scales import same
from engine.proof.search.trials import Attempt, Trials
from engine.proof.tracing.trace import QueryRun

_DEEPEST = 16
_TRIES = 2
_MOST_NEAR_MISSES = 24
_WANTS: tuple[Literal["one", "many", "none"], ...] = ("one", "many", "none")


class QueryAiming:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._maker = trials.maker
        self._tries: Counter[tuple[int, str]] = Counter()
        # By site: how often in a row serving it led nowhere.
        self._in_vain: Counter[int] = Counter()

    def deepen(self, attempt: Attempt) -> Attempt:
        """Serve one empty or failing query after another, as long as that loses no ground."""
        tried: Counter[int] = Counter()
        for _ in range(_DEEPEST):
            open_runs = (run for run in attempt.trace.queries if not run.rows and _has_tables(run))
            run = next((run for run in open_runs if self._may_serve(run, tried)), None)
            if run is None:
                break
            number = run.site.number
            deeper = self.serve(attempt, run)
            if deeper and _depth(deeper) >= _depth(attempt):
                attempt = deeper
                tried[number] += 1
                self._in_vain[number] = 0
            else:
                tried[number] = _TRIES
                self._in_vain[number] += 1
        return attempt

    def serve(self, base: Attempt, run: QueryRun) -> Attempt | None:
        """An attempt in which this query finds or changes a row, or at least one in which it no longer fails."""
        for candidate in self._servings(base.candidate, run):
            attempt = self._trials.run(candidate)
            if attempt and _served(attempt, run) > _served(base, run):
                return attempt
        return None

    def vary(self, base: Attempt) -> None:
        """Seek the numbers of rows that the unit's queries have not yet given."""
        for run in self._first_runs(base):
            for want in _WANTS:
                goal = (run.site.number, want)
                if ("rows", *goal, "shown") in self._trials.seen or want == amount(run):
                    continue
                if self._tries[goal] >= (1 if ("rows", *goal) in self._trials.seen else _TRIES):
                    continue
                self._tries[goal] += 1
                if want == "one" and not run.rows:
                    self.serve(base, run)
                    continue
                rows = self._maker.aimed(base.candidate.rows, run, self._trials.rng, want)
                attempt = self._trials.run(base.candidate.with_rows(rows))
                if attempt and want == "many":
                    # An aggregate gives one row however many it read.
                    self._trials.credit(attempt, ("rows", *goal), *[("rows", *goal, "shown")] * attempt.ends_well)
                    self.deepen(attempt)

    def near_misses(self) -> None:
        """Beside a row that matches; and alone, where one row could hide another, as in EXISTS."""
        bases: dict[tuple[int, bool], tuple[Attempt, QueryRun]] = {}
        for attempt in sorted(self._trials.attempts, key=_fitness, reverse=True):
            for run in self._first_runs(attempt):
                query = run.site.run.query if run.site.run else None
                hides = query and not writes(run) and query.result == "one"
                if run.rows or (run.rows == 0 and hides):
                    bases.setdefault((run.site.number, bool(run.rows)), (attempt, run))
        for _, (base, run) in sorted(bases.items(), key=lambda item: (not item[0][1], item[0][0])):
            self._near_misses_of(base, run)

    def _near_misses_of(self, base: Attempt, run: QueryRun) -> None:
        """Rows that change nothing pile up in one case."""
        trials, start = self._trials, base.candidate.rows
        pile, piled = base, list[Feature]()
        for index, rows in enumerate(islice(self._maker.near_misses(start, run, trials.rng), _MOST_NEAR_MISSES)):
            feature = ("near miss", run.site.number, bool(run.rows), index)
            attempt = trials.run(base.candidate.with_rows(_with_added(pile.candidate.rows, start, rows)))
            if attempt and attempt.path == base.path and _served(attempt, run) == _served(base, run):
                pile, piled = attempt, [*piled, feature]
                trials.credit(attempt, *piled)
            elif attempt := trials.run(base.candidate.with_rows(rows)):
                trials.credit(attempt, feature)

    def _may_serve(self, run: QueryRun, tried: Counter[int]) -> bool:
        return tried[run.site.number] < _TRIES and self._in_vain[run.site.number] < 3

    def _first_runs(self, attempt: Attempt) -> list[QueryRun]:
        runs: dict[int, QueryRun] = {}
        for run in attempt.trace.queries:
            if run.site.unit == self._trials.subject.unit.id and _has_tables(run):
                runs.setdefault(run.site.number, run)
        return list(runs.values())

    def _servings(self, candidate: Candidate, run: QueryRun) -> Iterator[Candidate | None]:
        rng = self._trials.rng
        yield candidate.with_rows(self._maker.aimed(candidate.rows, run, rng, "one"))
        args = list(run.args)
        for index, value in self._maker.suiting_arguments(run, rng).items():
            if suited := self._with_source_changed(candidate, run, index, value):
                candidate, args[index] = suited, value
        if args != run.args:
            rows = self._maker.aimed(candidate.rows, replace(run, args=args), rng, "one")
            yield candidate.with_rows(rows) or candidate

    def _with_source_changed(self, candidate: Candidate, run: QueryRun, index: int, value: Any) -> Candidate | None:
        """Change the argument or the cell that a query's argument seems to come from."""
        assert run.site.run
        editor, old = self._trials.editor, run.args[index]
        near = self._trials.subject.influence.of(run.site.run.args[index : index + 1])
        changed = None
        pairs = list(zip(leaves(old), leaves(value), strict=False))
        for before, after in (pair for pair in pairs if not same(*pair)):
            places = [*editor.arguments(candidate), *editor.cells(candidate)]
            sources = [
                each for each in places if same(each.value, before) and (before is not None or each.name in near)
            ]
            if place := min(sources, key=lambda each: near.get(each.name, 99), default=None):
                candidate = changed = editor.changed(candidate, place, after) or candidate
        return changed


def _with_added(rows: Rows, before: Rows, after: Rows) -> Rows | None:
    """`rows`, and those that `after` adds to `before`. None if it also changes one."""
    if any(after.get(table, [])[: len(own)] != own for table, own in before.items()):
        return None
    return rows | {table: [*rows.get(table, ()), *own[len(before.get(table, ())) :]] for table, own in after.items()}


def _has_tables(run: QueryRun) -> bool:
    return bool(run.site.run and (run.site.run.query.reads or run.site.run.query.writes))


def _served(attempt: Attempt, run: QueryRun) -> tuple[int, int]:
    counts = [each.rows for each in attempt.trace.queries if each.site is run.site]
    return sum(map(bool, counts)), sum(count is not None for count in counts)


def _depth(attempt: Attempt) -> tuple[int, bool]:
    return len(attempt.trace.reached), attempt.ends_well


def _fitness(attempt: Attempt) -> tuple[Any, ...]:
    return attempt.candidate.origin == "generated", not attempt.candidate.before, attempt.merit, -attempt.candidate.size
