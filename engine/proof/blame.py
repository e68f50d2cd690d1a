"""Finds the units that a compile error belongs to, so that one bad routine does not sink the module."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

from engine.proof.results import Compilation, CompileError
from engine.translation import Manifest, Unit

Member = tuple[str, str]


def errors_by_unit(
    compilation: Compilation, manifest: Manifest, files: Mapping[str, str]
) -> dict[str, list[CompileError]]:
    """By unit id. An error that belongs to no unit, such as one in an import, is in no list."""
    if compilation.ok:
        return {}
    project = _Project(compilation, manifest, files)
    blamed = {unit.id: project.errors_of(unit) for unit in manifest.units}
    return {unit_id: errors for unit_id, errors in blamed.items() if errors}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w$]+", text))


def _is_record(path: str, text: str) -> bool:
    """A house style may call the model's package anything."""
    declared = f"public record {PurePosixPath(path).stem}("
    return "/model/" in path or (declared in text and PurePosixPath(path).parent.name != "support")


class _Project:
    def __init__(self, compilation: Compilation, manifest: Manifest, files: Mapping[str, str]) -> None:
        self.errors = compilation.errors
        self.entries = {(unit.binding.java_class, unit.binding.method) for unit in manifest.units if unit.binding}
        self.shared = {java_class for java_class, _ in self.entries}
        self.shared |= {name.rpartition(".")[0] for unit in manifest.units for name in unit.statements}
        lines = {path: files[path].split("\n") for path in {method.file for method in compilation.methods}}
        self.methods: dict[Member, set[str]] = defaultdict(set)
        for method in compilation.methods:
            text = "\n".join(lines[method.file][method.line - 1 : method.end_line])
            self.methods[method.java_class, method.method] |= _words(text)
        self.records = {
            PurePosixPath(path).stem: _words(text) for path, text in files.items() if _is_record(path, text)
        }

    def errors_of(self, unit: Unit) -> list[CompileError]:
        if not unit.binding:
            return []
        service = unit.binding.java_class
        own = {(service, unit.binding.method)}
        own |= {(mapper, name) for mapper, _, name in (statement.rpartition(".") for statement in unit.statements)}
        mentioned = self._mentioned(service, own)

        def belongs(error: CompileError) -> bool:
            if (error.java_class, error.member) in own:
                return True
            if error.java_class == service:
                return error.member in mentioned and (service, error.member) not in self.entries
            return error.java_class not in self.shared and PurePosixPath(error.file).stem in mentioned

        return [error for error in self.errors if belongs(error)]

    def _mentioned(self, service: str, own: set[Member]) -> set[str]:
        """The words in a unit's methods, in the helper methods that they call and in the records that they use."""
        found: set[str] = set()
        waiting = {word for member in own for word in self.methods.get(member, ())}
        while waiting:
            found.add(word := waiting.pop())
            helper = set() if (service, word) in self.entries else self.methods.get((service, word), set())
            waiting |= (helper | self.records.get(word, set())) - found
        return found
