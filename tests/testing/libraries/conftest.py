import pytest


@pytest.fixture
def sko(monkeypatch):
    """Importing it would set how every later test starts its processes."""
    monkeypatch.setattr("multiprocessing.set_start_method", lambda method: None)
    return pytest.importorskip("sko")
