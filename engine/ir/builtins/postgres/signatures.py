"""Chooses among the server's functions and operators as its parser does.

The steps are those of "Type Conversion" in the PostgreSQL manual. `server_catalog.txt` lists a real server's types,
casts and signatures, with those of the common extensions; a test keeps it true.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from engine.ir.builtins.postgres.types import ENUM_PREFIX, OPEN_KEY, UNTYPED_KEY
from engine.ir.semantics import Conversion

_CONTEXTS = {"i": Conversion.IMPLICIT, "a": Conversion.ASSIGN, "e": Conversion.CAST}
_STRING = "S"


@dataclass(frozen=True)
class Signature:
    # Type keys. In the catalog, a last one that repeats ends in `...` and those with a default end in `?`.
    params: tuple[str, ...]
    result: str

    def expanded(self, count: int) -> "Signature | None":
        params = [param.rstrip(".?") for param in self.params]
        if self.params and "..." in self.params[-1]:
            params += params[-1:] * (count - len(params))
        required = sum(not param.endswith("?") for param in self.params)
        return Signature(tuple(params[:count]), self.result) if required <= count <= len(params) else None


class _Catalog:
    def __init__(self) -> None:
        self.categories: dict[str, str] = {}
        self.preferred: set[str] = set()
        self.casts: dict[tuple[str, str], Conversion] = {}
        self.calls: dict[str, list[Signature]] = defaultdict(list)
        for line in files(__package__).joinpath("server_catalog.txt").read_text(encoding="utf-8").splitlines():
            match line.split():
                case ["type", name, category, *preferred]:
                    self.categories[name] = category
                    self.preferred.update([name] if preferred else [])
                case ["cast", source, target, context]:
                    self.casts[source, target] = _CONTEXTS[context]
                case ["call", name, result, *params]:
                    self.calls[name].append(Signature(tuple(params), result))


_catalog = cache(_Catalog)


def signatures(name: str) -> Sequence[Signature]:
    return _catalog().calls.get(name, ())


def is_type(key: str) -> bool:
    return key in _catalog().categories


def cast_context(source: str, target: str) -> Conversion | None:
    """The most casual conversion that takes one type to the other; None where there is no cast at all."""
    if source in (target, UNTYPED_KEY):
        return Conversion.IMPLICIT
    if found := _catalog().casts.get((source, target)):
        return found
    if source.endswith("[]") and target.endswith("[]"):
        return cast_context(source[:-2], target[:-2])
    if _category(target) == _STRING:
        return Conversion.ASSIGN
    return Conversion.CAST if _category(source) == _STRING else None


def common_key(keys: Sequence[str]) -> str | None:
    """The type of a UNION or CASE over these."""
    known = [key for key in keys if key != UNTYPED_KEY]
    if not known:
        return "text"
    best = known[0]
    for key in known:
        if best not in _catalog().preferred and _widens(best, key) and not _widens(key, best):
            best = key
    return best if all(_category(key) == _category(best) and _widens(key, best) for key in known) else None


def candidates(name: str, keys: Sequence[str]) -> list[Signature]:
    """The signatures that these arguments could be passed to."""
    expanded = (signature.expanded(len(keys)) for signature in signatures(name))
    return list(dict.fromkeys(found for found in expanded if found and _accepts(found.params, keys)))


@cache
def resolve(name: str, keys: tuple[str, ...]) -> Signature | None:
    """The signature that the server would call; None where it finds none, or cannot choose."""
    left = candidates(name, keys)
    known = {key for key in keys if key != UNTYPED_KEY}
    alike = tuple(known) * len(keys) if len(known) == 1 else keys
    is_operator = not name[0].isalpha()
    for signature in left:
        if signature.params == (alike if is_operator else keys):
            return signature
    left = _best(left, keys, lambda key, param: key == param)
    left = _best(left, keys, lambda key, param: key == param or _is_preferred_for(key, param))
    if len(left) > 1 and UNTYPED_KEY in keys:
        left = _suit_literals(left, keys) or left
        if len(left) > 1:
            left = [signature for signature in left if _accepts(signature.params, alike)]
    return left[0] if len(left) == 1 else None


def bound_element(params: Sequence[str], keys: Sequence[str]) -> str | None:
    """What the polymorphic parameters stand for, as an element type; None where the arguments disagree."""
    bound = [
        (param, key.removesuffix("[]") if param in ("anyarray", "anycompatiblearray") else key)
        for param, key in zip(params, keys, strict=True)
        if param.startswith("any") and param != "any" and not param.endswith("range") and key != UNTYPED_KEY
    ]
    elements = [key for _, key in bound]
    if not elements or OPEN_KEY in elements:
        return OPEN_KEY if elements or any(param.endswith("range") for param in params) else "text"
    if bound[0][0].startswith("anycompatible"):
        return common_key(elements)
    return elements[0] if len(set(elements)) == 1 else None


def _category(key: str) -> str:
    if key.endswith("[]"):
        return "A"
    return "E" if key.startswith(ENUM_PREFIX) else _catalog().categories.get(key, "P")


def _widens(source: str, target: str) -> bool:
    return cast_context(source, target) is Conversion.IMPLICIT


def _is_preferred_for(key: str, param: str) -> bool:
    return param in _catalog().preferred and _category(key) == _category(param)


def _accepts(params: Sequence[str], keys: Sequence[str]) -> bool:
    element = bound_element(params, keys)
    if element is None or (element.endswith("[]") and "anycompatiblearray" in params):
        return False
    return all(_fits(key, param) for key, param in zip(keys, params, strict=True))


def _fits(key: str, param: str) -> bool:
    if key in (UNTYPED_KEY, OPEN_KEY) or param in ("any", "anyelement", "anycompatible"):
        return True
    if not param.startswith("any"):
        return _widens(key, param)
    if param.endswith("array"):
        return key.endswith("[]") != param.endswith("nonarray")
    if param == "anyenum":
        return key.startswith(ENUM_PREFIX)
    return _category(key) == "R" and key.endswith("multirange") == param.endswith("multirange")


def _best(left: list[Signature], keys: Sequence[str], suits: Callable[[str, str], bool]) -> list[Signature]:
    scores = [sum(map(suits, keys, signature.params)) for signature in left]
    return [signature for signature, score in zip(left, scores, strict=True) if score == max(scores)]


def _suit_literals(left: list[Signature], keys: Sequence[str]) -> list[Signature]:
    """Keep those that read each literal as a string, or else as the one category on offer."""
    kept = left
    for index in (index for index, key in enumerate(keys) if key == UNTYPED_KEY):
        offered = {signature.params[index] for signature in left}
        suitable = {param for param in offered if _category(param) == _STRING} or offered
        if len({_category(param) for param in suitable}) > 1:
            return []
        suitable = (suitable & _catalog().preferred) or suitable
        kept = [signature for signature in kept if signature.params[index] in suitable]
    return kept
