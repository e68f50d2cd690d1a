"""Rows that are alike in all but a sort's last key, and are not stored in its order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine.proof.search.candidates import Candidate, Place
from engine.proof.search.scales import position
from engine.proof.search.trials import Attempt, Trials
from engine.proof.tracing.trace import QueryRun

# Steps from the first row's value. They neither rise nor fall.
_ZIGZAG = (2, -1, 1)
SIBLINGS = len(_ZIGZAG)


def with_siblings(trials: Trials, base: Attempt, run: QueryRun, last_key: set[str]) -> Iterator[Candidate]:
    """One for each table that the rows may come from. `last_key` holds the words of that key."""
    for source in (run, *_feeders(base, run)):
        assert source.site.run
        tables = {table.name for table in source.site.run.query.reads}
        start = base.candidate
        # After this, each table's last row is one that the statement finds. A row that causes an error must stay last.
        if base.ends_well:
            start = start.with_rows(trials.maker.aimed(start.rows, source, trials.rng, "many")) or start
        for count in trials.editor.row_counts(start):
            is_read = count.table and count.table.table.name in tables
            if is_read and (grown := trials.editor.changed(start, count, count.value + SIBLINGS)):
                yield _set_apart(trials, grown, count, last_key)


def _feeders(base: Attempt, run: QueryRun) -> list[QueryRun]:
    """The statements that filled a temporary table which this one reads."""
    assert run.site.run
    temporary = {table.name for table in run.site.run.query.reads if table.kind == "temporary"}
    feeders: dict[int, QueryRun] = {}
    for each in base.trace.queries:
        writes = each.site.run.query.writes if each.site.run else ()
        if any(write.event == "INSERT" and write.table in temporary for write in writes):
            feeders.setdefault(each.site.number, each)
    return list(feeders.values())


def _set_apart(trials: Trials, candidate: Candidate, count: Place, last_key: set[str]) -> Candidate:
    """Where the key is no column of the table, it is taken to be worked out from the amounts."""
    assert count.table
    unique = {key[-1].lower() for key in count.table.keys}
    cells = [each for each in trials.editor.cells(candidate) if each.table is count.table]
    new = [each for each in cells if 0 <= each.path[0] - count.value < SIBLINGS]
    named = [each for each in new if each.name in last_key]
    if key := next((each.path[1] for each in named if each.name in unique), None):
        return _out_of_order(candidate, count.table.name, key)
    for cell in named or [each for each in new if each.scale.is_number and each.scale.places]:
        value = _stepped(cell, _ZIGZAG[cell.path[0] - count.value])
        if value is not None and cell.name not in unique:
            candidate = trials.editor.changed(candidate, cell, value) or candidate
    return candidate


def _out_of_order(candidate: Candidate, table: str, key: str) -> Candidate:
    """Their keys differ already. PostgreSQL stores rows as they come, so neither the first nor the last comes first."""
    rows = candidate.rows[table]
    alike = sorted(rows[-SIBLINGS - 1 :], key=lambda row: (position(row.get(key)) or 0, str(row.get(key))))
    shuffled = [*rows[: -SIBLINGS - 1], *alike[1::2], *alike[::2]]
    return replace(candidate, rows=candidate.rows | {table: shuffled})


def _stepped(cell: Place, steps: int) -> Any:
    if labels := cell.type.labels:
        return labels[steps % len(labels)]
    if cell.scale.is_length:
        return cell.value[:-1] + chr(ord("M") + steps) if isinstance(cell.value, str) else None
    at = cell.scale.of(cell.value)
    return None if at is None else cell.scale.at(at + steps * cell.scale.step)
