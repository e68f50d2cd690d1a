"""Turns the arguments of `procport migrate` into the engine's options, or says what is wrong with them."""

import json
import os
import re
from argparse import Namespace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from engine.errors import InputError
from engine.options import Dialect, Options, StatementOverride
from engine.sql.decode import read_file

LONGEST_MODULE_NAME = 60
JAVA_RESERVED_WORDS = frozenset(
    """_ abstract assert boolean break byte case catch char class const continue default do double else enum extends
    false final finally float for goto if implements import instanceof int interface long native new null package
    private protected public return short static strictfp super switch synchronized this throw throws transient true
    try void volatile while""".split()
)


def read_options(arguments: Namespace) -> Options:
    if arguments.stack != "mybatis":
        raise InputError(f"--stack {arguments.stack} is not supported. The only stack is mybatis.")
    options = Options(dialect=_dialect(arguments.dialect))
    if arguments.module is not None:
        options.module = _checked_module(arguments.module)
    else:
        options.module = module_name(arguments.paths) or options.module
    if arguments.package is not None:
        options.package = _checked_package(arguments.package)
    if (words := os.environ.get("PROCPORT_HIDDEN_COLUMNS")) is not None:
        options.hidden_columns = tuple(re.findall(r"[^\s,，]+", words))
    if arguments.overrides:
        options.overrides = _overrides(arguments.overrides)
    return options


def module_name(paths: list[Path]) -> str:
    """The words of the name of the folder that holds all the scripts, from its first letter on."""
    folders = [os.path.abspath(path if os.path.isdir(path) else path.parent) for path in paths]  # noqa: PTH100, PTH112
    name = "-".join(re.findall(r"[^\W_]+", Path(os.path.commonpath(folders)).name))
    return re.sub(r"^[\d-]+", "", name)[:LONGEST_MODULE_NAME]


def _dialect(name: str) -> Dialect:
    if name not in list(Dialect):
        raise InputError(f"--dialect {name} is not supported. The dialects are {' and '.join(Dialect)}.")
    return Dialect(name)


def _checked_module(name: str) -> str:
    if not re.fullmatch(r"[^\W\d_][\w-]*", name) or len(name) > LONGEST_MODULE_NAME:
        raise InputError(
            f"--module {name!r}: a name starts with a letter, "
            f"and has at most {LONGEST_MODULE_NAME} letters, digits, hyphens and underscores."
        )
    return name


def _checked_package(package: str) -> str:
    for part in package.split("."):
        if part in JAVA_RESERVED_WORDS:
            raise InputError(f"--package {package!r}: {part!r} is a reserved word in Java.")
        if not part.isidentifier():
            raise InputError(f"--package {package!r} is not a Java package name, such as com.example.bank.")
    if package.split(".")[0] == "java":
        raise InputError(f"--package {package!r}: the JVM keeps packages under java for itself.")
    return package


def _overrides(path: Path) -> dict[str, StatementOverride]:
    file = read_file(path)
    try:
        return TypeAdapter(dict[str, StatementOverride]).validate_python(json.loads(file.text))
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name}:{error.lineno}: not valid JSON at column {error.colno}: {error.msg}") from None
    except ValidationError as error:
        first = error.errors()[0]
        offset = 0
        for key in first["loc"]:
            offset = max(offset, file.text.find(json.dumps(key, ensure_ascii=False), offset))
        where = "".join(f"{key}: " for key in first["loc"])
        shape = '{"UNIT ID": {"method": "NAME", "literals": {"NAME": "parameter" or "constant"}}}'
        raise InputError(f"{file.name}:{file.line_at(offset)}: {where}{first['msg']}. The form is {shape}") from None
