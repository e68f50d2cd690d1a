import pytest

from engine.options import Dialect
from engine.toolchain.jvm import Jvm


@pytest.fixture(scope="package")
def jvm():
    with Jvm() as started:
        yield started


@pytest.fixture(params=list(Dialect))
def server(request):
    return request.getfixturevalue(f"{request.param}_server")
