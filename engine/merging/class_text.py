"""A divided class as pieces of text, which can be left out or joined with those of another."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from engine.merging.project import is_injected
from engine.merging.symbols import Names, Symbol, Symbols, import_statements, renamed

_WIDTH = 120
_IMPORTS = re.compile(r"(?:^import [^;\n]*;\n+)+", re.MULTILINE)
_COMMENT_ON_THE_LINE = re.compile(r"[ \t]*//[^\r\n]*")


@dataclass
class ClassText:
    name: str
    # Up to the end of the package statement.
    top: str
    imports: set[str]
    # From the Javadoc to the opening brace.
    header: str
    # Comments that follow the last member.
    rest: str = ""
    constants: list[str] = field(default_factory=list)
    # By name, with its type and its text.
    fields: dict[str, tuple[str, str]] = field(default_factory=dict)
    above_constructor: str = ""
    methods: list[str] = field(default_factory=list)

    def add(self, other: "ClassText") -> None:
        self.imports |= other.imports
        self.constants += other.constants
        self.fields |= other.fields
        self.methods += other.methods

    def text(self) -> str:
        fields = "\n".join(text for _, (_, text) in sorted(self.fields.items()))
        body = ["\n".join(self.constants), fields, self._constructor(), *self.methods, self.rest]
        return "\n\n".join(filter(None, [self.top, _import_lines(self.imports), self.header, *body])) + "\n}\n"

    def _constructor(self) -> str:
        if not self.fields:
            return ""
        parameters = [f"{type_} {name}" for name, (type_, _) in sorted(self.fields.items())]
        opening, indent = f"    public {self.name}(", "\n" + " " * 12
        # The layouts that the formatter tries, in its order.
        layouts = [", ".join(parameters), indent + ", ".join(parameters), indent + f",{indent}".join(parameters)]
        signatures = [f"{opening}{layout}) {{" for layout in layouts]
        signature = next((each for each in signatures if len(each.split("\n")[-1]) <= _WIDTH), signatures[-1])
        assignments = (f"        this.{name} = {name};" for name in sorted(self.fields))
        return "\n".join(filter(None, [self.above_constructor, signature, *assignments, "    }"]))


def class_text(symbols: Symbols, owner: str, names: Names, kept: Container[Symbol] | None = None) -> ClassText:
    """The whole class, or only its `kept` members and the imports that they need."""
    file, type_ = symbols.project.types[owner]

    def piece(start: int, end: int) -> str:
        return re.sub(r"\A\s*\n", "", symbols.text(file.path, names, start, end)).rstrip()

    statements = list(import_statements(file))
    needed = [each for each in statements if kept is None or each[-2].text == "*"]
    if kept is not None:
        definitions = (each for symbol, each in symbols.of(owner).items() if symbol in kept or not symbol.key)
        needed += [
            statement for definition in definitions for each in definition.imports.values() for statement in each
        ]
    first = file.tokens.index(type_.written[0])
    before_header = file.tokens[first - 1].end if first else 0
    top = file.text[: statements[0][0].start if statements else before_header].rstrip()
    imports = {piece(each[0].start, each[-1].end) for each in needed}
    position = type_.header[-1].end
    text = ClassText(renamed(Symbol(owner), names).name, top, imports, piece(before_header, position))
    for member in type_.members:
        start, position = position, member.written[-1].end
        if comment := _COMMENT_ON_THE_LINE.match(file.text, position):
            position = comment.end()
        if member.name == type_.name:
            text.above_constructor = piece(start, member.written[0].start)
        elif kept is not None and Symbol(owner, member.key) not in kept:
            continue
        elif is_injected(member):
            declared, name = (piece(token.start, token.end) for token in member.written[2:4])
            text.fields[name] = declared, piece(start, position)
        else:
            (text.constants if member.is_field else text.methods).append(piece(start, position))
    text.rest = piece(position, type_.written[-1].start)
    return text


def with_sorted_imports(text: str) -> str:
    """A new name or package may belong elsewhere in the list."""
    return _IMPORTS.sub(lambda lines: _import_lines(filter(None, lines[0].split("\n"))) + "\n\n", text, count=1)


def _import_lines(imports: Iterable[str]) -> str:
    lines = sorted(imports, key=lambda line: line.removesuffix(";"))
    groups = ([line for line in lines if line.startswith("import static ") == is_static] for is_static in (True, False))
    return "\n\n".join("\n".join(group) for group in groups if group)
