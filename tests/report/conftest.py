import json
import re
from pathlib import Path

import pytest

import gspx


@pytest.fixture(scope="session")
def orders_file():
    return Path(__file__).parents[2] / "examples" / "orders.csv"


@pytest.fixture(scope="session")
def orders(orders_file):
    return gspx.read(orders_file, sequence="customer", time="date", item="product")


@pytest.fixture(scope="session")
def found(orders):
    return gspx.mine(orders, 5, max_gap="30d")


@pytest.fixture(scope="session")
def content_of():
    """What a report's script is given."""

    def read(path):
        page = path.read_text(encoding="utf-8")
        return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])

    return read


@pytest.fixture
def report(tmp_path, content_of):
    def write(found, *args, **options):
        found.report(tmp_path / "report.html", *args, **options)
        return content_of(tmp_path / "report.html")

    return write
