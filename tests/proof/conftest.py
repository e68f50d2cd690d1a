import pytest

from engine.options import SANDBOX_DIALECTS
from tests.warm import warm_jvm


@pytest.fixture(scope="package")
def jvm():
    with warm_jvm() as started:
        yield started


@pytest.fixture(params=SANDBOX_DIALECTS)
def server(request):
    return request.getfixturevalue(f"{request.param}_server")
