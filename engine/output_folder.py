"""Writes files into a folder that people also edit, and never loses their work."""

import fcntl
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from engine.errors import InputError

RECORD = ".procport"
_HASHES = f"{RECORD}/hashes.json"
# Present only during a write. It lists every content that procport may have left in each file by then.
_PENDING = f"{RECORD}/pending.json"
_SCRATCH = f"{RECORD}/writing.tmp"
_NAMES_SHOWN = 20


def content_hash(content: bytes) -> str:
    """The same whichever line ends git has checked out."""
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()


class OutputFolder:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._root = Path(os.path.realpath(directory))

    def path(self, name: str) -> Path:
        """Where a relative name leads, if that is inside the folder."""
        if {"", ".", ".."} & set(name.split("/")) or set("\\:\0") & set(name):
            raise InputError(f"{self.directory}: {name!r} is not a path inside this folder")
        path = self._root / name
        if not Path(os.path.realpath(path)).is_relative_to(self._root):
            raise InputError(f"{self.directory / name}: a link leads out of {self.directory}")
        return path

    def read(self, name: str) -> bytes | None:
        with self._reporting():
            try:
                return self.path(name).read_bytes()
            except FileNotFoundError:
                return None

    def refuse_unwritable(self) -> None:
        nearest = next(path for path in (self._root, *self._root.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"{nearest}: a file stands where a folder is needed")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"{self.directory}: there is no permission to write in {nearest}")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Wait until no other command is writing or checking this folder, and keep them out meanwhile."""
        with self._reporting():
            self._root.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self._root, os.O_RDONLY)
        try:
            # Some network file systems cannot lock a folder.
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def damaged(self, name: str, cause: str) -> InputError:
        return InputError(
            f"{self.directory / name} {cause}. Restore it from version control, "
            "or run procport migrate with --force, which discards hand edits"
        )

    @property
    def interrupted(self) -> bool:
        return self.read(_PENDING) is not None

    def hashes(self) -> dict[str, str]:
        """Of each file as it was last written."""
        if self.read(_HASHES) is None:
            raise self.damaged(_HASHES, "is missing")
        return {name: hashes[0] for name, hashes in self._read_hashes(_HASHES).items()}

    def refuse_to_lose_work(self, files: Mapping[str, str]) -> None:
        """Raise if writing `files` would overwrite or delete anything that procport did not put there."""
        known = self._known(force=False)
        lost = []
        for name in sorted({*known, *files}):
            ours = known.get(name, set()) | ({content_hash(files[name].encode())} if name in files else set())
            if (content := self.read(name)) is not None and content_hash(content) not in ours:
                lost.append(f"  {name} ({'edited by hand' if name in known else 'not written by procport'})")
        if lost:
            more = [f"  and {len(lost) - _NAMES_SHOWN} more"] if len(lost) > _NAMES_SHOWN else []
            heading = f"{self.directory}: nothing was written, because these files would be lost:"
            advice = "Choose another --out, check your edits with procport verify, or discard them with --force"
            raise InputError("\n".join([heading, *lost[:_NAMES_SHOWN], *more, advice]))

    def replace_all(self, files: Mapping[str, str], *, force: bool) -> None:
        """Write these files, and remove the others that procport wrote before."""
        if not force:
            self.refuse_to_lose_work(files)
        known = self._known(force=force)
        stale = known.keys() - files.keys()
        # Reading each one first finds a bad path, or a folder in the way, before anything has changed.
        for name in [*files, *stale]:
            self.read(name)
        hashes = _hashes_of(files)
        for name, digest in hashes.items():
            known.setdefault(name, set()).add(digest)
        with self._reporting():
            self._put(_PENDING, _json({name: sorted(digests) for name, digests in known.items()}))
            for name in stale:
                self._remove(name)
            for name, text in files.items():
                self._put(name, text)
            self._put(_HASHES, _json(hashes))
            self.path(_PENDING).unlink()

    def replace_some(self, files: Mapping[str, str]) -> None:
        """Write these files whatever they hold now, and touch no others."""
        hashes = self.hashes() | _hashes_of(files)
        with self._reporting():
            # A missing file is no edit, so these never disagree with the record, whenever the process ends.
            for name in files:
                self.path(name).unlink(missing_ok=True)
            self._put(_HASHES, _json(hashes))
            for name, text in files.items():
                self._put(name, text)

    def _known(self, *, force: bool) -> dict[str, set[str]]:
        known: dict[str, set[str]] = {}
        for record in (_HASHES, _PENDING):
            try:
                for name, hashes in self._read_hashes(record).items():
                    known.setdefault(name, set()).update(hashes)
            except InputError:
                if not force:
                    raise
        return known

    def _read_hashes(self, record: str) -> dict[str, list[str]]:
        content = self.read(record)
        if content is None:
            return {}
        try:
            entries = TypeAdapter(dict[str, str | tuple[str, ...]]).validate_json(content)
        except ValidationError:
            raise self.damaged(record, "is damaged") from None
        return {name: [entry] if isinstance(entry, str) else list(entry) for name, entry in entries.items() if entry}

    def _put(self, name: str, text: str) -> None:
        """A file is whole or absent, whenever the process ends."""
        if self.read(name) == text.encode():
            return
        scratch, path = self.path(_SCRATCH), self.path(name)
        scratch.parent.mkdir(parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_bytes(text.encode())
        scratch.replace(path)

    def _remove(self, name: str) -> None:
        path = self.path(name)
        path.unlink(missing_ok=True)
        for folder in path.parents:
            if folder == self._root or folder.is_symlink() or not folder.is_dir() or any(folder.iterdir()):
                break
            folder.rmdir()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except NotADirectoryError as error:
            raise InputError(f"{error.filename}: a file stands where a folder is needed") from None
        except OSError as error:
            raise InputError(f"{error.filename or self.directory}: {error.strerror}") from None


def _hashes_of(files: Mapping[str, str]) -> dict[str, str]:
    return {name: content_hash(text.encode()) for name, text in files.items()}


def _json(entries: Mapping[str, object]) -> str:
    return json.dumps(entries, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
