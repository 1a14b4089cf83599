"""Tests wait for conditions, never for time."""

import time

PATIENCE = 30


def until(condition, describe=lambda: "", patience=PATIENCE):
    """Return the first true value of condition()."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting\n{describe()}"
        time.sleep(0.02)
    return value
