"""Which units a newer part supersedes, and how the others are listed in the merged manifest."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from engine.merging.symbols import Names, Symbol, renamed
from engine.translation import Unit

_LENGTH = re.compile(r"\s*\([^)]*\)")


def entry(unit: Unit) -> Symbol | None:
    return Symbol(unit.binding.java_class, f"{unit.binding.method}()") if unit.binding else None


def statements(unit: Unit) -> list[Symbol]:
    return [Symbol(owner, f"{name}()") for owner, _, name in (each.rpartition(".") for each in unit.statements)]


def successors(older: Sequence[Unit], newer: Sequence[Unit], *, is_mysql: bool) -> dict[str, Unit]:
    """By the id of an older routine, the newer version of it."""
    namesakes: dict[str, list[Unit]] = {}
    for unit in newer:
        namesakes.setdefault(unit.name.lower(), []).append(unit)
    pairs = ((old, new) for old in older for new in namesakes.get(old.name.lower(), ()))
    return {old.id: new for old, new in pairs if _is_same_routine(old, new, is_mysql)}


def _is_same_routine(old: Unit, new: Unit, is_mysql: bool) -> bool:
    """An id says only as much as tells a routine from the others of its own part, so it does not decide."""
    if "statement" in (old.kind, new.kind):
        return False
    if is_mysql:
        schemas = {unit.schema_name.lower() for unit in (old, new) if unit.schema_name}
        return old.kind == new.kind and len(schemas) <= 1
    if (old.schema_name or "public", old.name) != (new.schema_name or "public", new.name):
        return False
    if old.binding and new.binding:
        return _input_types(old) == _input_types(new)
    if "trigger" in (old.kind, new.kind):
        return old.kind == new.kind and old.id == new.id
    return _inputs(old) == _inputs(new)


def _input_types(unit: Unit) -> list[str]:
    return [_LENGTH.sub("", each.sql_type) for each in unit.binding.parameters] if unit.binding else []


def _inputs(unit: Unit) -> list[str]:
    """The last word of each input's type, from the signature of a routine that may have no Java."""
    listed = _LENGTH.sub("", unit.signature.removeprefix(f"{unit.name}(").removesuffix(")")).split(", ")
    return [each.split()[-1] for each in listed if each and not each.startswith(("OUT ", "TABLE "))]


def relisted(
    units: Sequence[Unit], superseded: Mapping[str, Unit], newer: Sequence[Unit], names: Names, label: str
) -> dict[str, Unit]:
    """By their old ids, the units that stay, with ids of their own and the names of the merged Java."""
    staying = {unit.id: unit.model_copy(deep=True) for unit in units if unit.id not in superseded}
    by_id = {unit.id: unit for unit in units}
    taken = {unit.id for unit in newer}
    for unit in staying.values():
        if unit.binding and (method := entry(unit)):
            unit.binding.java_class, unit.binding.method = renamed(method, names).owner, renamed(method, names).name
        if unit.id in taken:
            unit.id = next(each for each in _other_ids(unit, label) if each not in taken and each not in by_id)
            if unit.kind == "statement":
                # A case finds its unit by id or by name.
                unit.signature, unit.name = unit.id + unit.signature.removeprefix(unit.name), unit.id
        taken.add(unit.id)
    for unit in staying.values():
        calls, run, waiting, seen = [], statements(unit), list(unit.calls), set()
        while waiting:
            callee = waiting.pop(0)
            if callee in seen or callee not in by_id:
                continue
            seen.add(callee)
            if callee in staying:
                calls.append(staying[callee].id)
            elif (method := entry(by_id[callee])) and renamed(method, names) == entry(superseded[callee]):
                calls.append(superseded[callee].id)
            else:
                # An older version is no unit any more, so what it runs counts as its caller's.
                run += statements(by_id[callee])
                waiting += by_id[callee].calls
        unit.calls = calls
        unit.statements = list(dict.fromkeys(f"{new.owner}.{new.name}" for new in (renamed(old, names) for old in run)))
    return staying


def _other_ids(unit: Unit, label: str) -> Iterator[str]:
    if unit.binding and unit.kind == "statement":
        yield unit.binding.method
    yield f"{unit.id} ({label})"
    yield from (f"{unit.id} ({label}, {number})" for number in count(2))
