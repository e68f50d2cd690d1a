from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from engine.translation import Manifest, Unit

PLACE = {"file": "shop.sql", "line": 1, "end_line": 1, "source": ""}


def module_of(dialect, *scripts):
    return read_module([SourceFile(f"{number}.sql", text) for number, text in enumerate(scripts, 1)], dialect)


def manifest_of(module, bindings=None, statements=()):
    units = [
        Unit(id=routine.id, name=routine.name, kind=routine.kind, binding=(bindings or {}).get(routine.id), **PLACE)
        for routine in module.routines
    ]
    return Manifest(units=[*units, *statements], kept=[unit.id for unit in units if unit.kind == "trigger"])
