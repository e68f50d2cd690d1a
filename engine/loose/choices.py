"""Decides for each literal and placeholder whether it is a parameter, and names it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

from sqlglot import exp

from engine.errors import InputError
from engine.ir.analysis.scopes import QueryValue
from engine.ir.analysis.statement import SqlStatement
from engine.ir.shapes import without_modifiers
from engine.java import names
from engine.loose.columns import holds_codes, is_delete_flag
from engine.loose.lexing import BRACED, is_placeholder
from engine.loose.meeting import Meeting, Use, literal_type, meeting_of, name_choices
from engine.loose.reading import Arguments, special_place
from engine.options import Dialect
from engine.sql.cursor import span_of
from engine.sql.source import Untranslatable
from engine.sql.tokens import Token, TokenKind
from engine.sql.types import BOOLEAN, INT, TEXT, UNTYPED, Kind, SqlType, array_of
from engine.translation import LiteralChoice

Role = Literal["parameter", "constant"]
_WILDCARDS = re.compile(r"(%*)([^%]+)(%*)", re.S)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_VAGUE = (Kind.UNKNOWN, Kind.UNTYPED, Kind.NULL, Kind.VOID, Kind.ROW)
_CLAUSES = (exp.Where, exp.Having, exp.Join, exp.Select, exp.Update, exp.OnConflict, exp.Values, exp.Order, exp.Group)


@dataclass
class Site:
    """Where a literal, a placeholder or an IN list of them stands."""

    place: range
    node: exp.Expr
    met: Meeting
    is_placeholder: bool
    is_list: bool = False
    # The wildcards around a LIKE pattern's sample.
    before: str = ""
    after: str = ""


@dataclass(eq=False)
class Choice:
    sites: list[Site]
    text: str
    type: SqlType
    role: Role
    why: str
    name: str = ""

    @property
    def is_list(self) -> bool:
        return self.sites[0].is_list

    def reported(self) -> LiteralChoice:
        return LiteralChoice(name=self.name, text=self.text, role=self.role, why=self.why)


def first_reading(tokens: Sequence[Token], arguments: Arguments) -> SqlStatement:
    """With placeholders of no type yet. TRUE, FALSE and periods stand in too, as sqlglot drops their places."""
    read = list(tokens)
    for index, token in enumerate(tokens):
        is_truth = token.key in ("TRUE", "FALSE") and "IS" not in (each.key for each in tokens[index - 2 : index])
        is_period = token.kind is TokenKind.NUMBER and tokens[index - 1].key == "INTERVAL"
        if is_placeholder(token) or is_truth or is_period:
            value = QueryValue(BOOLEAN if is_truth else INT if is_period else UNTYPED)
            read[index] = arguments.stand_in(str(index), value, token.span, token.comments)
    return arguments.read(read)


def choose(tokens: Sequence[Token], sql: SqlStatement) -> list[Choice]:
    groups: dict[Hashable, list[Site]] = {}
    for site in sorted(_sites(tokens, sql), key=lambda site: site.place.start):
        groups.setdefault(_identity(site, tokens, sql), []).append(site)
    choices = [_choice(sites, tokens, sql) for sites in groups.values()]
    given = {choice: name for choice in choices if (name := _given_name(choice.sites[0], tokens))}
    if twice := next((name for name, count in Counter(given.values()).items() if count > 1), None):
        raise Untranslatable(sql.span, f"{twice} stands for a list in one place and for one value in another")
    candidates = {choice: _candidates(choice, choices) for choice in choices if choice not in given}
    # A parameter has first pick, so that a constant beside it does not lengthen its name.
    for role in ("parameter", "constant"):
        own = {choice: words for choice, words in candidates.items() if choice.role == role}
        given |= names.distinct(own, names.camel, [*given.values(), *map(names.camel, given.values())])
    for choice in choices:
        choice.name = given[choice]
    return choices


def override(choices: Sequence[Choice], wanted: Mapping[str, Role], unit: str) -> None:
    by_name = {choice.name: choice for choice in choices}
    for name, role in wanted.items():
        choice = by_name.get(name)
        if choice is None:
            close = get_close_matches(name, by_name, 1)
            hint = f"did you mean {close[0]!r}?" if close else f"it has {', '.join(by_name) or 'none'}"
            raise InputError(f"the overrides name {name!r}, which is not a literal of {unit}; {hint}")
        if role == "constant" and choice.sites[0].is_placeholder:
            raise InputError(f"the overrides make {name} of {unit} a constant, but {choice.text} has no value")
        if role != choice.role:
            choice.role, choice.why = role, "set by the overrides"


def _sites(tokens: Sequence[Token], sql: SqlStatement) -> Iterator[Site]:
    found = {id(node): _site(place.start, node, tokens, sql) for place, (_, node) in sql.resolver.bindings.items()}
    for node in sql.tree.root.find_all(exp.Literal):
        index = sql.tree.index(node)
        if index is not None and not node.find_ancestor(exp.DataType, exp.Interval, exp.Introducer):
            found[id(node)] = _site(index, node, tokens, sql)
    by_start = {site.place.start: site for site in found.values()}
    for index, token in enumerate(tokens):
        place = special_place(tokens, index)
        if place and (is_placeholder(token) or token.kind is TokenKind.STRING):
            met = Meeting(Use.LIMIT, INT, "limit") if place == "FETCH" else Meeting(Use.EQUALS, TEXT, "search text")
            by_start[index] = Site(range(index, index + 1), sql.tree.root, met, is_placeholder(token))
    for test in sql.tree.root.find_all(exp.In):
        items = [found.get(id(item.this if isinstance(item, exp.Neg) else item)) for item in test.expressions]
        sites = [site for site in items if site]
        kinds = {site.is_placeholder for site in sites}
        is_named = len(sites) > 1 and any(tokens[site.place.start].value for site in sites if site.is_placeholder)
        if sites and len(sites) == len(items) and len(kinds) == 1 and not is_named:
            for site in sites:
                del by_start[site.place.start]
            yield replace(sites[0], place=range(sites[0].place.start, sites[-1].place.stop), is_list=True)
    for site in by_start.values():
        if site.is_placeholder or site.met.use is not Use.OTHER:
            yield site


def _site(index: int, node: exp.Expr, tokens: Sequence[Token], sql: SqlStatement) -> Site:
    token, met = tokens[index], meeting_of(node, sql)
    is_signed = isinstance(node.parent, exp.Neg) and token.kind is TokenKind.NUMBER and tokens[index - 1].key == "-"
    is_typed = isinstance(node.parent, exp.Cast) and tokens[index - 1].key in ("DATE", "TIME", "TIMESTAMP")
    site = Site(range(index - (is_signed or is_typed), index + 1), node, met, is_placeholder(token))
    if token.kind is TokenKind.STRING:
        parts = _WILDCARDS.fullmatch(token.value)
        is_like = met.use is Use.PATTERN and tokens[index - 1].key in ("LIKE", "ILIKE")
        if is_like and parts and not parts[2].endswith("\\"):
            site.before, site.after = parts[1], parts[3]
        site.is_placeholder = bool(BRACED.fullmatch(_sample(site, tokens)))
    return site


def _sample(site: Site, tokens: Sequence[Token]) -> str:
    text = "".join(token.value for token in tokens[site.place.start : site.place.stop])
    return text.removeprefix(site.before).removesuffix(site.after)


def _given_name(site: Site, tokens: Sequence[Token]) -> str | None:
    token = tokens[site.place.start]
    name = token.value if is_placeholder(token) else _sample(site, tokens)[2:-1].split(",")[0].strip()
    return name if site.is_placeholder and name and not name.isdigit() else None


def _identity(site: Site, tokens: Sequence[Token], sql: SqlStatement) -> Hashable:
    """Equal for the sites that one parameter serves."""
    sample, met = _sample(site, tokens), site.met
    if site.is_placeholder:
        name = _given_name(site, tokens) or tokens[site.place.start].value
        return (name.lower(), site.is_list) if name else site.place.start
    if _role(site, tokens, sql)[0] == "constant":
        return met.use, met.table, met.subject, sample, "constant"
    if met.use is Use.PATTERN:
        return met.use, sample
    # The amount taken off a balance is the one that the balance is checked against, and an upsert stores one value.
    is_upsert = met.use is Use.ASSIGNED and site.node.find_ancestor(exp.OnConflict)
    is_decrease = met.use is Use.OPERAND and isinstance(site.node.parent, exp.Sub)
    use = Use.INSERTED if is_upsert else Use.LOWER_BOUND if is_decrease else met.use
    return use, met.table, met.column.name if met.column else met.subject, sample, site.is_list


def _choice(sites: list[Site], tokens: Sequence[Token], sql: SqlStatement) -> Choice:
    sites.sort(key=lambda site: site.met.type.kind in _VAGUE)
    site = sites[0]
    own = tokens[site.place.start : site.place.stop]
    role, why = _role(site, tokens, sql)
    type_ = _type(site, own, sql.dialect)
    choice = Choice(sites, span_of(own).text, array_of(type_) if site.is_list else type_, role, why)
    if site.is_placeholder and site.met.type.kind in _VAGUE:
        message = f"{choice.text} meets no column, so it is taken as text. Write CAST(... AS type) for another type."
        sql.surroundings.note(own[0].span, "untyped-parameter", "warning", message)
    return choice


def _type(site: Site, own: Sequence[Token], dialect: Dialect) -> SqlType:
    type_ = site.met.type
    numbers = [literal_type(token.value) for token in own if token.kind is TokenKind.NUMBER]
    widest = max(numbers, key=lambda each: each.bits or 128, default=None)
    if type_.kind in _VAGUE or (type_.element and type_.element.kind in _VAGUE):
        element = widest or (BOOLEAN if own[0].key in ("TRUE", "FALSE") else TEXT)
        return array_of(element) if type_.element else element
    is_stored = site.met.use in (Use.INSERTED, Use.ASSIGNED)
    if widest and type_.kind is Kind.INTEGER and not is_stored and widest.kind is Kind.DECIMAL:
        return widest
    if type_.kind is Kind.BOOLEAN and dialect is Dialect.MYSQL:
        return literal_type("0")
    return type_ if dialect is Dialect.MYSQL else without_modifiers(replace(type_, domain=None))


def _role(site: Site, tokens: Sequence[Token], sql: SqlStatement) -> tuple[Role, str]:
    if site.is_placeholder:
        return "parameter", "a placeholder"
    met, sample = site.met, _sample(site, tokens)
    clause = site.node.find_ancestor(*_CLAUSES)
    if met.use in (Use.LIMIT, Use.OFFSET):
        query = site.node.find_ancestor(exp.Query)
        is_paged = bool(query and query.args.get("offset"))
        return ("constant", "asks for one row") if sample == "1" and not is_paged else ("parameter", "paging")
    if met.use is Use.PERIOD:
        return "constant", "a fixed period"
    if met.use is Use.INSERTED and met.subject.lower() == "version":
        return "constant", "a row's first version"
    if met.column and is_delete_flag(met.column.name):
        return "constant", f"{met.subject} marks deleted rows"
    if met.use is Use.INSERTED and not isinstance(clause, exp.Select):
        if isinstance(clause, exp.Values) and len(clause.expressions) > 1:
            return "constant", "one of several fixed rows"
        return "parameter", f"a sample value for {met.subject}"
    if isinstance(clause, exp.Select | exp.Order | exp.Group) or site.node.find_ancestor(exp.Case):
        return "constant", "part of what the query works out"
    if met.column and sample and sample in (met.column.comment, met.column.name):
        return "parameter", f"stands for {met.subject} by its name or comment"
    if met.column and holds_codes(met.column):
        return "constant", f"{met.subject} holds a state or a code"
    if not site.is_list and (not sample.strip("%") or re.fullmatch(r"0+\.?0*|true|false", sample, re.I)):
        return "constant", "zero, an empty text and a truth value are no samples"
    if sample == "1" and (met.use is Use.OPERAND or isinstance(clause, exp.Having)):
        return "constant", "a step or a count of one"
    if isinstance(clause, exp.Join):
        return "constant", "part of a join"
    if met.subject == "value" and not met.column:
        return "constant", "it meets no column"
    return "parameter", f"a sample value for {met.subject}"


def _candidates(choice: Choice, choices: Sequence[Choice]) -> list[str]:
    first = choice.sites[0]
    if first.met.use is Use.PATTERN and len({site.met.subject for site in choice.sites}) > 1:
        return ["keyword", f"{first.met.subject} keyword"]
    own = name_choices(first.met, is_list=choice.is_list)
    alike = [each for each in choices if name_choices(each.sites[0].met, is_list=each.is_list) == own]
    if len(alike) == 1:
        return own
    place = alike.index(choice)
    return [f"{_ORDINALS[place]} {own[0]}" if place < len(_ORDINALS) else f"{own[0]} {place + 1}"]
