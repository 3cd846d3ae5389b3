import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import gspx

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.real_data)


@pytest.fixture(scope="session")
def shared():
    """The folder that holds workloads.json and data/."""
    if not os.environ.get("GSPX_DATA"):
        pytest.skip("GSPX_DATA is not set")
    folder = Path(os.environ["GSPX_DATA"]).resolve()
    return folder if (folder / "workloads.json").exists() else folder.parent


@pytest.fixture(params=["auto", "hashtree", "python"])
def backend(request):
    return request.param


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session")
def orders(examples):
    return gspx.read(
        examples / "orders.csv", sequence="customer", time="date", item="product", group="account"
    )
