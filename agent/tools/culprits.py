"""Finds the units to leave out so that a generated project builds."""

from collections.abc import Mapping

from agent.workbench import Workbench
from engine.proof.blame import errors_by_unit
from engine.proof.results import Compilation, CompileError
from engine.translation import Manifest, Unit


def culprits(
    bench: Workbench, manifest: Manifest, files: Mapping[str, str], compilation: Compilation, excluded: dict[str, str]
) -> dict[str, str]:
    """The reason for each, by unit id. Empty if the project does not build even with every unit left out."""
    if blamed := errors_by_unit(compilation, manifest, files):
        return {unit_id: _reason(errors[0]) for unit_id, errors in blamed.items()}
    return _by_trial(bench, _callees_first([unit for unit in manifest.units if unit.binding]), excluded)


def _by_trial(bench: Workbench, suspects: list[str], excluded: dict[str, str]) -> dict[str, str]:
    """For errors in what units share, such as an import: let the units in by halves, and see which bring them."""
    found: dict[str, str] = {}

    def errors_without(waiting: list[str]) -> list[CompileError]:
        trial = bench.translation({**dict.fromkeys(waiting, "not tried yet"), **found, **excluded})
        return bench.jvm.compile(bench.jvm.format(trial.files)).errors

    def let_in(start: int, end: int) -> None:
        if not (errors := errors_without(suspects[end:])):
            return
        if end - start == 1:
            found[suspects[start]] = _reason(errors[0])
        else:
            middle = (start + end) // 2
            let_in(start, middle)
            let_in(middle, end)

    if suspects and not errors_without(suspects):
        let_in(0, len(suspects))
    return found


def _callees_first(units: list[Unit]) -> list[str]:
    """A unit has no Java while its callee is left out, so in another order the callee would take its blame."""
    unvisited = {unit.id: unit for unit in units}
    order = []

    def visit(unit_id: str) -> None:
        if unit := unvisited.pop(unit_id, None):
            for callee in unit.calls:
                visit(callee)
            order.append(unit_id)

    for unit in units:
        visit(unit.id)
    return order


def _reason(error: CompileError) -> str:
    place = f"{error.file}:{error.line}" if error.line else error.file
    return f"its Java did not compile ({place}: {' '.join(error.message.split())})"
