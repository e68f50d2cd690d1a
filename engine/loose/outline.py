"""Names a module's loose statements without translating the rest of it."""

from engine.ir.lowering.module import ModuleLowering
from engine.loose.sources import find_loose_sql
from engine.loose.units import loose_units
from engine.options import Options
from engine.sql.module import Module


def outline_statements(module: Module, options: Options) -> list[tuple[str, str]]:
    """The id and name that each will have as a unit. Raises InputError for an override that fits none."""
    statements, taken = find_loose_sql(module).statements, [routine.id for routine in module.routines]
    units = loose_units(statements, ModuleLowering(module, None).schema, options, {}, taken)
    return [(unit.id, unit.method) for unit in units]
