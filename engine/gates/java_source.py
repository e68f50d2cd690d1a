"""An outline of a Java file, even a broken one: its package, its types, and each member's tokens."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

JAVA_ROOT = "src/main/java/"
_TOKEN = re.compile(
    r'(?P<blank>\s+|//[^\n]*|/\*.*?\*/)|(?P<string>"""(?:[^\\]|\\.)*?"""|"(?:[^"\\\n]|\\.)*+")'
    r"|(?P<word>[\w$]+)|(?P<symbol>'(?:[^'\\\n]|\\.)*+'|::|.)",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u+([0-9a-fA-F]{4})|([0-3]?[0-7]{1,2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "s": " ", "\n": ""}
_TYPE_KEYWORDS = ("class", "interface", "enum", "record")


@dataclass(frozen=True, slots=True)
class JavaToken:
    kind: str
    # Empty for a string, so that its content is never taken for code.
    text: str
    line: int
    content: str = ""


@dataclass
class Member:
    """A method, constructor, field or nested type, with its annotations."""

    name: str
    # Without a method's own name, which is no call.
    tokens: list[JavaToken]
    # None for what is no method or constructor.
    parameter_count: int | None = None


@dataclass
class JavaType:
    name: str
    line: int
    # The words after `extends` and `implements`.
    supertypes: set[str]
    members: list[Member]


@dataclass
class JavaFile:
    path: str
    tokens: list[JavaToken]
    package: str = ""
    imports: set[str] = field(default_factory=set)
    types: list[JavaType] = field(default_factory=list)

    def qualified(self, name: str) -> str:
        return f"{self.package}.{name}" if self.package else name


def outlines(files: Mapping[str, str]) -> list[JavaFile]:
    return [
        _outline(path, files[path]) for path in sorted(files) if path.startswith(JAVA_ROOT) and path.endswith(".java")
    ]


def _outline(path: str, text: str) -> JavaFile:
    file = JavaFile(path, list(_tokens(text)))
    for declaration in _declarations(file.tokens):
        head = _head(declaration)
        words = [token.text for token in head]
        if "package" in words:
            file.package = "".join(words[words.index("package") + 1 :])
        elif "import" in words:
            file.imports.add("".join(word for word in words[words.index("import") + 1 :] if word != "static"))
        elif (name := _type_name(head)) is not None:
            inherits = [place for place, word in enumerate(words) if word in ("extends", "implements")]
            supertypes = set(words[inherits[0] + 1 :]) if inherits else set()
            members = [_member(tokens) for tokens in _declarations(_body(declaration))]
            file.types.append(JavaType(name.text, name.line, supertypes, members))
    return file


def _tokens(text: str) -> Iterator[JavaToken]:
    line = 1
    for match in _TOKEN.finditer(text):
        kind, written = match.lastgroup or "", match.group()
        if kind == "string":
            quotes = 3 if written.startswith('"""') else 1
            yield JavaToken(kind, "", line, _ESCAPE.sub(_unescape, written[quotes:-quotes]))
        elif kind != "blank":
            yield JavaToken(kind, written, line)
        line += written.count("\n")


def _unescape(match: re.Match[str]) -> str:
    hexadecimal, octal, letter = match.groups()
    if letter:
        return _ESCAPED.get(letter, letter)
    return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))


def _with_depth(tokens: list[JavaToken]) -> Iterator[tuple[JavaToken, int]]:
    """A bracket has the depth of what surrounds it."""
    depth = 0
    for token in tokens:
        depth -= token.text in (")", "}")
        yield token, depth
        depth += token.text in ("(", "{")


def _declarations(tokens: list[JavaToken]) -> Iterator[list[JavaToken]]:
    declaration: list[JavaToken] = []
    for token, depth in _with_depth(tokens):
        declaration.append(token)
        if depth <= 0 and token.text in (";", "}"):
            yield declaration
            declaration = []
    if declaration:
        yield declaration


def _head(declaration: list[JavaToken]) -> list[JavaToken]:
    """What stands before the body or the value, without what is in parentheses."""
    head = []
    for token, depth in _with_depth(declaration):
        if depth <= 0:
            if token.text in ("{", "=", ";"):
                break
            head.append(token)
    return head


def _body(declaration: list[JavaToken]) -> list[JavaToken]:
    for place, (token, depth) in enumerate(_with_depth(declaration)):
        if depth == 0 and token.text == "{":
            return declaration[place + 1 : -1]
    return []


def _type_name(head: list[JavaToken]) -> JavaToken | None:
    pairs = pairwise(head)
    return next((name for word, name in pairs if word.text in _TYPE_KEYWORDS and name.kind == "word"), None)


def _member(tokens: list[JavaToken]) -> Member:
    head = _head(tokens)
    if (name := _type_name(head)) is not None:
        return Member(name.text, tokens)
    words = [token.text for token in head]
    # The parentheses of an annotation come before those of the method.
    openings = [place for place, word in enumerate(words) if word == "(" and place > 0]
    if openings and (words[-1] == ")" or "throws" in words):
        name, opening = head[openings[-1] - 1 : openings[-1] + 1]
        return Member(name.text, [token for token in tokens if token is not name], _parameter_count(tokens, opening))
    return Member(words[-1] if words else "", tokens)


def _parameter_count(tokens: list[JavaToken], opening: JavaToken) -> int:
    start = next(place for place, token in enumerate(tokens) if token is opening)
    depth = count = 0
    for token in tokens[start + 1 :]:
        depth += (token.text in ("(", "<")) - (token.text in (")", ">"))
        if depth < 0:
            break
        count += count == 0 or (depth == 0 and token.text == ",")
    return count
