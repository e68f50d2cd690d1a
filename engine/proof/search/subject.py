"""What the scripts say about the unit that is being searched."""

import re
from decimal import Decimal
from functools import cached_property

from engine.ir.probes import QuerySite
from engine.proof.calls import inputs_of
from engine.proof.data.layout import Layout, Shape
from engine.proof.search.influence import Influence
from engine.proof.tracing.explorer import ProbedProject
from engine.sql.module import Module
from engine.sql.types import SqlType

_LEXEME = re.compile(
    r"--[^\n]*|/\*.*?\*/|'(?P<text>(?:[^']|'')*)'|(?P<number>\d+(?:\.\d+)?\b)|(?P<word>[\w$]+)", re.DOTALL
)
# An INSERT moves a counter, and what follows may read it.
_MOVING = {"insert", "nextval", "rand", "random", "uuid", "uuid_short", "gen_random_uuid", "clock_timestamp"}
_CREATES_TEMPORARY = re.compile(
    r"(?i)\bCREATE\s+(?:LOCAL\s+)?TEMP(?:ORARY)?\s+TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?[`\"]?([\w$]+)"
)


class Subject:
    def __init__(self, unit_id: str, module: Module, project: ProbedProject) -> None:
        self.module = module
        self.project = project
        self.unit = project.units[unit_id]
        self.routine = next((each for each in module.routines if each.id == unit_id), None)
        self.layout = Layout(module.catalog)
        self.points = frozenset(point.number for point in project.probes.points_of(unit_id))
        self._reachable = project.reachable(unit_id)
        self.influence = Influence(project.probes.routines[each] for each in self._reachable)

    @cached_property
    def parameters(self) -> dict[str, SqlType]:
        if self.routine:
            return {name: parameter.type for name, parameter in inputs_of(self.routine).items()}
        bound = self.unit.binding.parameters if self.unit.binding else []
        types = [variable.type for variable in self.project.probes.routines[self.unit.id].parameters]
        if any(parameter.component for parameter in bound):
            types = [field.type for field in types[0].fields]
        return {parameter.name: type_ for parameter, type_ in zip(bound, types, strict=True)}

    @cached_property
    def optional(self) -> list[str]:
        """The parameters that have a default."""
        return [name for name, each in inputs_of(self.routine).items() if each.default] if self.routine else []

    @cached_property
    def source(self) -> str:
        """Its own text, and that of the routines and views that it uses."""
        units = self.project.units
        used = {*self._reachable, *(each.id for each in units.values() if each.name in self.unit.depends_on)}
        texts = [self.unit.source, *(units[each].source for each in sorted(used - {self.unit.id}))]
        views = {table.name.lower(): table.query.text for table in self.module.catalog.tables.values() if table.query}
        for text in texts:
            texts += [views.pop(word) for word in re.findall(r"[\w$]+", text.lower()) if word in views]
        return "\n".join(texts)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[\w$]+", self.source.lower()))

    @cached_property
    def texts(self) -> list[str]:
        found = (each["text"] for each in _LEXEME.finditer(self.source))
        return list(dict.fromkeys(text.replace("''", "'") for text in found if text and len(text) <= 60))

    @cached_property
    def numbers(self) -> list[Decimal]:
        found = (each["number"] for each in _LEXEME.finditer(self.source))
        return list(dict.fromkeys(Decimal(number) for number in found if number and len(number) < 20))

    @cached_property
    def tables(self) -> list[Shape]:
        return [shape for shape in self.layout.shapes if shape.table.name.lower() in self.words]

    @cached_property
    def has_dynamic_sql(self) -> bool:
        sites = self.project.probes.sites
        return any(isinstance(site, QuerySite) and not site.run and site.unit in self._reachable for site in sites)

    @cached_property
    def reads_moving_values(self) -> bool:
        return bool(self.words & _MOVING)

    @cached_property
    def preparers(self) -> list[str]:
        """The units that create a temporary table which this one uses and does not create."""
        needed = self.words - _temporary_tables(self.source)
        found = []
        for unit in self.project.units.values():
            if unit.binding and (created := needed & _temporary_tables(unit.source)):
                found.append(unit.id)
                needed -= created
        return found


def _temporary_tables(source: str) -> set[str]:
    return {name.lower() for name in _CREATES_TEMPORARY.findall(source)}
