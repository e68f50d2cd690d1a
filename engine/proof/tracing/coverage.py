"""How much of an original some cases reach."""

from collections.abc import Collection

from engine.ir.probes import Probes
from engine.proof.results import Coverage, Missed

_LONGEST_TEXT = 100


def coverage_of(probes: Probes, unit: str, reached: Collection[int]) -> Coverage:
    points = sorted(probes.points_of(unit), key=lambda point: (point.span.line, point.span.start))
    missed = [
        Missed(line=each.span.line, kind=each.kind, text=each.span.text.split("\n")[0][:_LONGEST_TEXT], note=each.note)
        for each in points
        if each.number not in reached
    ]
    lines = {point.span.line for point in points if point.number in reached} - {each.line for each in missed}
    return Coverage(points=len(points), missed=missed, reached_lines=sorted(lines))
