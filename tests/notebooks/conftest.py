import pytest

from tests.notebooks.kernel import started


@pytest.fixture(scope="session")
def kernel(tmp_path_factory):
    """One kernel for all the tests, with `ea` imported."""
    with started(tmp_path_factory.mktemp("kernel")) as running:
        running.run("import eaexact as ea")
        yield running
