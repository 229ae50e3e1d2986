import time


def until(condition, timeout=10, explain=None):
    """Returns the first true value of `condition()`. On time-out, fails with `explain()`."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"not true after {timeout} s\n{explain() if explain else ''}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value
