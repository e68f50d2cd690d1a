"""A service's test class, whose methods take the service's own parameters, so that a refactoring carries them along."""

import re
from dataclasses import dataclass

from engine.java import names
from engine.java.text import string_literal

_WIDTH = 120
_IMPORT = re.compile(r"^import ((?!static )\S+\.(\w+));$", re.M)
_PARAMETER = re.compile(r"\s*([^,]+?)\s+([\w$]+)\s*(?:,|\Z)")


@dataclass(frozen=True)
class Method:
    """One overload of a service's method."""

    name: str
    # From each parameter's name to its type.
    parameters: dict[str, str]


def find_method(source: str, name: str, count: int) -> Method:
    """In a service as procport wrote it."""
    lists = re.findall(rf"^\s*public [^(){{}};=]+\s{re.escape(name)}\(([^()]*)\)", source, re.M)
    overloads = ({parameter: type_ for type_, parameter in _PARAMETER.findall(text)} for text in lists)
    return Method(name, next(parameters for parameters in overloads if len(parameters) == count))


def class_text(base: str, service: str, source: str, tests: dict[str, Method]) -> str:
    """`tests` is by the test method's name, which its case file has too."""
    package, _, name = service.rpartition(".")
    types = {word for each in tests.values() for word in re.findall(r"\w+", " ".join(each.parameters.values()))}
    imports = {simple: full for full, simple in _IMPORT.findall(source) if simple in types}

    def use(full: str) -> str:
        simple = full.rpartition(".")[2]
        return simple if imports.setdefault(simple, full) == full else full

    lines = [
        f"class {name}Test extends {use(f'{base}.testing.RecordedTest')} {{",
        "",
        f"    @{use('org.springframework.beans.factory.annotation.Autowired')}",
        f"    private {name} service;",
    ]
    for test, method in tests.items():
        recorded = names.first_free(["recorded"], method.parameters)
        parameters = [f"{use(f'{base}.testing.RecordedCase')} {recorded}"]
        parameters += [f"{type_} {parameter}" for parameter, type_ in method.parameters.items()]
        target = "this.service" if "service" in method.parameters else "service"
        lines += ["", f"    @{use(f'{base}.testing.Cases')}({string_literal(f'{name}/{test}.yaml')})"]
        lines += _wrapped(4, f"void {test}(", parameters, ")", " throws Exception {")
        lines += [*_assertion(recorded, f"() -> {target}.{method.name}(", list(method.parameters)), "    }"]
    heading = [f"package {package};", "", *(f"import {full};" for full in sorted(imports.values())), ""]
    return "\n".join([*heading, *lines, "}", ""])


def _assertion(recorded: str, call: str, arguments: list[str]) -> list[str]:
    whole = f"{recorded}, {call}{', '.join(arguments)}));"
    if len(line := f"{' ' * 8}assertAsRecorded({whole}") <= _WIDTH:
        return [line]
    if len(line := " " * 16 + whole) <= _WIDTH:
        return [f"{' ' * 8}assertAsRecorded(", line]
    return [f"{' ' * 8}assertAsRecorded(", f"{' ' * 16}{recorded},", *_wrapped(16, call, arguments, "));")]


def _wrapped(indent: int, opening: str, items: list[str], closing: str, tail: str = "") -> list[str]:
    """As palantir-java-format breaks a list: on the line, on the next, or one to a line."""
    first, further = " " * indent + opening, " " * (indent + 8)
    if len(line := first + ", ".join(items) + closing + tail) <= _WIDTH or not items:
        return [line]
    last = [further + tail.strip()] if tail else []
    if len(line := first + ", ".join(items) + closing) <= _WIDTH:
        return [line, *last]
    if len(line := further + ", ".join(items) + closing) <= _WIDTH:
        return [first, line, *last]
    return [first, *(f"{further}{each}," for each in items[:-1]), further + items[-1] + closing, *last]
