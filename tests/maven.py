import os
import subprocess

from engine.toolchain.programs import java_home, program


def package(folder):
    """With no database. Gives what Maven printed."""
    environment = {name: value for name, value in os.environ.items() if name != "JDBC_URL"}
    environment |= {"JAVA_HOME": str(java_home()), "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    command = [program("mvn"), "--batch-mode", "--quiet", "package"]
    built = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert built.returncode == 0, built.stdout
    assert list(folder.glob("target/*.jar"))
    return built.stdout
