import os

from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=400)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_collection_modifyitems(items):
    """The tests of `eaexact.testing` run first. Each searches the whole heap for generators, which
    takes several times as long once the other tests have filled it."""
    items.sort(key=lambda item: "testing" not in item.nodeid.split("::")[0].split("/"))
