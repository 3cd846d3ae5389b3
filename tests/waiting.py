"""Waiting on other processes, for tests that have no event to block on."""

import time


def wait_until(condition):
    deadline = time.monotonic() + 90  # only so that a broken test ends
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
