import pytest

from engine.toolchain.jvm import Jvm


@pytest.fixture(scope="package")
def jvm():
    with Jvm() as started:
        yield started
