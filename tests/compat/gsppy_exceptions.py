"""A pytest plugin for gsppy's own tests: those that cannot pass against our class. `.ci/compat` loads it."""

import pytest

_LOST_LEVEL = "asserts that a frequent pair is absent, which holds only because gsppy drops its last level"
EXCEPTIONS = {
    "test_gsp.py::test_worker_batch_static_method": "calls _worker_batch, a private method",
    "test_temporal_constraints.py::TestEdgeCases::test_exact_boundary_maxgap": _LOST_LEVEL,
    "test_temporal_constraints.py::TestEdgeCases::test_exact_boundary_mingap": _LOST_LEVEL,
    "test_temporal_constraints.py::TestEdgeCases::test_zero_gap_with_mingap": _LOST_LEVEL,
}


def pytest_collection_modifyitems(items):
    """An exception must fail, so the list cannot hold more than it needs to."""
    for item in items:
        if reason := EXCEPTIONS.get(item.nodeid.removeprefix("tests/")):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
