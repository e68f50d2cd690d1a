"""Runs a project's tools on a live database, through its adapter, real Spring and real MyBatis."""

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from engine.errors import InputError, ProcportError, ToolError
from engine.java.project import jdbc_flags, title_of
from engine.options import Dialect, Options
from engine.proof.own.url import OwnServer, read_url
from engine.toolchain.jvm import Jvm, JvmTimeout
from engine.tools.adapter import tools_package
from engine.tools.changes import SHORTEST_SECRET, Change, changes_in
from engine.tools.model import LONGEST_FIELD, Tool
from engine.tools.secrets import is_secret, with_secrets

READ_SECONDS = 3.0
# For a write's own statements, and as much again to find the rows that they changed.
WRITE_SECONDS = 30.0
# Connecting comes on top. After that the JVM is ended, which stops a loop that runs no SQL.
_GRACE_SECONDS = 7
_SEARCH_PATH = re.compile(r"(?<=[?&])currentSchema=[\w,]+(?=&|\Z)")
_WITHHELD = "[withheld]"
# A long value is cut before its closing quote.
_QUOTED = re.compile(r"""['"].*""", re.DOTALL)
# Lost connections, deadlocks, shutdowns and a server that is out of resources.
_PASSING_STATES = ("08", "40001", "40P01", "53", "57")


class CallFailed(ProcportError):
    """Nothing was changed."""

    def __init__(self, code: str, message: str, *, may_pass: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.may_pass = may_pass


class OutcomeUnknown(ProcportError):
    """The commit was sent, and no answer came."""


@dataclass(frozen=True)
class Actor:
    name: str
    # What the database's own tables call them.
    id: str | None = None


@dataclass(frozen=True)
class Written:
    result: dict[str, Any]
    changes: list[Change]


def live_server(url: str, options: Options, title: str) -> OwnServer:
    if not options.database.has_sandbox:
        raise InputError(
            f"Tools run on MySQL and PostgreSQL, and this project is for {title_of(options.database)}. "
            "Migrate it with --target-db."
        )
    # A sandbox gets its search path from the scripts, but here it is the application's to say.
    path = _SEARCH_PATH.search(url) if options.database is Dialect.POSTGRES else None
    server = read_url(url.replace(path[0], "") if path else url, options.database, title=title)
    return replace(server, options=(*server.options, path[0])) if path else server


def undoing_refusal(reasons: list[str]) -> CallFailed:
    return CallFailed(
        "cannot_dry_run", f"This tool cannot be dry-run, since it {' and '.join(reasons)}. It is not run."
    )


class Runner:
    """One JVM, in which calls take turns."""

    def __init__(self, files: Mapping[str, str], options: Options, server: OwnServer, jvm: Jvm | None = None) -> None:
        self.options = options
        self.server = server
        self._files = files
        self._jvm = jvm or Jvm()
        self._turn = threading.Lock()
        url = server.url(jdbc_flags(options))
        self._connection = {"url": url, "user": server.user, "password": server.password}

    def close(self) -> None:
        self._jvm.close()

    def start(self) -> None:
        with self._turn:
            self._start()

    def read(self, tool: Tool, arguments: Mapping[str, Any], actor: Actor) -> dict[str, Any]:
        with self._turn:
            try:
                return dict(self._call(tool, arguments, actor, READ_SECONDS, writes=False)["value"])
            finally:
                self._roll_back()

    def write(
        self,
        tool: Tool,
        arguments: Mapping[str, Any],
        actor: Actor,
        most_rows: int,
        accept: Callable[[Written], None] | None = None,
    ) -> Written:
        """Without `accept` it is a dry run. With it, the write is committed unless that raises."""
        if tool.effects.commits:
            raise undoing_refusal(tool.effects.commits)
        with self._turn:
            try:
                tables = list(tool.effects.writes)
                reply = self._call(
                    tool, arguments, actor, WRITE_SECONDS, writes=True, tables=tables, most_rows=most_rows
                )
                changes = changes_in(
                    reply.get("differences", ()),
                    partial(is_secret, options=with_secrets(self.options, tool.secret_columns)),
                    _secrets_among(arguments, tool),
                    tool.effects,
                )
                if "too_many" in reply or len(changes) > most_rows:
                    raise CallFailed("too_many_rows", f"It would change more than {most_rows} rows, which is the cap.")
                written = Written(reply["value"], changes)
                if accept:
                    accept(written)
                    self._commit()
                return written
            finally:
                self._roll_back()

    def _start(self) -> None:
        if errors := self._jvm.compile(self._files).errors:
            raise InputError(f"The project does not compile: {errors[0].file}: {errors[0].message}")
        self._jvm.start_spring([self.options.package], self._connection)

    def _call(self, tool: Tool, arguments: Mapping[str, Any], actor: Actor, seconds: float, **mode: Any) -> Any:
        late = CallFailed("timeout", f"It did not end within {seconds:g} seconds.", may_pass=True)
        try:
            self._start()
            reply = self._jvm.request(
                "tool",
                seconds * (2 if mode["writes"] else 1) + _GRACE_SECONDS,
                connection=self._connection,
                package=tools_package(self.options),
                tool=tool.name,
                arguments=dict(arguments),
                caller=actor.name,
                caller_id=actor.id,
                time_limit=seconds,
                **mode,
            )
        except JvmTimeout:
            raise late from None
        except ToolError as error:
            raise CallFailed("unavailable", self._told(str(error)), may_pass=True) from None
        if "unreadable" in reply:
            why = f"it is too large to compare within {seconds:g} seconds" if reply["late"] else reply["cause"]
            raise CallFailed(
                "cannot_dry_run", self._told(f"The changes to {reply['unreadable']} cannot be shown: {why}.")
            )
        if "overtaken" in reply:
            raise CallFailed("unavailable", f"Someone else changed the same rows of {reply['overtaken']} meanwhile.")
        if "late" in reply:
            raise late
        if "stopped" in reply:
            raise undoing_refusal([reply["stopped"]])
        if "unfit" in reply:
            raise CallFailed("invalid_arguments", self._told(f"{reply['unfit']}."))
        secrets = _secrets_among(arguments, tool)
        if "exception" in reply:
            text = _error_text(reply["exception"], tool, secrets, may_quote_data=True)
            raise CallFailed("failed", self._told(f"The service failed: {text}"))
        if raised := reply.get("error"):
            may_pass = reply["from_server"] and raised["sqlstate"].startswith(_PASSING_STATES)
            # The Java raises the errors of conversions, class 22, in the server's words.
            may_quote_data = reply["from_server"] or raised["sqlstate"].startswith(("22", "HY"))
            text = _error_text(raised["message"], tool, secrets, may_quote_data=may_quote_data)
            message = self._told(f"{text} (SQLSTATE {raised['sqlstate']})")
            raise CallFailed("unavailable" if may_pass else "routine_error", message, may_pass=may_pass)
        if "value" in reply:
            reply["value"] = _without(reply["value"], [each for each in secrets if len(each) >= SHORTEST_SECRET])
        return reply

    def _commit(self) -> None:
        try:
            if not self._jvm.request("settle", WRITE_SECONDS, commits=True):
                raise CallFailed("unavailable", "The transaction was lost before its commit.")
        except ToolError as error:
            raise OutcomeUnknown(self._told(str(error))) from None

    def _roll_back(self) -> None:
        # A JVM that has ended has closed its connection.
        with suppress(ToolError):
            self._jvm.request("settle", WRITE_SECONDS, commits=False)

    def _told(self, message: str) -> str:
        return self.server.without_password(message)[:LONGEST_FIELD]


def _secrets_among(arguments: Mapping[str, Any], tool: Tool) -> list[str]:
    given = (arguments.get(each.name) for each in tool.arguments if each.is_secret)
    items = (item for value in given for item in (value if isinstance(value, list) else [value]))
    return [str(each) for each in items if each not in (None, "")]


def _error_text(text: str, tool: Tool, secrets: Sequence[str], *, may_quote_data: bool) -> str:
    if tool.error_text == "none":
        return "Its error is withheld, since it may hold a secret."
    if tool.error_text == "unquoted" and may_quote_data:
        text = _QUOTED.sub(_WITHHELD, text)
    return str(_without(text, secrets))


def _without(value: Any, secrets: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {name: _without(each, secrets) for name, each in value.items()}
    if isinstance(value, list):
        return [_without(each, secrets) for each in value]
    for secret in secrets if isinstance(value, str) else ():
        value = value.replace(secret, _WITHHELD)
    return value
