"""Follows the statements that change how later ones are read: USE, search_path and sql_mode."""

import re
from collections.abc import Iterable, Sequence

from engine.findings import Finding
from engine.options import Dialect
from engine.sql.cursor import Cursor, name_of, split_at_commas
from engine.sql.source import SourceFile
from engine.sql.split import Piece
from engine.sql.tokens import Token, TokenKind, tokenize

DEFAULT_SEARCH_PATH = ("public",)
_STRICT_DATES = ("NO_ZERO_IN_DATE", "NO_ZERO_DATE", "ERROR_FOR_DIVISION_BY_ZERO", "NO_ENGINE_SUBSTITUTION")
DEFAULT_SQL_MODE = frozenset({"ONLY_FULL_GROUP_BY", "STRICT_TRANS_TABLES", *_STRICT_DATES})
_COMBINATION_MODES = {
    "ANSI": ("REAL_AS_FLOAT", "PIPES_AS_CONCAT", "ANSI_QUOTES", "IGNORE_SPACE", "ONLY_FULL_GROUP_BY"),
    "TRADITIONAL": ("STRICT_TRANS_TABLES", "STRICT_ALL_TABLES", *_STRICT_DATES),
}
# Dumps of MySQL 5 name it, and MySQL 8 refuses it.
_REMOVED_MODE = "NO_AUTO_CREATE_USER"
_DEFAULT_MODE_TEXT = ",".join(sorted(DEFAULT_SQL_MODE))


class MysqlSession:
    def __init__(self) -> None:
        self.search_path: tuple[str, ...] = ("",)
        self.sql_mode: frozenset[str] | None = None
        # User variables and the two sql_mode variables, where their text is known.
        self.variables = {"@@global.sql_mode": _DEFAULT_MODE_TEXT}

    def start_file(self, file: SourceFile) -> None:
        """A dump that leaves its own sql_mode behind must not change the meaning of the next file."""
        self._set_mode(self.variables["@@global.sql_mode"])

    def has_backslash_escapes(self) -> bool:
        return "NO_BACKSLASH_ESCAPES" not in (self.sql_mode or ())

    def follow(self, piece: Piece, findings: list[Finding]) -> None:
        if piece.is_command:
            if len(words := piece.span.text.split()) > 1:
                self.search_path = (words[1].strip("`;"),)
        elif piece.opening.verb == "USE":
            self.search_path = (re.sub(r"(?is)^.*?USE\s*|\s*\*/$", "", piece.span.text).strip("`'\""),)
        elif piece.opening.verb == "SET":
            for assignment in split_at_commas(tokenize(piece.span, Dialect.MYSQL, self.sql_mode or frozenset())[1:-1]):
                if assignment:
                    self._assign(Cursor(assignment, Dialect.MYSQL), piece, findings)

    def _assign(self, cursor: Cursor, piece: Piece, findings: list[Finding]) -> None:
        scope = cursor.accept_any("GLOBAL", "PERSIST", "SESSION", "LOCAL")
        target = cursor.next().value
        name = _variable(target if target.startswith("@") else f"@@{scope or 'session'}.{target}")
        if not cursor.accept_any("=", ":="):
            return
        value = self._text(cursor.until(()))
        if value is None:
            if name.endswith(".sql_mode"):
                message = "The value of this sql_mode cannot be worked out, so the mode is taken as unchanged."
                findings.append(piece.span.finding("unknown-sql-mode", "review", message))
            else:
                self.variables.pop(name, None)
        elif name == "@@session.sql_mode":
            self._set_mode(value)
        else:
            self.variables[name] = value

    def _set_mode(self, text: str) -> None:
        named = {mode.strip().upper() for mode in text.split(",")} - {"", _REMOVED_MODE}
        modes = frozenset(part for mode in named for part in _COMBINATION_MODES.get(mode, (mode,)))
        self.sql_mode = None if modes == DEFAULT_SQL_MODE else modes
        self.variables["@@session.sql_mode"] = text

    def _text(self, tokens: Sequence[Token]) -> str | None:
        """The value of the expressions with which scripts save, edit and restore a mode."""
        if len(tokens) == 1:
            token = tokens[0]
            if token.kind is TokenKind.VARIABLE:
                # Restoring a mode that the script never saved, as in a part cut from a dump.
                saved = _DEFAULT_MODE_TEXT if re.fullmatch(r"@(old|saved)_sql_mode", token.value, re.I) else None
                return self.variables.get(_variable(token.value), saved)
            if token.kind is TokenKind.NUMBER:
                return "" if token.value == "0" else None
            return self.variables["@@global.sql_mode"] if token.key == "DEFAULT" else token.value
        keys = [token.key for token in tokens]
        if keys[:1] == ["SELECT"]:
            return self._text(tokens[1:])
        if keys[-1:] != [")"] or "(" not in keys[:2]:
            return None
        values = [self._text(argument) for argument in split_at_commas(tokens[keys.index("(") + 1 : -1])]
        known = [value for value in values if value is not None]
        if len(known) < len(values) or not known:
            return None
        match keys[0], known:
            case "(" | "IFNULL" | "COALESCE", [first, *_]:
                return first
            case "CONCAT", _:
                return "".join(known)
            case "CONCAT_WS", [separator, *parts]:
                return separator.join(parts)
            case "REPLACE", [text, old, new]:
                return text.replace(old, new)
        return None


class PostgresSession:
    sql_mode = None

    def __init__(self) -> None:
        self.search_path: tuple[str, ...] = DEFAULT_SEARCH_PATH
        # What a new connection starts with.
        self.default: tuple[str, ...] = DEFAULT_SEARCH_PATH
        self.outlasts_file = False
        self.before_transaction: tuple[str, ...] | None = None

    def start_file(self, file: SourceFile) -> None:
        """A path set by hand carries over, unless this file plainly works in `public`. A dump's path does not."""
        if not self.outlasts_file or ("public" not in self.search_path and "public." in file.text):
            self.search_path = self.default

    def follow(self, piece: Piece, findings: list[Finding]) -> None:
        verb = piece.opening.verb
        if piece.is_command:
            self.search_path = self.default
        elif verb in ("COMMIT", "END", "ROLLBACK") and self.before_transaction is not None:
            self.search_path, self.before_transaction = self.before_transaction, None
        elif verb in ("SET", "RESET", "SELECT", "ALTER"):
            cursor = Cursor(tokenize(piece.span, Dialect.POSTGRES), Dialect.POSTGRES)
            if verb == "SELECT":
                self._set_config(cursor)
            elif cursor.accept("RESET", "ALL") or cursor.accept("RESET", "SEARCH_PATH"):
                self.search_path = self.default
            elif verb != "ALTER" or piece.opening.object in ("DATABASE", "ROLE", "USER"):
                cursor.until(("SET",))
                self._set(cursor, lasting=verb == "ALTER")

    def _set(self, cursor: Cursor, *, lasting: bool) -> None:
        cursor.expect("SET")
        scope = cursor.accept_any("SESSION", "LOCAL")
        if cursor.name() not in ("search_path", "schema"):
            return
        cursor.accept_any("TO", "=")
        names = self.default if cursor.at("DEFAULT") else setting_values(cursor.until(()))
        if lasting:
            self.default = user_schemas(names) or DEFAULT_SEARCH_PATH
        else:
            self._use(names, local=scope == "LOCAL")

    def _set_config(self, cursor: Cursor) -> None:
        cursor.until(("(",))
        arguments = [token for token in cursor.parenthesized() if token.key != ","]
        if len(arguments) == 3 and arguments[0].value == "search_path":
            listed = tokenize(SourceFile("", arguments[1].value).whole(), Dialect.POSTGRES)
            self._use(setting_values(listed[:-1]), local=arguments[2].key == "TRUE")

    def _use(self, names: Sequence[str], *, local: bool) -> None:
        if local and self.before_transaction is None:
            self.before_transaction = self.search_path
        self.search_path = user_schemas(names)
        self.outlasts_file = bool(self.search_path) and "pg_catalog" not in names and not local


def setting_values(tokens: Sequence[Token]) -> tuple[str, ...]:
    """The items of a PostgreSQL setting's list."""
    return tuple("".join(name_of(token, Dialect.POSTGRES) for token in item) for item in split_at_commas(tokens))


def user_schemas(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in names if name not in ("", "$user", "pg_catalog", "pg_temp")))


def _variable(written: str) -> str:
    name = written.lower().replace("@@local.", "@@session.").replace("@@persist.", "@@global.")
    return f"@@session.{name[2:]}" if name.startswith("@@") and "." not in name else name
