"""The SQL texts that a mapper statement can send, as its dynamic elements go one way or the other."""

import re
from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from engine.gates.mapper_xml import MapperElement

# The `test`s that hold, and a mark for each `<foreach>` whose list is empty.
Switches = frozenset[str]
_EMPTY = "<empty>"
_MAX_INCLUDES = 5
_TRIMS = {
    "where": {"prefix": "WHERE", "prefixOverrides": "AND |OR "},
    "set": {"prefix": "SET", "prefixOverrides": ",", "suffixOverrides": ","},
}


class Rendering(NamedTuple):
    sql: str
    # The identities of the elements whose text is in it.
    shown: set[int]


def included(
    element: MapperElement, namespace: str, fragments: Mapping[str, MapperElement], seen: Set[str] = frozenset()
) -> MapperElement:
    """A copy with each `<include>` filled in."""
    children = element.children
    if element.tag == "include":
        reference = element.attributes.get("refid", "")
        name = reference if "." in reference else f"{namespace}.{reference}"
        is_whole = name in fragments and name not in seen and len(seen) < _MAX_INCLUDES
        # A stray bracket makes the statement unreadable, and so refused.
        children, seen = fragments[name].children if is_whole else [")"], {*seen, name}
    filled = [each if isinstance(each, str) else included(each, namespace, fragments, seen) for each in children]
    return MapperElement(element.tag, element.attributes, element.line, element.end_line, filled)


def descendants(element: MapperElement) -> Iterator[MapperElement]:
    yield element
    for child in element.children:
        if isinstance(child, MapperElement):
            yield from descendants(child)


def renderings(statement: MapperElement) -> list[Rendering]:
    """With no switch on, with each alone, and with all. Every combination would be too many."""
    alone = list(_switches(statement, frozenset()))
    every = frozenset[str]().union(*alone)
    tests = frozenset(each for each in every if not each.startswith(_EMPTY))
    found = []
    for switches in dict.fromkeys([frozenset(), *alone, tests, every]):
        shown: set[int] = set()
        found.append(Rendering(_content(statement, switches, shown), shown))
    return found


def _switch(element: MapperElement) -> str | None:
    if element.tag == "foreach":
        return _EMPTY + element.attributes.get("collection", "")
    return element.attributes.get("test")


def _switches(element: MapperElement, outer: Switches) -> Iterator[Switches]:
    if (switch := _switch(element)) is not None:
        yield outer | {switch}
        outer = outer if element.tag == "foreach" else outer | {switch}
    for child in element.children:
        if isinstance(child, MapperElement):
            yield from _switches(child, outer)


def _content(element: MapperElement, on: Switches, shown: set[int]) -> str:
    shown.add(id(element))
    return " ".join(child if isinstance(child, str) else _render(child, on, shown) for child in element.children)


def _render(element: MapperElement, on: Switches, shown: set[int]) -> str:
    attributes = _TRIMS.get(element.tag, element.attributes)
    match element.tag:
        case "selectKey":
            return ""
        case "if":
            return _content(element, on, shown) if _switch(element) in on else ""
        case "choose":
            arms = [child for child in element.children if isinstance(child, MapperElement)]
            taken = [arm for arm in arms if _switch(arm) in on] or [arm for arm in arms if arm.tag == "otherwise"]
            return _content(taken[0], on, shown) if taken else ""
        case "foreach" if _switch(element) in on:
            return ""
        case "foreach":
            # Twice, so that a separator such as OR shows its effect.
            item, separator = _content(element, on, shown), attributes.get("separator")
            items = f"{item} {separator} {item}" if separator else item
            return f"{attributes.get('open', '')} {items} {attributes.get('close', '')}"
        case "where" | "set" | "trim":
            text = _content(element, on, shown).strip()
            if not text:
                return ""
            first, last = (_any_of(attributes.get(f"{end}Overrides", "")) for end in ("prefix", "suffix"))
            text = re.sub(rf"^(?:{first})|(?:{last})\Z", "", text, flags=re.IGNORECASE)
            return f"{attributes.get('prefix', '')} {text} {attributes.get('suffix', '')}"
    return _content(element, on, shown)


def _any_of(overrides: str) -> str:
    return "|".join(r"\s".join(map(re.escape, each.split(" "))) for each in overrides.split("|"))
