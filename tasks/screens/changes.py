"""The differences between two states of a project, as lines to show."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from tasks.screens.unit_view import Line, code_lines

_CONTEXT = 3
_LANGUAGES = {"java": "java", "xml": "xml"}


@dataclass(frozen=True)
class FileChange:
    path: str
    hunks: list[list[Line]]


def language_of(path: str) -> str:
    return _LANGUAGES.get(path.rpartition(".")[2], "text")


def changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[FileChange]:
    paths = sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
    return [FileChange(path, list(_hunks(path, old.get(path, ""), new.get(path, "")))) for path in paths]


def _hunks(path: str, old: str, new: str) -> Iterator[list[Line]]:
    before, after = (code_lines(text, language_of(path)) if text else [] for text in (old, new))
    matcher = SequenceMatcher(None, [line.html for line in before], [line.html for line in after])
    for group in matcher.get_grouped_opcodes(_CONTEXT):
        hunk: list[Line] = []
        for kind, old_start, old_end, start, end in group:
            if kind != "equal":
                hunk += [Line(line.number, line.html, "removed") for line in before[old_start:old_end]]
            hunk += [Line(line.number, line.html, "" if kind == "equal" else "added") for line in after[start:end]]
        yield hunk
