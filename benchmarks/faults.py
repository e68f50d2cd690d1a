"""The faults that a careless edit or a model might put into correct Java and mapper XML."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

Edit = tuple[int, int, str]
_STRING = r'"(?:[^"\\]|\\.)*"'
_JAVA_TEXT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_XML_TEXT = re.compile(r"'[^']*'|<!--.*?-->|<[^>]*>|#\{[^}]*\}", re.DOTALL)
_JAVA_FLIPS = {
    **{"lessThan": "lessOrEqual", "lessOrEqual": "lessThan", "greaterThan": "greaterOrEqual"},
    **{"greaterOrEqual": "greaterThan", "equal": "notEqual", "notEqual": "equal"},
    **{"isAnyOf": "isNoneOf", "isNoneOf": "isAnyOf"},
}
_OPERATOR_FLIPS = {"==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_SQL_FLIPS = {"=": "&lt;>", "&lt;>": "=", "&lt;": "&lt;=", "&lt;=": "&lt;", ">": ">=", ">=": ">"}
_CLAUSE_END = re.compile(r"\b(?:AND|OR|ORDER|GROUP|LIMIT|FOR|RETURNING|ON|UNION|JOIN|LEFT|WHERE)\b|\0</|[()]")


@dataclass(frozen=True)
class Fault:
    kind: str
    path: str
    line: int
    before: str
    after: str
    # The whole file with the fault in it.
    text: str

    def planted_in(self, files: Mapping[str, str]) -> dict[str, str]:
        return {**files, self.path: self.text}


def faults_in(files: Mapping[str, str], package: str) -> Iterator[Fault]:
    planters: dict[str, Callable[[str, str], Iterator[Edit]]]
    for path, text in files.items():
        if "/service/" in path:
            code = _blanked(text, _JAVA_TEXT, skip_to=text.index("public class"))
            planters = {
                "flipped comparison": lambda text, code: _flipped_java(code, package),
                "dropped condition": _dropped_java_condition,
                "dropped statement": _dropped_statement,
                "wrong rounding": _wrong_rounding,
                "swapped arguments": _swapped_arguments,
                "lost rollback": _lost_rollback,
            }
        elif path.endswith("Mapper.xml"):
            code = _blanked(text, _XML_TEXT)
            planters = {
                "flipped comparison": _flipped_sql,
                "dropped condition": _dropped_sql_condition,
                "dropped clause": _dropped_clause,
            }
        else:
            continue
        for kind, plant in planters.items():
            for start, end, new in plant(text, code):
                line = text.count("\n", 0, start) + 1
                yield Fault(
                    kind,
                    path,
                    line,
                    " ".join(text[start:end].split()),
                    " ".join(new.split()),
                    text[:start] + new + text[end:],
                )


def _blanked(text: str, pattern: re.Pattern[str], skip_to: int = 0) -> str:
    """The same length, with strings, comments and tags turned into marks that match no rule."""
    blanked = pattern.sub(
        lambda match: "\0</".ljust(len(match[0]), "\1") if match[0][:2] == "</" else "\1" * len(match[0]), text
    )
    return "\1" * skip_to + blanked[skip_to:]


def _closing(code: str, opening: int) -> int:
    depth = 0
    for index in range(opening, len(code)):
        depth += (code[index] == "(") - (code[index] == ")")
        if depth == 0:
            return index
    raise ValueError("a bracket is never closed")


def _split(code: str, start: int, end: int, separator: str) -> list[tuple[int, int]]:
    """The parts of a range between the separators that stand outside brackets."""
    cuts = [
        m
        for m in re.compile(separator).finditer(code, start, end)
        if code.count("(", start, m.start()) == code.count(")", start, m.start())
    ]
    return list(zip([start, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), end], strict=True))


def _flipped_java(code: str, package: str) -> Iterator[Edit]:
    for match in re.finditer(rf"(?<![\w.])({'|'.join(_JAVA_FLIPS)})(?=\()", code):
        yield *match.span(), f"{package}.support.Compare.{_JAVA_FLIPS[match[1]]}"
    for match in re.finditer(r"(?<= )(?:[=!<>]=|[<>])(?= )", code):
        yield *match.span(), _OPERATOR_FLIPS[match[0]]


def _dropped_java_condition(text: str, code: str) -> Iterator[Edit]:
    for match in re.finditer(r"\b(?:if|while) \(", code):
        start, end = match.end(), _closing(code, match.end() - 1)
        parts = _split(code, start, end, r"\s+(?:&&|\|\|)\s+")
        if len(parts) > 1:
            yield start, parts[1][0], ""
            yield parts[-2][1], end, ""
        elif match[0].startswith("if"):
            yield start, end, "false"


def _dropped_statement(text: str, code: str) -> Iterator[Edit]:
    for match in re.finditer(r"(?m)^ {8,}(\w+(?:\.\w+)?\([^;{]*|\w+ =\s[^;{]*|\w+\+\+|continue|break);", code):
        is_whole = code[: match.start()].rstrip("\1 \n")[-1] in ";{}"
        if is_whole and not re.match(r"this|subtransaction|session\.rollback|SqlError|innerSub", match[1]):
            yield match.start(1), match.end(), ""


def _wrong_rounding(text: str, code: str) -> Iterator[Edit]:
    for match in re.finditer(r"(?<![\w.])(?:decimal|numeric)\(", code):
        (start, end), _, scale, *_ = _split(code, match.end(), _closing(code, match.end() - 1), r",\s*")
        value = text[start:end].strip()
        # Only a product or a quotient is sure to have places to lose.
        if re.search(r"\b(?:multiply|divide)\(", value) and not value.startswith(("round", "coalesce(truncate")):
            cut = f"exact -> exact.setScale({text[scale[0] : scale[1]].strip()}, java.math.RoundingMode.DOWN)"
            yield start, end, f"java.util.Optional.ofNullable({value}).map({cut}).orElse(null)"


def _swapped_arguments(text: str, code: str) -> Iterator[Edit]:
    """Those of different types do not compile, and are left out for that."""
    for match in re.finditer(r"(?:Mapper\s*\.\w+|new \w+(?:Result|Row)|\b(?:subtract|divide))\(", code):
        parts = _split(code, match.end(), _closing(code, match.end() - 1), r",\s*")
        for (start, middle), (after, end) in pairwise(parts):
            if (first := text[start:middle].strip()) != (second := text[after:end].strip()):
                yield start, end, f"{second}, {first}"


def _lost_rollback(text: str, code: str) -> Iterator[Edit]:
    for match in re.finditer(r"\b(?:session\.rollback(?:To)?|\w*[sS]ubtransaction\.rollback)\([^;]*;", code):
        yield *match.span(), ""
    for match in re.finditer(r"@Transactional(?=\s+public[^{]*\{(.*?)\n    \})", code, re.DOTALL):
        write = re.search(r"Mapper\s*\.(?:insert|update|upsert|delete|mark|set)", match[1])
        if write and "throw " in match[1][write.end() :]:
            yield *match.span(), "@Transactional(noRollbackFor = RuntimeException.class)"


def _conditions(code: str) -> Iterator[tuple[int, int]]:
    """Each condition of a WHERE that holds no bracket of its own."""
    for where in re.finditer(r"\bWHERE\s+", code):
        start = where.end()
        while (end := _CLAUSE_END.search(code, start)) and end[0] != "(":
            if end[0] == "AND" and "BETWEEN" in code[start : end.start()]:
                end = _CLAUSE_END.search(code, end.end()) or end
            yield start, start + len(code[start : end.start()].rstrip())
            if end[0] != "AND":
                break
            start = end.end() + 1


def _flipped_sql(text: str, code: str) -> Iterator[Edit]:
    for start, end in _conditions(code):
        if match := re.compile(r"(?<= )(?:&lt;[>=]?|>=?|=)(?= )").search(code, start, end):
            yield *match.span(), _SQL_FLIPS[match[0]]


def _dropped_sql_condition(text: str, code: str) -> Iterator[Edit]:
    for start, end in _conditions(code):
        yield start, end, "1 = 1"


def _dropped_clause(text: str, code: str) -> Iterator[Edit]:
    """DISTINCT, LIMIT, a sort's direction, or its last key."""
    last_key = r"\bORDER BY [\w.]+(?: DESC)?(?:, [\w.]+(?: DESC)?)*?(, [\w.]+(?: DESC)?)(?=\s*(?:LIMIT|FOR|\)|\0))"
    for pattern in (r"(?<!IS )(?<!NOT )\b(DISTINCT)\b(?! ON)", r"\b(LIMIT \d+)\b", r"( DESC)\b", last_key):
        for match in re.finditer(pattern, code):
            yield *match.span(1), ""
