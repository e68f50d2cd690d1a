"""What a unit's proof rests on. When any of it changes, the proof lapses."""

import json
import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha256

from engine.graphs import reached
from engine.proof.likeness import Leeway
from engine.sql.module import Module
from engine.translation import Manifest

_DICE = re.compile(r"\b(?:rand|random\w*)\s*\(|\bdbms_random\b", re.I)
_NEW_KEYS = re.compile(r"\b(?:uuid|uuidv\d|uuid_generate_v[14]\w*|gen_random_\w+|newid|sys_guid)\s*\(", re.I)
_STOPWATCHES = re.compile(r"\b(?:clock_timestamp|sysdate|timeofday)\s*\(", re.I)
_COUNTERS = re.compile(r"\b(?:uuid_short|txid_current|pg_current_xact_id|pg_backend_pid|connection_id)\s*\(", re.I)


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
        self._schema_leeway = _leeway("\n".join(schema))
        # Each is asked for every case.
        self.leeway, self.rolls_dice, self.draws = cache(self._leeway), cache(self._rolls_dice), cache(self._draws)
        self._settings = digest([each.span.text for each in module.statements if each.kind == "setting"])
        data = (each for each in module.statements if each.kind == "data")
        self.seed_rows = digest([(each.span.text, each.copy_data and each.copy_data.text) for each in data])

    def of(self, unit_id: str) -> str:
        """A hash of its source, its callees and the schema, with the routines that stay in the database."""
        return digest(self._schema, [self._sources[each] for each in self.reachable(unit_id)])

    def evidence(self, unit_id: str, java: str) -> str:
        """The binding counts too, since it says which of the Java was judged."""
        bound = self._units[unit_id].model_dump(include={"binding", "original"})
        return digest(self.of(unit_id), self._settings, bound, java)

    def _leeway(self, unit_id: str) -> Leeway:
        return max(self._schema_leeway, _leeway(self._code(unit_id)))

    def _rolls_dice(self, unit_id: str) -> bool:
        return bool(_DICE.search(self._code(unit_id)))

    def _draws(self, unit_id: str) -> bool:
        """Whether its own code, which the Java replaces, asks for a random number or a new key."""
        return self.rolls_dice(unit_id) or bool(_NEW_KEYS.search(self._code(unit_id)))

    def builds_sql(self, unit_id: str) -> bool:
        """Whether arguments may become SQL text. Those of a loose statement do, as in LIMIT NULL."""
        units = (self._units[each] for each in self.reachable(unit_id))
        return any(unit.kind == "statement" or "dynamic-sql" in unit.features for unit in units)

    def reachable(self, unit_id: str) -> list[str]:
        return reached([unit_id], lambda each: (callee for callee in self._units[each].calls if callee in self._units))

    def _code(self, unit_id: str) -> str:
        return "\n".join(self._sources[each] for each in self.reachable(unit_id))


def _leeway(code: str) -> Leeway:
    if _COUNTERS.search(code):
        return Leeway.COUNTERS
    return Leeway.CHANCE if _DICE.search(code) or _STOPWATCHES.search(code) else Leeway.CLOCK


def code_digest(files: Mapping[str, str], manifest: Manifest) -> str:
    """Of the Java, and of which method stands for which unit."""
    bindings = {unit.id: unit.binding.model_dump(mode="json") for unit in manifest.units if unit.binding}
    java = java_digest({path: text.replace("\r\n", "\n") for path, text in files.items()})
    return digest(java, json.dumps(bindings, sort_keys=True))


def java_digest(files: Mapping[str, str]) -> str:
    """With the schema for a target, which the Java ran on."""
    return digest(sorted((path, text) for path, text in files.items() if path.startswith(("src/main/", "db/"))))
