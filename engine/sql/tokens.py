"""Cuts SQL into tokens by the servers' own lexical rules, keeping positions and comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache

from engine.options import Dialect
from engine.sql.source import Span, Untranslatable


class TokenKind(Enum):
    WORD = "word"
    QUOTED = "quoted"
    STRING = "string"
    NUMBER = "number"
    HEX = "hex"
    BITS = "bits"
    # MySQL's @name and @@name.
    VARIABLE = "variable"
    # PostgreSQL's $1.
    POSITIONAL = "positional"
    SYMBOL = "symbol"
    END = "end"


@dataclass(frozen=True, slots=True)
class Token:
    kind: TokenKind
    span: Span
    # A string's or quoted name's content with escapes resolved; otherwise the text.
    value: str
    # What keywords and symbols are matched against; empty for every other kind.
    key: str
    # The comments between the previous token and this one.
    comments: tuple[Span, ...] = ()

    @property
    def is_name(self) -> bool:
        return self.kind in (TokenKind.WORD, TokenKind.QUOTED)


_LETTER = r"A-Za-z_\u0080-\U0010ffff"
_NUMBER = r"(?:\d+\.(?!\.)\d*|(?<![\w`\")])\.\d+|\d+)(?:[eE][-+]?\d+)?"
_BACKSLASHED = r"'(?:[^'\\]++|\\.|'')*+'"
_PLAIN = r"'(?:[^']++|'')*+'"
# MySQL wants a blank after the dashes, but a ruler such as ------ can mean nothing else.
MYSQL_LINE_COMMENT = r"(?:--(?=\s|\Z|[-=*]{2}|-\s*\n)|\#)[^\n]*"
_DOUBLE_QUOTED = r'"(?:[^"]++|"")*+"'


def _pattern(**groups: str) -> str:
    return "|".join(f"(?P<{name}>{rule})" for name, rule in groups.items())


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """When first needed, since the wide ranges of letters are slow to compile."""
    return re.compile(pattern, re.DOTALL | re.ASCII)


def _mysql_pattern(ansi_quotes: bool, backslashes: bool) -> str:
    single = _BACKSLASHED if backslashes else _PLAIN
    double = single.replace("'", '"')
    return _pattern(
        # The marks of a version comment are blanks: the server runs what stands between them.
        blank=r"\s+|/\*!\d{0,6}|\*/(?!\*)",
        comment=MYSQL_LINE_COMMENT + r"|/\*(?!\+).*?\*/",
        hint=r"/\*\+.*?\*/",
        hex=rf"[xX]'[0-9a-fA-F]*'|0x[0-9a-fA-F]+(?![{_LETTER}])",
        bits=rf"[bB]'[01]*'|0b[01]+(?![\d{_LETTER}])",
        string=f"[nN]?{single}" + ("" if ansi_quotes else f"|{double}"),
        quoted=r"`(?:[^`]++|``)*+`" + (f"|{_DOUBLE_QUOTED}" if ansi_quotes else ""),
        number=rf"(?>{_NUMBER})(?![{_LETTER}$])|\d+\.\d+",
        word=rf"[\d${_LETTER}]+",
        variable=rf"@@?(?:[\d$.{_LETTER}]+|`[^`]*`|'[^']*'|\"[^\"]*\")",
        open=r"['\"`]|/\*",
        symbol=r"<=>|->>|->|<<|>>|<=|>=|<>|!=|:=|\|\||&&|.",
    )


_MYSQL = {(ansi, slashes): _mysql_pattern(ansi, slashes) for ansi in (False, True) for slashes in (False, True)}
_POSTGRES = _pattern(
    blank=r"\s+",
    comment=r"--[^\n]*",
    nested=r"/\*",
    hex=r"[xX]'[0-9a-fA-F]*'",
    bits=r"[bB]'[01]*'",
    string=rf"[eE]{_BACKSLASHED}|[nN]?{_PLAIN}",
    dollar=rf"\$(?:[{_LETTER}][\d{_LETTER}]*)?\$",
    positional=r"\$\d+",
    quoted=_DOUBLE_QUOTED,
    number=r"\d+(?:_\d+)+(?:\.\d+)?|" + _NUMBER,
    word=rf"[{_LETTER}][\d${_LETTER}]*",
    open=r"['\"]",
    # An operator may end in + or - only if it holds one of ~ ! @ # % ^ & | ` ?, so `a<-1` is `a < -1`.
    # It has at most 63 characters.
    symbol=r"::|:=|\.\.|(?=(?:(?!--|/\*)[-+*/<>=]){,62}[~!@\#%^&|`?])(?:(?!--|/\*)[-+*/<>=~!@\#%^&|`?])+"
    r"|(?:(?!--|/\*)[-+*/<>=]){,62}(?!/\*)[*/<>=]|.",
)
_TSQL_BLANKS = r"\u00a0\u200b\u3000\ufeff\x1a"
_TSQL_NAME = rf"(?:(?![{_TSQL_BLANKS}])[\d$@\#{_LETTER}])"
_TSQL = _pattern(
    blank=rf"[\s{_TSQL_BLANKS}]+",
    comment=r"--[^\n]*",
    nested=r"/\*",
    hex=r"0[xX][0-9a-fA-F]*",
    string=rf"[nN]?{_PLAIN}",
    quoted=rf"\[(?:[^\]]++|\]\])*+\]|{_DOUBLE_QUOTED}",
    number=r"\$?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?",
    variable=rf"@{_TSQL_NAME}*",
    word=rf"\$\(\w+\)|{_TSQL_NAME}+",
    open=r"['\"\[]",
    symbol=r"::|<>|!=|[-+*/%&|^<>]=|.",
)

_ORACLE_LETTER = r"A-Za-z_\u0080-\u009f\u00a1-\u2fff\u3001-\ufefe\uff00-\uff07\uff0a\uff0b\uff0d-\U0010ffff"
ORACLE_STRING = r"[nN]?[qQ]'(?:\[.*?\]|\{.*?\}|<.*?>|\(.*?\)|(?P<mark>[^\s\[{<(]).*?(?P=mark))'" + f"|[nN]?{_PLAIN}"
_ORACLE = _pattern(
    blank=r"[\s\u00a0\u3000\ufeff]+",
    comment=r"--[^\n]*|/\*(?!\+).*?\*/",
    hint=r"/\*\+.*?\*/",
    string=ORACLE_STRING,
    quoted=r'"[^"]*+"',
    number=rf"(?:{_NUMBER})(?:[dDfF](?![\w$\#]))?",
    word=rf"\$*[{_ORACLE_LETTER}][\d$\#{_ORACLE_LETTER}]*",
    open=r"['\"]|/\*",
    symbol=r"<<|>>|[<>!^~:] *=|< *>|=>|\.\.|\|\||\*\*|.",
)
# Oracle also takes the wide forms that a Chinese keyboard types.
_ORACLE_SYMBOLS = {"（": "(", "）": ")", "，": ",", "^=": "<>", "~=": "<>"}
_MYSQL_ESCAPES = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", "%": "\\%", "_": "\\_"}
_POSTGRES_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
# Several bytes make one character, and so do two surrogates.
_POSTGRES_ESCAPE = re.compile(
    r"''|((?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{1,2})+)|((?:\\u[0-9a-fA-F]{4}|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})+)|\\(.)",
    re.S,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")


def tokenize(span: Span, dialect: Dialect, sql_mode: frozenset[str] = frozenset()) -> list[Token]:
    """The span's tokens. The last is always an END token, which carries any closing comments."""
    return list(iter_tokens(span, dialect, sql_mode))


def iter_tokens(span: Span, dialect: Dialect, sql_mode: frozenset[str] = frozenset()) -> Iterator[Token]:
    """As `tokenize`, for a caller that needs only the start of a long text."""
    backslashes = dialect is Dialect.MYSQL and "NO_BACKSLASH_ESCAPES" not in sql_mode
    rules = _MYSQL["ANSI_QUOTES" in sql_mode, backslashes] if dialect is Dialect.MYSQL else _POSTGRES
    pattern = _compiled({Dialect.TSQL: _TSQL, Dialect.ORACLE: _ORACLE}.get(dialect, rules))
    file, position = span.file, span.start
    comments: list[Span] = []
    while match := pattern.match(file.text, position, span.end):
        group, text, start, position = match.lastgroup, match.group(), match.start(), match.end()
        if group == "blank":
            continue
        if group == "nested":
            position = end_of_nested_comment(Span(file, start, span.end))
        if group in ("comment", "nested", "hint"):
            comments.append(Span(file, start, position))
            continue
        if group == "open":
            raise Untranslatable(Span(file, start, position), f"{text} is never closed")
        if group == "dollar":
            closing = file.text.find(text, position, span.end)
            if closing < 0:
                raise Untranslatable(Span(file, start, position), f"{text} is never closed")
            kind, value, position = TokenKind.STRING, file.text[position:closing], closing + len(text)
        else:
            kind = TokenKind(group)
            try:
                value = _unquote(text, backslashes) if kind in (TokenKind.STRING, TokenKind.QUOTED) else text
            except UnicodeDecodeError:
                raise Untranslatable(Span(file, start, position), "this string's escapes are not UTF-8") from None
        if kind is TokenKind.SYMBOL and dialect is Dialect.ORACLE:
            value = text = _ORACLE_SYMBOLS.get(text.replace(" ", ""), text.replace(" ", ""))
        key = text.upper() if kind in (TokenKind.WORD, TokenKind.SYMBOL) else ""
        yield Token(kind, Span(file, start, position), value, key, tuple(comments))
        comments.clear()
    yield Token(TokenKind.END, Span(file, span.end, span.end), "", "", tuple(comments))


def comment_text(comment: Span) -> str:
    """A comment's words, without its marks and rulers."""
    text = comment.text
    lines = text[2:-2].split("\n") if text.startswith("/*") else [text.lstrip("-#")]
    stripped = (re.sub(r"^\s*\*+(?=\s|$)|[-=*#~_]{4,}", "", line).strip() for line in lines)
    return "\n".join(stripped).strip()


def end_of_nested_comment(rest: Span) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(rest.file.text, rest.start, rest.end):
        depth += 1 if mark.group() == "/*" else -1
        if depth == 0:
            return mark.end()
    raise Untranslatable(rest, "/* is never closed")


def _unquote(text: str, backslashes: bool) -> str:
    quote = text[-1]
    if quote == "]":
        return text[1:-1].replace("]]", "]")
    content = text[text.index(quote) + 1 : -1]
    if "q" in text[: text.index(quote)].lower():
        return content[1:-1]
    if text[0] in "eE":
        return _POSTGRES_ESCAPE.sub(_postgres_escape, content)
    if backslashes and quote != "`":
        return re.sub(
            rf"\\(.)|{quote}{quote}", lambda m: _MYSQL_ESCAPES.get(m[1], m[1]) if m[1] else quote, content, flags=re.S
        )
    return content.replace(quote * 2, quote)


def _postgres_escape(match: re.Match[str]) -> str:
    octets, code_points, letter = match.groups()
    if octets:
        codes = octets.split("\\")[1:]
        return bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) % 256 for code in codes).decode()
    if code_points:
        return str(code_points.encode().decode("unicode_escape").encode("utf_16", "surrogatepass").decode("utf_16"))
    return _POSTGRES_ESCAPES.get(letter, letter) if letter else "'"
