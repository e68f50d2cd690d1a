"""Where procport keeps its programs and data, and whom its servers run as."""

import hashlib
import os
import pwd
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path

from engine.errors import ToolError

# Root's own data folder is closed to other accounts. Unlike /tmp, nobody else can put anything here first.
ROOT_HOME = Path("/var/lib/procport")
# Two accounts, so that the server that runs users' SQL cannot read the platform's data.
DEFAULT_ACCOUNTS = {"platform": "daemon", "sandbox": "nobody"}


@dataclass(frozen=True)
class Account:
    """Whom a server runs as. Without ids, that is the present user."""

    uid: int | None = None
    gid: int | None = None

    @property
    def process_options(self) -> dict[str, Any]:
        return {} if self.uid is None else {"user": self.uid, "group": self.gid, "extra_groups": []}

    def give(self, folder: Path) -> None:
        """Hand over a folder that is still closed to this account: itself last, so no link can be slipped in."""
        if self.uid is not None and self.gid is not None:
            for path in (*folder.rglob("*"), folder):
                os.lchown(path, self.uid, self.gid)


def server_account(role: Literal["platform", "sandbox"]) -> Account:
    if os.geteuid() != 0:
        return Account()
    setting = f"PROCPORT_{role.upper()}_USER"
    name = os.environ.get(setting) or DEFAULT_ACCOUNTS[role]
    try:
        entry = pwd.getpwnam(name)
    except KeyError:
        entry = None
    if entry is None or entry.pw_uid == 0:
        raise ToolError(f"Servers do not run as root, and {name!r} is not an unprivileged account. Set {setting}.")
    return Account(entry.pw_uid, entry.pw_gid)


def home() -> Path:
    """PROCPORT_HOME, created if need be."""
    default = ROOT_HOME if os.geteuid() == 0 else user_data_path("procport")
    return open_folder(Path(os.environ.get("PROCPORT_HOME") or default).expanduser().resolve())


def server_home() -> Path:
    """Where programs and servers' data go: the home, unless root chose one that its servers cannot safely use."""
    chosen = home()
    if os.geteuid() != 0 or all(_open_but_only_roots(folder) for folder in (chosen, *chosen.parents)):
        return chosen
    return open_folder(ROOT_HOME / "homes" / hashlib.sha256(bytes(chosen)).hexdigest()[:12])


def open_folder(folder: Path) -> Path:
    """Create a folder that the servers' accounts can pass through, whatever the umask."""
    if not folder.is_dir():
        open_folder(folder.parent)
        try:
            folder.mkdir(exist_ok=True)
            folder.chmod(0o755)
        except OSError as error:
            raise ToolError(f"Cannot create {folder}: {error.strerror}. Set PROCPORT_HOME to another folder.") from None
    return folder


def _open_but_only_roots(folder: Path) -> bool:
    status = folder.stat()
    others_can_replace = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not status.st_mode & stat.S_ISVTX
    return status.st_uid == 0 and bool(status.st_mode & stat.S_IXOTH) and not others_can_replace
