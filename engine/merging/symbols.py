"""What a project names, where it names it, and what each named thing is made of."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.errors import InputError
from engine.gates.java_source import JavaFile, JavaToken, Member, annotations
from engine.gates.mapper_xml import REFERENCES, element_key
from engine.merging import xml_text
from engine.merging.project import Project, simple_name

_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)*")
_TYPE_ATTRIBUTES = ("javaType", "ofType", "parameterType", "resultType", "type", "typeHandler")


class Symbol(NamedTuple):
    """A class, or with a key one member of a divided class. A statement is one with the method that runs it."""

    owner: str
    key: str = ""

    @property
    def name(self) -> str:
        return self.key.removesuffix("()").partition("<")[0] if self.key else simple_name(self.owner)

    @property
    def package(self) -> str:
        return self.owner.rpartition(".")[0]

    def called(self, name: str) -> "Symbol":
        if self.key:
            return Symbol(self.owner, name + self.key.removeprefix(self.name))
        return Symbol(self.owner.removesuffix(self.name) + name)


# The new simple name of each symbol. One that is not listed keeps its own.
Names = Mapping[Symbol, str]
Meaning = list[str | Symbol]


@dataclass
class Definition:
    # Its text without layout and comments, and with a symbol wherever it names one.
    shape: list[str | Symbol] = field(default_factory=list)
    uses: set[Symbol] = field(default_factory=set)
    # The import statements that it needs, by the word that each brings.
    imports: dict[str, list[list[JavaToken]]] = field(default_factory=dict)


def renamed(symbol: Symbol, names: Names) -> Symbol:
    owner = Symbol(symbol.owner)
    owner = owner.called(names.get(owner, owner.name))
    return Symbol(owner.owner, symbol.called(names.get(symbol, symbol.name)).key) if symbol.key else owner


class Symbols:
    """Reads a class when first asked, since a part meets few of those that are merged already."""

    def __init__(self, project: Project) -> None:
        self.project = project
        # By path and offset, each word that names a symbol.
        self._references: dict[str, dict[int, Symbol]] = defaultdict(dict)
        self._definitions: dict[str, dict[Symbol, Definition]] = {}
        self._imports: dict[str, list[list[JavaToken]]] = {}
        # What cannot be renamed, with the place that may name it in a way that cannot be followed.
        self.pinned: dict[Symbol, str] = {}
        self.blocks: dict[str, list[tuple[Symbol, xml_text.Block]]] = defaultdict(list)

    def of(self, owner: str) -> dict[Symbol, Definition]:
        """The class and, if it is divided, its members."""
        if owner not in self._definitions:
            self._definitions[owner] = defaultdict(Definition)
            self._read_java(owner)
            if owner in self.project.xml:
                self._read_xml(owner)
            self._definitions[owner] = dict(self._definitions[owner])
        return self._definitions[owner]

    def get(self, symbol: Symbol) -> Definition | None:
        return self.of(symbol.owner).get(symbol) if symbol.owner in self.project.types else None

    def meaning(self, symbol: Symbol, names: Names) -> Meaning:
        """Equal for two symbols that do the same once everything has these names, whatever they are called."""
        shape = self.of(symbol.owner)[symbol].shape
        return [each if isinstance(each, str) else "\0" if each == symbol else renamed(each, names) for each in shape]

    def reach(self, starts: Iterable[Symbol]) -> set[Symbol]:
        reached: set[Symbol] = set()
        waiting = list(starts)
        while waiting:
            symbol = waiting.pop()
            if symbol not in reached and symbol.owner in self.project.types:
                definition = self.get(symbol)
                reached |= {symbol} if definition else set()
                waiting += [*(definition.uses if definition else ()), *([Symbol(symbol.owner)] if symbol.key else [])]
        return reached

    def text(self, path: str, names: Names, start: int = 0, end: int | None = None) -> str:
        """Some of a file, renamed."""
        text, references = self.project.files[path], self._references[path]
        if not names:
            return text[start:end]

        def new_word(word: re.Match[str]) -> str:
            symbol = references.get(start + word.start())
            return names.get(symbol, word[0]) if symbol else word[0]

        return re.sub(r"[\w$]+" if path.endswith(".java") else r"\w+", new_word, text[start:end])

    def _read_java(self, owner: str) -> None:
        file, type_ = self.project.types[owner]
        whole = self._definitions[owner][Symbol(owner)]
        if owner not in self.project.divided:
            for each in file.types:
                self._note_mentions(file.qualified(each.name), each.written, whole)
            self._add_tokens(owner, file.tokens[file.tokens.index(file.types[0].written[0]) :], whole)
            for statement in import_statements(file):
                self._note_mentions(owner, statement, whole)
                whole.shape += file.spelling(statement) if statement[-2].text == "*" else []
            # Spring injects a bean by its parent's type, so a parent is only as equal as its beans.
            beans = [
                Symbol(n)
                for n, (_, each) in self.project.types.items()
                if type_.name in each.supertypes and each.is_bean
            ]
            whole.shape += beans
            whole.uses.update(beans)
        else:
            self._note_mentions(owner, type_.header, whole)
            self._add_tokens(owner, type_.header, whole)
            for member in (each for each in type_.members if each.name != type_.name):
                definition = self._definitions[owner][Symbol(owner, member.key)]
                self._note_mentions(owner, member.written, definition)
                self._add_tokens(owner, member.written, definition)
        if type_.is_bean and any(token.kind == "string" for token in type_.header):
            self.pinned[Symbol(owner)] = f"{file.path}:{type_.line}"

    def _note_mentions(self, owner: str, tokens: list[JavaToken], definition: Definition) -> None:
        path = self.project.types[owner][0].path
        for mention in self.project.resolver.mentions(owner, tokens):
            symbol = Symbol(mention.owner, mention.key)
            definition.uses.add(symbol)
            if mention.is_certain:
                self._references[path].setdefault(mention.token.start, symbol)
            else:
                self.pinned[symbol] = f"{path}:{mention.token.line}"
        if "Qualifier" in annotations(tokens):
            # It names a bean by its class, with a small first letter.
            beans = {token.content[:1].upper() + token.content[1:] for token in tokens}
            self.pinned |= {Symbol(name): path for name in self.project.types if simple_name(name) in beans}
        for token in (each for each in tokens if "." in each.content):
            for _, symbol in self._full_names(token.content, "()"):
                definition.uses.add(symbol)
                self.pinned[symbol] = f"{path}:{token.line}"

    def _add_tokens(self, owner: str, tokens: list[JavaToken], definition: Definition) -> None:
        file = self.project.types[owner][0]
        words = {token.text for token in tokens}
        if file.path not in self._imports:
            self._imports[file.path] = list(import_statements(file))
        used = [each for each in self._imports[file.path] if each[-2].text in words and each[-2].text != "*"]
        for statement in used:
            self._note_mentions(owner, statement, definition)
            definition.imports.setdefault(statement[-2].text, []).append(statement)
        references = self._references[file.path]
        # A class of the project is a symbol already, so its import adds nothing but an order that renaming upsets.
        others = (each for each in used if each[-2].start not in references)
        for run in (tokens, *sorted(others, key=lambda statement: statement[-2].text)):
            definition.shape += (references.get(t.start, word) for t, word in zip(run, file.spelling(run), strict=True))

    def _read_xml(self, owner: str) -> None:
        mapper = self.project.xml[owner]
        text, references = self.project.files[mapper.path], self._references[mapper.path]
        blocks = xml_text.blocks(text)
        for value in xml_text.values(text, 0, blocks[0].lead if blocks else len(text)):
            references.update(self._named_by(value, owner))
        for element, block in zip(mapper.elements, blocks, strict=True):
            is_member = owner in self.project.divided
            symbol = Symbol(owner, element_key(element.tag, element.id) if is_member else "")
            values = list(xml_text.values(text, block.start, block.end))
            named = dict(each for value in values for each in self._named_by(value, owner))
            if is_member:
                if not re.fullmatch(r"\w+", element.id):
                    self.pinned[symbol] = f"{mapper.path}:{element.line}"
                named[next(value.start for value in values if value.attribute == "id")] = symbol
            references.update(named)
            self.blocks[owner].append((symbol, block))
            self._add_block(symbol, text, block, named)

    def _add_block(self, symbol: Symbol, text: str, block: xml_text.Block, named: dict[int, Symbol]) -> None:
        definition = self._definitions[symbol.owner][symbol]
        pieces, position = [], block.start
        for start, each in sorted(named.items()):
            pieces.append(text[position:start])
            position = start + len(each.name)
        content = "\0".join([*pieces, text[position : block.end]])
        content = content if "<![" in content else xml_text.COMMENT.sub(" ", content)
        methods = [member for member in self.project.types[symbol.owner][1].members if member.key == symbol.key]
        if len(methods) == 1 and content.count("<") == 2 and "${" not in content:
            content = _number_parameters(methods[0], definition, content)
        definition.shape += [xml_text.without_layout(content), *(each for _, each in sorted(named.items()))]
        definition.uses.update(named.values())

    def _named_by(self, value: xml_text.Value, namespace: str) -> Iterator[tuple[int, Symbol]]:
        suffix = element_key(REFERENCES[value.attribute], "") if value.attribute in REFERENCES else ""
        if suffix and "${" in value.text:
            raise InputError(f"{self.project.xml[namespace].path}: what {value.text} names is not known until it runs")
        yield from ((value.start + offset, symbol) for offset, symbol in self._full_names(value.text, suffix))
        for word in (each for each in _DOTTED_NAME.finditer(value.text) if "." not in each[0]):
            if suffix:
                yield value.start + word.start(), Symbol(namespace, word[0] + suffix)
            elif value.attribute in _TYPE_ATTRIBUTES:
                aliased = (name for name in self.project.types if simple_name(name) == word[0])
                yield from ((value.start + word.start(), Symbol(name)) for name in aliased)

    def _full_names(self, text: str, member_suffix: str) -> Iterator[tuple[int, Symbol]]:
        for name in _DOTTED_NAME.finditer(text):
            words = name[0].split(".")
            for count in range(2, len(words) + 1):
                if (owner := ".".join(words[:count])) in self.project.types:
                    end = name.start() + len(owner)
                    yield end - len(words[count - 1]), Symbol(owner)
                    if member_suffix and count < len(words):
                        yield end + 1, Symbol(owner, words[count] + member_suffix)


def import_statements(file: JavaFile) -> Iterator[list[JavaToken]]:
    start = None
    for place, token in enumerate(file.tokens):
        if token is file.types[0].written[0]:
            return
        if token.text == "import":
            start = place
        elif token.text == ";" and start is not None:
            yield file.tokens[start : place + 1]
            start = None


def _number_parameters(method: Member, definition: Definition, statement: str) -> str:
    """Each routine names a statement's parameters after its own variables, and that makes no other statement."""
    tokens = method.written
    names = [token.content for token in tokens if token.kind == "string"]
    if len(names) != method.parameter_count or sum(token.text == "Param" for token in tokens) != len(names):
        return statement
    # keyProperty and the like name parameters too.
    if re.search(r"\bkey[A-Z]|#\{\s*(?:param|arg)\d", statement):
        return statement
    numbers = {name: f"\1{number}" for number, name in enumerate(names)}
    for place, token in enumerate(tokens):
        if token.kind == "string":
            definition.shape[place] = numbers[token.content]
        elif token.kind == "word" and token.text in numbers and tokens[place + 1].text in (",", ")"):
            definition.shape[place] = "\1"
    return re.sub(r"(?<=#\{)\w+", lambda name: numbers.get(name[0], name[0]), statement)
