"""The workloads on real data, which need GSPX_DATA."""

import os
from pathlib import Path

import pytest

import gspx
from bench import workloads

ALL = (
    {w.name: w for w in workloads.load(Path(os.environ["GSPX_DATA"]))} if os.environ.get("GSPX_DATA") else {}
)
pytestmark = pytest.mark.usefixtures("shared")


def check(name, **options):
    workload = ALL[name]
    db = workload.read()
    found = gspx.mine(db, **workload.options, **options)
    assert workload.expected == {
        "sequences": len(db),
        "patterns": len(found),
        "support_sum": found.supports.sum(),
        "sha256": workloads.digest(found.to_dict()),
    }


@pytest.mark.parametrize("name", ALL)
def test_with_default_settings(name):
    check(name)


@pytest.mark.parametrize("name", ["sign", "groceries", "snake-gap", "leviathan-span", "sepsis-window"])
def test_on_the_hash_tree(name):
    check(name, backend="hashtree")


@pytest.mark.parametrize("name", ["fifa", "sepsis-window"])
def test_with_little_memory(name):
    check(name, memory_limit="64MB")
