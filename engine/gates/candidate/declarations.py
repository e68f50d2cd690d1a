"""What Java declares: variables, parameters and fields, with their types."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from engine.gates.java_source import JavaFile, JavaToken, JavaType, Member, outline

_NO_TYPES = frozenset(
    "assert case do else extends implements import instanceof new package return throw throws yield".split()
)


class Declaration(NamedTuple):
    name: str
    # The words of its type: `List`, `Long` for `List<Long>`.
    words: tuple[str, ...]
    path: str
    line: int

    @property
    def type(self) -> str:
        """Of a list or an optional, its element's."""
        return self.words[-1]


def declarations(path: str, tokens: list[JavaToken]) -> Iterator[Declaration]:
    for place in range(1, len(tokens) - 1):
        token = tokens[place]
        ends = tokens[place + 1].text in (",", ")", ";", "=", ":")
        if ends and token.text.isidentifier() and (words := _type_before(tokens, place)):
            yield Declaration(token.text, words, path, token.line)


def parameters(path: str, method: Member) -> list[Declaration]:
    signature = takewhile(lambda token: token.text not in ("{", ";"), method.written[_name_place(method) :])
    return list(declarations(path, list(signature)))


def result(path: str, method: Member) -> Declaration:
    place = _name_place(method)
    return Declaration(method.name, _type_before(method.written, place) or ("void",), path, method.written[place].line)


def own_fields(path: str, type_: JavaType) -> list[Declaration]:
    """A record's components, or a class's instance fields."""
    held = (each.written for each in type_.members if each.is_field and "static" not in each.head)
    return [found for tokens in (type_.header, *held) for found in declarations(path, tokens)]


def all_types(file: JavaFile) -> Iterator[JavaType]:
    """With the nested ones."""
    for type_ in file.types:
        yield type_
        for member in type_.members:
            if member.parameter_count is None and not {"class", "record", "interface", "enum"}.isdisjoint(member.head):
                first, last = member.written[0], member.written[-1]
                yield from all_types(outline(file.path, "\n" * (first.line - 1) + file.text[first.start : last.end]))


def _name_place(method: Member) -> int:
    """The outline leaves a method's name out of its `tokens`."""
    pairs = enumerate(zip(method.written, method.tokens, strict=False))
    return next((place for place, (written, kept) in pairs if written is not kept), 0)


def _type_before(tokens: list[JavaToken], place: int) -> tuple[str, ...]:
    words: list[str] = []
    depth = 0
    for before in range(place - 1, -1, -1):
        text = tokens[before].text
        depth += (text == ">") - (text == "<")
        if text.isidentifier():
            words.insert(0, text)
            if depth == 0:
                return () if text in _NO_TYPES else tuple(words)
        elif depth < 0 or text not in (("<", ">", "[", "]", ",", ".", "?") if depth else ("<", "[", "]")):
            break
    return ()
