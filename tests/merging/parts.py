"""Parts for the merge: some routines of a bank module, or a small script."""

from dataclasses import replace
from pathlib import Path

from engine.merging.merge import Part
from engine.options import Dialect, Options
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from engine.translate import translate

BANK = Path(__file__).parents[1] / "translate" / "bank"


def part_of(label, module, package="com.bank"):
    translation = translate(module, Options(dialect=module.dialect, package=package))
    assert [unit.reason for unit in translation.manifest.units if unit.reason] == []
    return Part(label, package, translation.manifest, translation.files)


def share_of(module, label, names, package="com.bank"):
    """The named routines, with all that they need and every trigger, as a task would hold them."""
    units = {unit.id: unit for unit in part_of(label, module).manifest.units}
    wanted = list(names)
    for name in wanted:
        wanted += [callee for callee in (*units[name].calls, *units[name].depends_on) if callee not in wanted]
    routines = [each for each in module.routines if each.id in wanted or each.kind == "trigger"]
    return part_of(label, replace(module, routines=routines), package)


def scripted(label, script, package="com.bank", dialect=Dialect.MYSQL):
    return part_of(label, read_module([SourceFile("routines.sql", script)], dialect), package)


def file_of(project, name):
    [path] = [path for path in project.files if path.rpartition("/")[2] == name]
    return project.files[path]


def edited(part, name, old, new):
    [path] = [path for path in part.files if path.rpartition("/")[2] == name]
    assert old in part.files[path]
    return replace(part, files={**part.files, path: part.files[path].replace(old, new)})
