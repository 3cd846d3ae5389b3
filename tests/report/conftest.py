import json
import random
import re
from pathlib import Path

import polars as pl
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
def planted():
    """Each sequence's group is mostly 1 after a → b, and less so with c. All hold "SECRET" too."""
    rng, rows = random.Random(0), []
    for number in range(900):
        pair, has_c = rng.choice(["ab", "ba"]), rng.random() < 0.4
        group = int(rng.random() < 0.45 + 0.5 * (pair == "ab") - 0.4 * has_c)
        items = ["SECRET", *pair, rng.choice("vwxyz"), *"c" * has_c]
        rows += [(f"case {number}", item, group) for item in items]
    frame = pl.DataFrame(rows, ["case", "item", "group"], orient="row")
    return gspx.Database.from_frame(frame, sequence="case", item="item", time=False, group="group")


@pytest.fixture(scope="session", params=["motifs", "predictors", "contrast", "funnel"])
def answer(request, planted):
    arguments = [["a", "b", "c"]] if request.param == "funnel" else []
    return getattr(gspx, request.param)(planted, *arguments, exclude="SECRET")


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


@pytest.fixture(scope="session")
def opposed():
    """Sequences with "b" have a higher outcome than the rest, and a lower one than the others with "a"."""
    data = [["a"]] * 30 + [["a", "b"]] * 10 + [["c"], ["d"]] * 30
    return gspx.predictors(data, [10] * 30 + [6] * 10 + [0] * 60, holdout=0)
