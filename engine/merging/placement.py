"""Decides what each class and member of an older part is called in the merged project, and which are there already."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product

from engine.errors import InputError
from engine.java.source_file import LANGUAGE_CLASSES
from engine.java.style import Style
from engine.merging.candidates import other_names
from engine.merging.meanings import Meanings
from engine.merging.project import Project, is_injected, simple_name
from engine.merging.symbols import Meaning, Symbol, Symbols, renamed


class Placement:
    """Starts from the hope that namesakes are equal, and renames until no name stands for two things.

    A renamed symbol changes the meaning of all that name it, so it goes round until nothing moves.
    """

    def __init__(
        self,
        newer: Project,
        meanings: Meanings,
        older: Symbols,
        wanted: Set[Symbol],
        users: Mapping[Symbol, list[str]],
        label: str,
        style: Style,
    ) -> None:
        self.names: dict[Symbol, str] = {}
        self._newer, self._meanings, self._older = newer, meanings, older
        self._wanted, self._users, self._label, self._style = wanted, users, label, style
        self._newer_classes = {simple_name(name).lower() for name in newer.types}
        # A name that a symbol had to give up is not tried again in that class, which is why the rounds end.
        self._given_up: set[tuple[Symbol, Symbol]] = set()
        self._chosen: dict[Symbol, Symbol] = {}
        self._holders: dict[Symbol, Symbol] = {}
        order = sorted(wanted, key=self._rank)
        while sum(map(self._choose, order)) or self._break_cycle():
            pass
        self._refuse_what_is_unsafe()

    def is_present(self, symbol: Symbol) -> bool:
        """Whether the newer parts have it: an equal one, or for a divided class one that it joins."""
        return renamed(symbol, self.names) in self._meanings

    def _rank(self, symbol: Symbol) -> tuple[bool, bool, bool, Symbol]:
        """What is named comes before what names it, as far as kinds tell."""
        project = self._older.project
        is_service = symbol.owner in project.divided and symbol.owner not in project.mappers
        return bool(symbol.key), is_service, symbol.key.endswith(")"), symbol

    def _target(self, symbol: Symbol, name: str) -> Symbol:
        called = symbol.called(name)
        return Symbol(renamed(Symbol(symbol.owner), self.names).owner, called.key) if symbol.key else called

    def _choose(self, symbol: Symbol) -> bool:
        """True if its place changed."""
        meaning = self._older.meaning(symbol, self.names)
        name = next(name for name in self._candidates(symbol, meaning) if self._fits(symbol, name, meaning))
        target, before = self._target(symbol, name), self._chosen.get(symbol)
        if target == before:
            return False
        if before:
            del self._holders[before]
            if not symbol.key or before.owner == target.owner:
                self._given_up.add((symbol, before))
        self.names[symbol], self._chosen[symbol], self._holders[target] = name, target, symbol
        return True

    def _candidates(self, symbol: Symbol, meaning: Meaning) -> Iterator[str]:
        older, own = self._older.project, self._name_after_type(symbol)
        target = self._target(symbol, own)
        if target in self._meanings:
            yield own
        if symbol.owner in older.mappers and symbol.key:
            yield from self._equals(target, meaning)
        elif symbol.owner in older.mappers and (table := older.table_of(symbol.owner)):
            yield from (
                simple_name(name) for name in sorted(self._newer.mappers) if self._newer.table_of(name) == table
            )
        yield own
        # An equal one from a third part may have been renamed already.
        if symbol.key:
            yield from (name for name in self._equals(target, meaning) if symbol.name in name)
        elif symbol.owner not in older.divided:
            yield from (
                name
                for name in map(simple_name, self._newer.types)
                if symbol.name in name and symbol.called(name) in self._meanings
            )
        yield from other_names(symbol, self._users.get(symbol, ()), self._label, self._style)

    def _equals(self, member: Symbol, meaning: Meaning) -> list[str]:
        return [each.name for each, other in self._meanings.of(member.owner).items() if each.key and other == meaning]

    def _name_after_type(self, symbol: Symbol) -> str:
        """A field or a result map that is named after a class follows it."""
        if symbol.key and not symbol.key.endswith(")"):
            for used in self._older.of(symbol.owner)[symbol].uses:
                if not used.key and used.name.lower() == symbol.name.lower():
                    name = self.names.get(used, used.name)
                    if name != used.name:
                        return name if symbol.name[0].isupper() else name[0].lower() + name[1:]
        return symbol.name

    def _fits(self, symbol: Symbol, name: str, meaning: Meaning) -> bool:
        target = self._target(symbol, name)
        if (symbol, target) in self._given_up or self._holders.get(target, symbol) != symbol:
            return False
        if name != symbol.name and self._would_be_confused(symbol, name):
            return False
        if target in self._meanings:
            if meaning != self._meanings[target]:
                return False
            return bool(symbol.key) or symbol.owner not in self._older.project.divided or self._can_join(symbol, target)
        if not symbol.key:
            return name.lower() not in self._newer_classes and name not in self._newer.words
        # A member would hide a static import.
        joined = self._newer.types.get(target.owner)
        return not joined or name not in map(simple_name, joined[0].imports)

    def _would_be_confused(self, symbol: Symbol, name: str) -> bool:
        """Whether the older part has another use for the word."""
        if not symbol.key:
            return name in self._older.project.words
        file = self._older.project.types[symbol.owner][0]
        if symbol.called(name) in self._older.of(symbol.owner):
            return True
        if symbol.key.endswith(")"):
            return name in map(simple_name, file.imports)
        # A local variable would hide a field.
        return symbol.key == symbol.name and name in file.words

    def _can_join(self, symbol: Symbol, target: Symbol) -> bool:
        """Whether every word keeps its meaning under the imports and beside the members of both classes."""
        if target.owner not in self._newer.divided:
            return False
        old, (new, new_type) = self._older.project.types[symbol.owner][0], self._newer.types[target.owner]
        ours: dict[str, set[str]] = defaultdict(set)
        for definition in (each for member, each in self._older.of(symbol.owner).items() if member in self._wanted):
            for tokens in (each for statements in definition.imports.values() for each in statements):
                name = self._older.text(old.path, self.names, tokens[0].start, tokens[-1].start).split()[-1]
                ours[simple_name(name)].add(name)
        theirs: dict[str, set[str]] = defaultdict(set)
        for name in new.imports:
            theirs[simple_name(name)].add(name)
        if wildcards := {name for name in old.imports if name.endswith("*")}:
            ours["*"] = wildcards
        if not all(self._can_import_both(ours[word], theirs[word]) for word in ours.keys() & theirs.keys()):
            return False
        if any(member.name in ours for member in new_type.members):
            return False
        for imports, other in ((ours, new), (theirs, old)):
            unimported = other.words - set(map(simple_name, other.imports))
            for word in (each for each in imports.keys() & unimported if each[0].isupper()):
                if not {f"{name.removesuffix(word)}*" for name in imports[word]} <= other.imports:
                    return False
        return True

    def _can_import_both(self, ours: set[str], theirs: set[str]) -> bool:
        """Static methods of one name from two classes are safe together if no call could mean either."""
        if ours == theirs:
            return True
        types = {renamed(Symbol(name), self.names).owner: each for name, each in self._older.project.types.items()}
        types |= self._newer.types
        counts: dict[str, set[int | None]] = {}
        for imported in ours | theirs:
            owner, _, name = imported.rpartition(".")
            if owner not in types or types[owner][1].supertypes:
                return False
            methods = [member for member in types[owner][1].members if member.name == name]
            counts[imported] = {None if member.takes_any_number else member.parameter_count for member in methods}
        pairs = [*product(ours - theirs, theirs), *product(theirs - ours, ours)]
        return all(None not in counts[a] | counts[b] and counts[a].isdisjoint(counts[b]) for a, b in pairs)

    @cached_property
    def _newer_injections(self) -> dict[str, set[str]]:
        project = self._newer
        by_simple_name = {simple_name(name): name for name in project.types}
        return {
            name: {
                by_simple_name[token.text]
                for member in type_.members
                if member.name == type_.name or is_injected(member)
                for token in member.tokens
                if token.text in by_simple_name and token.text != type_.name
            }
            for name, (_, type_) in project.types.items()
            if type_.is_bean
        }

    def _break_cycle(self) -> bool:
        """Spring cannot build services that need each other, so one of them stays a class of its own."""
        needs = defaultdict(set, {name: set(needed) for name, needed in self._newer_injections.items()})
        project = self._older.project
        for symbol in sorted(each for each in self._wanted if not each.key and project.types[each.owner][1].is_bean):
            members = project.types[symbol.owner][1].members
            holders = [Symbol(symbol.owner, each.key) for each in members if is_injected(each)]
            for holder in self._wanted & {symbol, *holders}:
                used = (each for each in self._older.of(symbol.owner)[holder].uses if not each.key and each != symbol)
                beans = (each for each in used if project.types[each.owner][1].is_bean)
                needs[self._chosen[symbol].owner] |= {renamed(each, self.names).owner for each in beans}
        try:
            TopologicalSorter({name: sorted(needs[name]) for name in sorted(needs)}).prepare()
        except CycleError as error:
            for target in map(Symbol, error.args[1]):
                joining = self._holders.get(target)
                if joining and joining.owner in project.divided and target in self._meanings:
                    self._given_up.add((joining, target))
                    return True
        return False

    def _refuse_what_is_unsafe(self) -> None:
        older, newer = self._older.project, self._newer
        shared = {self._chosen[Symbol(name)].owner for name in older.active}
        if differing := sorted(shared ^ newer.active):
            name = self._holders.get(Symbol(differing[0]), Symbol(differing[0])).name
            raise InputError(f"{name} can act on the whole application, and is not the same in every part")
        for symbol, place in sorted(self._older.pinned.items()):
            if self.names.get(symbol, symbol.name) != symbol.name:
                raise InputError(
                    f"{place}: {symbol.name} needs a new name, and this line may name it unseen by a rename"
                )
        tables = {newer.table_of(name) for name in newer.mappers} - {None}
        for mapper in (each for each in map(Symbol, sorted(older.mappers)) if each in self._wanted):
            if not self.is_present(mapper) and (
                mapper.owner in newer.mappers or older.table_of(mapper.owner) in tables
            ):
                raise InputError(
                    f"{mapper.name} cannot join the newer mapper of its table: they differ in imports or annotations, "
                    "or one holds more than methods, statements, fragments and result maps"
                )
        for name in sorted(newer.types.keys() - older.types.keys()):
            if simple_name(name) in LANGUAGE_CLASSES & older.words:
                raise InputError(f"the newer class {name} would hide java.lang.{simple_name(name)}")
