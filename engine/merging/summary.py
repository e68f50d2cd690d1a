"""MERGED.md: where each unit went, and what was renamed or left out."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from engine.merging.project import simple_name
from engine.translation import Unit

# An underscore inside a word means nothing.
_MARKS = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")


@dataclass
class Outcome:
    """What became of one part."""

    label: str
    units: list[Unit] = field(default_factory=list)
    # By the ids in `units`.
    verdicts: Mapping[str, str] = field(default_factory=dict)
    # The old name and the new.
    renamed: list[tuple[str, str]] = field(default_factory=list)
    # A unit's id, and why.
    left_out: list[tuple[str, str]] = field(default_factory=list)


def summary(outcomes: Sequence[Outcome]) -> str:
    lines = [
        "# Merged project",
        "",
        "Each verdict is of its part by itself, with the tables as they were when that part was made.",
        "Merging moved and renamed code, and changed no logic.",
    ]
    units = [
        (unit.id, each.label, *_java(unit), each.verdicts.get(unit.id, "")) for each in outcomes for unit in each.units
    ]
    lines += _table("Units", ("Unit", "Part", "Class", "Method", "Verdict"), units)
    renamed = [(each.label, *names) for each in outcomes for names in each.renamed]
    lines += _table("Renamed", ("Part", "Was", "Is"), renamed)
    left_out = [(unit, each.label, why) for each in outcomes for unit, why in each.left_out]
    lines += _table("Left out", ("Unit", "Part", "Why"), left_out)
    return "\n".join(lines) + "\n"


def _java(unit: Unit) -> tuple[str, str]:
    if unit.binding:
        return simple_name(unit.binding.java_class), unit.binding.method
    return "None: it stays in the database" if unit.kind == "trigger" else "None: it was not translated", ""


def _table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return ["", f"## {title}", "", _row(heads), "|---" * len(heads) + "|", *map(_row, rows)] if rows else []


def _row(cells: Iterable[str]) -> str:
    texts = (_MARKS.sub(r"\\\g<0>", " ".join(cell.split())) for cell in cells)
    return f"| {' | '.join(texts)} |"
