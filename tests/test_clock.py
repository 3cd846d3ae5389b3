import numpy as np
import pytest

import gspx


@pytest.mark.parametrize("kind", [float, np.float32, np.float64])
def test_an_object_array_of_floats_is_read_as_typed(kind):
    times = np.array([kind(0.1), kind(0.4)], object)
    db = gspx.Database.from_arrays([0, 1], [0, 1, 2], [0, 2], times)
    assert (db.times.tolist(), db.clock.decimals) == ([1, 4], 1)
