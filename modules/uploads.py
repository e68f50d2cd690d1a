"""Pasted and uploaded scripts, read as the command line reads files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from django.core.files.uploadedfile import UploadedFile

from core.refusals import Refused
from core.text import storable
from engine.errors import InputError
from engine.sql.decode import decode
from engine.sql.source import SourceFile


@contextmanager
def bad_input() -> Iterator[None]:
    """The engine's complaints about a user's text, as refusals."""
    try:
        yield
    except InputError as error:
        cause = str(error).replace("--encoding", "encoding").replace("--dialect", "a module whose source_db is")
        raise Refused(cause) from None


def pasted(name: str, text: str) -> SourceFile:
    with bad_input():
        return decode(storable(name), storable(text).encode(), "utf_8")


def uploaded(file: "UploadedFile[bytes]", encoding: str | None = None) -> SourceFile:
    with bad_input():
        return decode(storable(file.name or "upload.sql"), file.read(), encoding or None)


def named_apart(scripts: Sequence[SourceFile], taken: Iterable[str] = ()) -> list[SourceFile]:
    """Findings and reports tell scripts apart by name."""
    names, renamed = set(taken), []
    for script in scripts:
        choices = (script.name + f" ({number})" * (number > 1) for number in count(1))
        names.add(name := next(each for each in choices if each not in names))
        renamed.append(replace(script, name=name))
    return renamed
