"""One long-lived JVM that formats, compiles and runs generated projects."""

import json
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from engine.errors import Outage, ToolError
from engine.java.project import uses_plus
from engine.options import Options
from engine.proof.results import Compilation
from engine.toolchain.class_archive import sharing_options
from engine.toolchain.jars import class_paths
from engine.toolchain.programs import program
from engine.toolchain.room import needing_room

BUILD_SECONDS = 1800
MAPPER_SECONDS = 300
START_SECONDS = 300
_SAMPLE = Path(__file__).with_name("sample")
JVM_OPTIONS = (
    "-Xmx1500m",
    # What filled the heap may still be held, so the next case gets a new JVM.
    "-XX:+ExitOnOutOfMemoryError",
    "-Xss16m",
    "-XX:TieredStopAtLevel=1",
    *["-XX:+UseTransparentHugePages"] * (sys.platform == "linux"),
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    # Standard output carries the replies, so the JVM's own warnings must stay off it.
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-Duser.timezone=UTC",
    "-Dfile.encoding=UTF-8",
    "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
    "-Dslf4j.internal.verbosity=ERROR",
    # The formatter reads the compiler's own trees.
    *(
        f"--add-exports=jdk.compiler/com.sun.tools.javac.{package}=ALL-UNNAMED"
        for package in ("api", "code", "comp", "file", "main", "parser", "tree", "util")
    ),
)


class JvmStopped(ToolError):
    """The JVM died or ran out of time. The next request starts another."""


class JvmTimeout(JvmStopped):
    pass


class JvmKilled(JvmStopped, Outage):
    """By a person or by the system, so the Java that was running is not to blame."""


class Jvm:
    """Starts on first use, and ends with its `with` block or with this process."""

    def __init__(self, sharing: Sequence[str] | None = None, *, compiler: "Jvm | None" = None) -> None:
        """`sharing` stands in for the options that name the class archive, while that is being made.

        `compiler` builds this one's projects, which takes a quarter of the time where that has compiled before.
        """
        self._sharing = sharing
        self._compiler = compiler
        self._turn = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch = tempfile.TemporaryDirectory(prefix="procport-jvm-")
        self._folder = Path(self._scratch.name)
        self._compiled: tuple[tuple[dict[str, str], list[str], bool], Compilation] | None = None
        self._formatted: dict[str, str] = {}
        self._runs_spring = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stop()
        self._scratch.cleanup()

    @property
    def classes(self) -> Path:
        """The classes and mapper XML of the project that was compiled last."""
        return self._folder / "classes"

    def format(self, files: Mapping[str, str], options: Options | None = None) -> dict[str, str]:
        """Lays out the Java. A file with a syntax error is left as written, and with `options` the support package."""
        own = (path for path in files if path.endswith(".java") and not (options and options.is_support(path)))
        java = {path: files[path] for path in own}
        known = {text: self._formatted[text] for text in java.values() if text in self._formatted}
        if new := {path: text for path, text in java.items() if text not in known}:
            known |= {new[path]: text for path, text in self.request("format", files=new).items()}
        self._formatted = known
        return {path: known[text] if path in java else text for path, text in files.items()}

    def compile(self, files: Mapping[str, str], *, trusted: Collection[str] = ()) -> Compilation:
        """Compiles against the real jars, applies the containment gate, and only then loads the mappers.

        `trusted` are the paths of procport's own additions to a project, which the gate does not judge.
        """
        sources = {path: text for path, text in files.items() if path.startswith("src/main/")}
        key = sources, sorted(trusted), uses_plus(files)
        if self._compiled is None or self._compiled[0] != key:
            self._compiled = None
            try:
                # A class that cannot be written is reported as a compile error.
                with needing_room(self._folder):
                    self._empty_classes()
                    self._runs_spring = False
                    compilation = (self._compiler or self)._build(*key, str(self.classes))
                self._compiled = key, compilation
            finally:
                if not (self._compiled and self._compiled[1].ok):
                    # Nothing is left that a later request could run.
                    self._empty_classes()
        return self._compiled[1].model_copy(deep=True)

    def warm_up(self) -> None:
        """Has a JVM that is not running yet practise on a small project, until the first request. Does not wait."""
        if not self._process:
            with suppress(BrokenPipeError):
                self._send(self._start(), action="practise", files=_sample(), classes=str(self._folder / "practice"))

    @property
    def has_plus(self) -> bool:
        """Whether the project that was compiled last runs on MyBatis-Plus."""
        return bool(self._compiled and self._compiled[0][2])

    def start_spring(self, packages: Sequence[str], connection: Mapping[str, Any]) -> None:
        """For the project that was compiled last, unless it is running."""
        if not self._runs_spring:
            project = {"classes": str(self.classes), "packages": packages, "plus": self.has_plus}
            self.request("start", START_SECONDS, connection=connection, **project)
            self._runs_spring = True

    def _build(self, sources: dict[str, str], trusted: list[str], plus: bool, classes: str) -> Compilation:
        with self._turn:
            reply = self.request("compile", files=sources, trusted=trusted, plus=plus, classes=classes)
            reply["errors"] = reply["errors"] or self._mapper_errors(classes)
        return Compilation.model_validate(reply)

    def _mapper_errors(self, classes: str) -> Any:
        try:
            return self.request("mappers", MAPPER_SECONDS, classes=classes)
        except JvmKilled:
            raise
        except JvmStopped as error:
            message = f"The mappers could not be loaded, which initialises the classes that they name. {error}"
            return [{"file": "src/main/resources/", "message": message}]

    def _empty_classes(self) -> None:
        shutil.rmtree(self.classes, ignore_errors=True)
        self.classes.mkdir()

    def request(self, action: str, seconds: float = BUILD_SECONDS, **fields: Any) -> Any:
        with self._turn:
            reply = json.loads(self._exchange(action, seconds, fields))
        if "failure" in reply:
            raise ToolError(f"The JVM failed in its {action}: {reply['failure']}")
        return reply["result"]

    def _exchange(self, action: str, seconds: float, fields: Mapping[str, Any]) -> bytes:
        process = self._process or self._start()
        assert process.stdout
        try:
            with suppress(BrokenPipeError):
                self._send(process, action=action, **fields)
            if not select.select([process.stdout], [], [], seconds)[0]:
                raise JvmTimeout(f"The JVM did not finish its {action} within {seconds:g} seconds.")
            if not (line := process.stdout.readline()).endswith(b"\n"):
                raise self._ending(process, action)
        except BaseException:
            # Its late reply would be taken for the answer to the next request.
            self._stop()
            raise
        return line

    @staticmethod
    def _send(process: subprocess.Popen[bytes], **request: Any) -> None:
        assert process.stdin
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()

    def _start(self) -> subprocess.Popen[bytes]:
        paths = class_paths()
        sharing = sharing_options(paths.jars, _practise) if self._sharing is None else self._sharing
        with (self._folder / "jvm.log").open("wb") as log:
            self._process = subprocess.Popen(
                [program("java"), *JVM_OPTIONS, *sharing, "-cp", paths.worker, "procport.Worker", paths.project],
                cwd=self._folder,
                env={"LC_ALL": "C.UTF-8", "TZ": "UTC"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        return self._process

    def _ending(self, process: subprocess.Popen[bytes], action: str) -> JvmStopped:
        # The JVM catches these, and ends with 128 more than their number.
        caught = {128 + each: each for each in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)}
        status = process.wait()
        if number := -status if status < 0 else caught.get(status):
            advice = "Run the command again, with more free memory if nobody stopped it."
            return JvmKilled(f"The JVM was killed by signal {number} during its {action}. {advice}")
        last_words = (self._folder / "jvm.log").read_text("utf-8", "replace").strip()[-300:]
        if "Terminating due to java.lang.OutOfMemoryError" in last_words:
            return JvmStopped(f"The JVM ran out of memory during its {action}.")
        words = f" ({last_words})" if last_words else ""
        return JvmStopped(f"The JVM ended with status {status}{words} during its {action}.")

    def _stop(self) -> None:
        if process := self._process:
            self._process, self._runs_spring = None, False
            with suppress(BrokenPipeError), process:
                process.kill()


def prepare_jvm() -> None:
    """Does what the first JVM would have to: fetches the jars, and builds the worker and the class archive."""
    sharing_options(class_paths().jars, _practise)


def _sample() -> dict[str, str]:
    files = (file for file in _SAMPLE.rglob("*") if file.is_file())
    return {file.relative_to(_SAMPLE).as_posix(): file.read_text("utf-8") for file in files}


def _practise(sharing: list[str]) -> None:
    # No driver takes this URL, so the call ends when Spring asks for a connection.
    nowhere = {"url": "jdbc:none", "user": "", "password": ""}
    call = {"class": "sample.AccountService", "method": "charge", "arguments": ["1.5", "2020-01-01"]}
    with Jvm(sharing) as jvm:
        jvm.compile(jvm.format(_sample()))
        jvm.start_spring(["sample"], nowhere)
        jvm.request("call", connection=nowhere, calls=[call], questions=[])
