import gc
import os

import pytest

# The tests run side by side, where a second BLAS thread only gets in the way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(50_000)


def pytest_addoption(parser):
    parser.addoption("--every", action="store_true", help="Run the long sweeps whole, and not a fixed share of each.")


def pytest_generate_tests(metafunc):
    """In a module that names a `SHARE` of its `BLOCKS`, a test that takes a `block` runs on that share."""
    if "block" in metafunc.fixturenames and hasattr(metafunc.module, "SHARE"):
        share = slice(None) if metafunc.config.getoption("every") else metafunc.module.SHARE
        metafunc.parametrize(
            "block", metafunc.module.BLOCKS[share], ids=lambda block: block.splitlines()[0].removeprefix("# ")
        )


@pytest.fixture
def one_in(request):
    """A fixed share of a long sweep, which keeps the tests under five minutes."""
    return lambda stride, items: list(items)[:: 1 if request.config.getoption("every") else stride]


@pytest.fixture(scope="module", autouse=True)
def seldom_collecting():
    """As in a worker. A proof makes many small objects, and the collector would keep rescanning all of SymPy."""
    gc.freeze()
    yield
    gc.unfreeze()
