"""The mapper statements that each unit runs, as the code shows them."""

from collections.abc import Mapping

from engine.gates.candidate.project import Project
from engine.translation import Manifest


def statements_by_unit(manifest: Manifest, files: Mapping[str, str]) -> dict[str, list[str]]:
    """`namespace.id` of each unit's own statements, without its callees'. A unit with no binding has none."""
    project = Project(manifest, files)
    own = {unit.id: project.own_statements(unit.id) if unit.binding else [] for unit in manifest.units}
    return {unit: sorted({".".join(each.place) for each in found if each.is_mapped}) for unit, found in own.items()}
