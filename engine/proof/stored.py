"""The generated cases and what each case reaches, kept so that other Java is judged by the same ones."""

import json
from decimal import Decimal
from typing import Self

from pydantic import BaseModel

from engine.proof.cases import Case, json_text


class Reach(BaseModel):
    """What the probed Java did in a case."""

    # Places among the unit's own points.
    points: list[int]
    # None where it ended without error.
    sqlstate: str | None = None


class Generated(BaseModel):
    case: Case
    reach: Reach


class UnitSearch(BaseModel):
    # A hash of all that the search rested on: source, callees, schema, points, budget and seed.
    basis: str
    generated: list[Generated] = []
    # By a hash of the case and the seed rows.
    supplied: dict[str, Reach] = {}


class Searches(BaseModel):
    units: dict[str, UnitSearch] = {}

    def as_text(self) -> str:
        """JSON in which numbers keep their digits, with a line for each case."""
        units = []
        for unit, search in self.units.items():
            rest = json_text(search.model_dump(exclude={"generated"})).removesuffix("}")
            cases = ",".join(f"\n  {json_text(each.model_dump(exclude_defaults=True))}" for each in search.generated)
            units.append(f'\n{json_text(unit)}: {rest}, "generated": [{cases}]}}')
        return f'{{"units": {{{",".join(units)}\n}}}}\n'

    @classmethod
    def from_text(cls, text: str | None) -> Self:
        """What another version of procport wrote counts as nothing found."""
        try:
            return cls.model_validate(json.loads(text or "{}", parse_float=Decimal, parse_constant=str))
        except ValueError:
            return cls()
