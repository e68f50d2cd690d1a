"""Gives variables the names that PostgreSQL lost or never had."""

import re

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.routines import LoweredRoutine
from engine.ir.words import as_spelled, is_unnamed


def name_variables(lowered: LoweredRoutine) -> None:
    for parameter in lowered.parameters:
        if is_unnamed(parameter.name):
            parameter.name = _name_by_use(lowered, parameter) or parameter.name
    declared = (getattr(statement, "variable", None) for statement in stmt.walk(lowered.body))
    for variable in dict.fromkeys((*lowered.parameters, *filter(None, declared))):
        if variable.role != "helper":
            variable.name = as_spelled(variable.name, lowered.routine.statement.span)


def _name_by_use(lowered: LoweredRoutine, parameter: ir.Variable) -> str | None:
    """After the column that it is looked up by, or else what follows `by` in the routine's name."""
    for run in lowered.all_expressions():
        if isinstance(run, ir.RunQuery) and len(run.args) == 1 and ir.variables_read(run) == {parameter}:
            match run.query.wording.keys:
                case ["id"]:
                    keyed = (table for table in run.query.reads if table.name == run.query.table)
                    return next((table.primary_key[0] for table in keyed if table.primary_key), "id")
                case [key] if key != "key":
                    return key
    named = re.search(r"_by_(\w+)$", lowered.routine.name)
    return named[1] if named and len(lowered.parameters) == 1 else None
