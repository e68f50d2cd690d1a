"""A last resort for joins that cannot be read: one row in each table, and one value in every key."""

import re
from dataclasses import replace
from typing import Any

from engine.proof.cases import EarlierCall
from engine.proof.data.values import TODAY
from engine.proof.search.candidates import Candidate
from engine.proof.search.subject import Subject
from engine.sql.types import Kind, SqlType

_KEY_NAME = re.compile(r"(?i:(?:^|_)(?:id|uuid|no|code|key))$|[a-z](?:Id|ID|Uuid|UUID|No|Code)$")
_KEYS = {Kind.INTEGER: 37, Kind.TEXT: "K", Kind.UUID: "37373737-3737-4737-b737-373737373737"}
_DAYS = {Kind.DATE: f"{TODAY}", Kind.TIMESTAMP: f"{TODAY} 00:00:00", Kind.TIMESTAMPTZ: f"{TODAY} 00:00:00+00:00"}


def uniform(candidate: Candidate, subject: Subject, *, dates_too: bool) -> Candidate:
    def value_of(name: str, type_: SqlType, old: Any, is_key: bool = False) -> Any:
        if type_.kind is Kind.BYTES:
            return "\\x" + "37" * min(type_.length or 16, 16)
        if type_.kind in _DAYS and dates_too:
            return _DAYS[type_.kind]
        return _KEYS.get(type_.kind, old) if (is_key or _KEY_NAME.search(name)) and not type_.labels else old

    def arguments(unit_id: str, args: dict[str, Any]) -> dict[str, Any]:
        types = Subject(unit_id, subject.module, subject.project).parameters
        return {name: value_of(name, types[name], old) for name, old in args.items()}

    shapes = [subject.layout.shape(table) for table, rows in candidate.rows.items() if rows]
    keys = {(shape, name) for shape in shapes for link in shape.links for name in link.columns}
    keys |= {(link.parent, name) for shape in shapes for link in shape.links for name in link.references}
    # A reference to a table without a row stays NULL.
    loose = {(shape, name) for shape in shapes for to in shape.links if to.parent not in shapes for name in to.columns}
    rows = {shape.name: [dict(candidate.rows[shape.name][0])] for shape in shapes}
    for shape in shapes:
        [row] = rows[shape.name]
        for name in (name for name in row if (shape, name) not in loose):
            row[name] = value_of(name, shape.column(name).type, row[name], (shape, name) in keys)
    before = (EarlierCall(routine=each.routine, args=arguments(each.routine, each.args)) for each in candidate.before)
    args = arguments(subject.unit.id, candidate.args)
    return replace(candidate, args=args, rows=rows, before=tuple(before), is_uniform=True)
