"""Script text, and places in it."""

import re
import traceback
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from engine.findings import Finding, Severity


@dataclass(frozen=True, eq=False)
class SourceFile:
    """Decoded text with LF line ends."""

    name: str
    text: str
    encoding: str = "utf_8"
    # Above 1 for text lifted out of a script, such as a routine body that was written as a string.
    first_line: int = 1

    @cached_property
    def _line_breaks(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def line_at(self, offset: int) -> int:
        return self.first_line + bisect_left(self._line_breaks, offset)

    def whole(self) -> "Span":
        return Span(self, 0, len(self.text))


@dataclass(frozen=True, repr=False)
class Span:
    file: SourceFile
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.file.line_at(self.start)

    @property
    def end_line(self) -> int:
        return self.file.line_at(max(self.start, self.end - 1))

    def to(self, last: "Span") -> "Span":
        return Span(self.file, self.start, last.end)

    def finding(self, code: str, severity: Severity, message: str) -> Finding:
        return Finding(code=code, severity=severity, message=message, file=self.file.name, line=self.line)

    def __repr__(self) -> str:
        return f"{self.file.name}:{self.line}"


class Untranslatable(Exception):
    """Source that cannot be read or carried into Java. It makes one unit `manual`, and spares the others."""

    def __init__(self, span: Span, reason: str) -> None:
        super().__init__(f"{span}: {reason}")
        self.span = span
        self.reason = reason


def own_fault(span: Span, fault: Exception) -> Untranslatable:
    place = traceback.extract_tb(fault.__traceback__)[-1]
    return Untranslatable(span, f"procport failed on it: {fault!r} in {Path(place.filename).name}:{place.lineno}")
