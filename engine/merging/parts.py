"""What goes into a merge, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.java.style import Style
from engine.translation import Manifest


@dataclass(frozen=True)
class Part:
    """A generated project, perhaps edited, without its tests and reports."""

    label: str
    package: str
    manifest: Manifest
    files: Mapping[str, str]
    style: Style = field(default_factory=Style)
    # By unit id.
    verdicts: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Merged:
    files: dict[str, str]
    manifest: Manifest
