"""What a unit's proof rests on. When any of it changes, the proof lapses."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256

from engine.sql.module import Module
from engine.translation import Manifest

# Functions whose next value does not follow from the clock.
_CHANCE = re.compile(
    r"\b(?:rand|random\w*|uuid_short|txid_current|pg_current_xact_id|pg_backend_pid|connection_id"
    r"|clock_timestamp|sysdate|timeofday)\s*\(",
    re.I,
)


def digest(*parts: object) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()


class Basis:
    def __init__(self, module: Module, manifest: Manifest) -> None:
        self._units = {unit.id: unit for unit in manifest.units}
        sources = {routine.id: routine.statement.span.text for routine in module.routines}
        self._sources = {unit.id: unit.source for unit in manifest.units} | sources
        schema = [each.span.text for each in module.statements if each.kind in ("schema", "trigger", "extension")]
        schema += [sources[routine] for routine in manifest.kept if routine in sources]
        self._schema = digest(schema)
        self._schema_has_chance = any(map(_CHANCE.search, schema))
        data = (each for each in module.statements if each.kind == "data")
        self.seed_rows = digest([(each.span.text, each.copy_data and each.copy_data.text) for each in data])

    def of(self, unit_id: str) -> str:
        """A hash of its source, its callees and the schema, with the routines that stay in the database."""
        return digest(self._schema, [self._sources[each] for each in self.reachable(unit_id)])

    def evidence(self, unit_id: str, java: str) -> str:
        return digest(self.of(unit_id), java)

    def has_chance(self, unit_id: str) -> bool:
        return self._schema_has_chance or any(_CHANCE.search(self._sources[each]) for each in self.reachable(unit_id))

    def builds_sql(self, unit_id: str) -> bool:
        """Whether arguments may become SQL text. Those of a loose statement do, as in LIMIT NULL."""
        units = (self._units[each] for each in self.reachable(unit_id))
        return any(unit.kind == "statement" or "dynamic-sql" in unit.features for unit in units)

    def reachable(self, unit_id: str) -> list[str]:
        found = [unit_id]
        for each in found:
            found += [callee for callee in self._units[each].calls if callee in self._units and callee not in found]
        return found


def java_digest(files: Mapping[str, str]) -> str:
    return digest(sorted((path, text) for path, text in files.items() if path.startswith("src/main/")))
